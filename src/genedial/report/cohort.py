"""The cohort at a glance."""

import numpy as np
import pandas as pd

from genedial.report.content import SEQUENTIAL, Block, Figure, Mark, Panel, Section, Table, colour, shorten
from genedial.report.results import Results, Series


def _cohort_figure(subjects: list[Series], time_label: str) -> Figure:
    subjects = sorted(subjects, key=lambda series: series.about["group"])
    names, groups = (
        [shorten(series.about["name"], 20) for series in subjects],
        np.array([series.about["group"] for series in subjects]),
    )
    found = np.array([series.about["n_significant"] for series in subjects])
    bars = [
        Mark("bars", np.flatnonzero(groups == group), found[groups == group], colour(index), str(group))
        for index, group in enumerate(np.unique(groups))
    ]
    calls = [set(series.genes.loc[series.genes["significant"], "gene"]) for series in subjects]
    shared = [
        [
            len(one & other) / len(one | other) if one and other and one is not other else np.nan
            for other in calls
        ]
        for one in calls
    ]
    places, top = np.arange(len(names)), max(0.1, round(float(np.nanmax(np.nan_to_num(shared))), 1))
    overlap = Mark("image", places, places, label="Jaccard", z=shared, z_range=(0, top), colours=SEQUENTIAL)
    scatter = [
        Mark(
            "points",
            series.about["times"],
            series.about["scatter"],
            colour(list(np.unique(groups)).index(group)),
            size=5,
            text=series.about["samples"],
        )
        for series, group in zip(subjects, groups, strict=True)
    ]
    panels = [
        Panel("Significant genes", "Subject", "Genes", bars, x_names=names),
        Panel("Genes shared by two subjects", "Subject", "Subject", [overlap], names, names),
        Panel("Array quality", time_label, "Scatter (subject's median = 1)", scatter),
    ]
    return Figure(
        "cohort",
        "Subject by subject",
        "Colours are groups. An array with a scatter above 2 lies unusually far from its subject's curves.",
        panels,
    )


def cohort_sections(results: Results) -> list[Section]:
    subjects = results.of_kind("subject")
    if len(subjects) < (1 if results.provenance["published"] else 2):
        return []
    rows = pd.DataFrame(
        [
            series.about
            | dict(zip(["pc1_percent", "pc2_percent"], series.about.get("percent", []), strict=False))
            for series in subjects
        ]
    )
    rows = rows.reindex(
        columns=[
            "name",
            "group",
            "n_tested",
            "n_significant",
            "k",
            "pc1_percent",
            "pc2_percent",
            "autocorrelation",
        ]
    )
    rows = rows.round({"pc1_percent": 1, "pc2_percent": 1, "autocorrelation": 2})
    measures = {
        "n_significant": "Significant",
        "k": "Clusters",
        "pc1_percent": "PC1 %",
        "pc2_percent": "PC2 %",
    }
    blocks: list[Block] = [_cohort_figure(subjects, results.time_label)] if len(subjects) > 1 else []
    note = "Autocorrelation is that of the noise from one time to the next; near 0 is best."
    blocks.append(
        Table.of(
            "Subjects",
            rows,
            {"name": "Subject", "group": "Group", "n_tested": "Tested"}
            | measures
            | {"autocorrelation": "Autocorrelation"},
            note,
            1000,
        )
    )
    if published := results.provenance["published"]:
        both = rows.merge(
            pd.DataFrame(published).add_suffix("_published"), left_on="name", right_on="subject_published"
        )
        pairs = {
            column + suffix: heading + words
            for column, heading in measures.items()
            for suffix, words in [("", ""), ("_published", ", published")]
        }
        blocks.append(Table.of("Beside the published results", both, {"name": "Subject"} | pairs, most=1000))
    recurring = results.cohort[results.cohort["n_significant"] > 1].sort_values(
        "n_significant", ascending=False, kind="stable"
    )
    if len(recurring):
        headings = {
            "gene": "Gene",
            "symbol": "Symbol",
            "group": "Group",
            "n_significant": "Changes in",
            "n_subjects": "Of subjects",
            "n_up": "Up",
            "n_down": "Down",
        }
        blocks.append(
            Table.of(
                "Genes that change in several subjects",
                recurring,
                headings,
                "All are in timecourse/cohort.tsv.",
                300,
            )
        )
    return [Section("Cohort", blocks)]
