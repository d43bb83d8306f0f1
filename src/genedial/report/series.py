"""The sections of each subject, group and comparison."""

from typing import Any

import numpy as np
import pandas as pd

from genedial.files import slug
from genedial.report.content import (
    BLACK,
    BLUE,
    DIVERGING,
    GREY,
    ORANGE,
    Block,
    Figure,
    Mark,
    Panel,
    Section,
    Table,
    Text,
    colour,
    count,
    gene_labels,
    thinned,
)
from genedial.report.results import Results, Series
from genedial.report.terms import term_blocks

OUTLYING = 2.0
HEAT_MAP_ROWS = 150
CRITERIA = {
    "mixture": "Mixture",
    "iccc": "ICCC",
    "iccc_corrected": "Corrected ICCC",
    "aic": "AIC",
    "bic": "BIC",
    "gap": "Gap",
    "maitra_ramler": "Maitra–Ramler",
    "icl": "ICL",
}
GENE_HEADINGS = {
    "gene": "Gene",
    "symbol": "Symbol",
    "q_value": "q",
    "effect": "Range (log2)",
    "change": "Change (log2)",
    "cluster": "Cluster",
    "membership": "Membership",
    "angle": "Angle (rad)",
    "peak_time": "Peak time",
    "offset": "Offset (log2)",
}


def p_histogram(counts: Any) -> Panel:
    flat = Mark("line", [0, 1], [np.mean(counts)] * 2, BLACK, "if nothing changed", dashed=True)
    return Panel("P-values", "p", "Genes", [Mark("bars", np.arange(20) / 20 + 0.025, counts), flat])


def _quality_panels(about: dict[str, Any], time_label: str) -> list[Panel]:
    times, scatter, components = (
        np.array(about[name], float) for name in ("times", "scatter", "sample_components")
    )
    names, outlying = (
        np.array([f"{name}, time {time:g}" for name, time in zip(about["samples"], times, strict=True)]),
        scatter > OUTLYING,
    )

    def arrays(x: Any, y: Any) -> list[Mark]:
        kinds = (~outlying, BLUE, ""), (outlying, ORANGE, "outlying")
        return [
            Mark("points", x[own], y[own], shade, label, 7, names[own].tolist())
            for own, shade, label in kinds
            if own.any()
        ]

    limit = Mark("line", times[[0, -1]], [OUTLYING] * 2, GREY, dashed=True)
    return [
        Panel(
            "Each array against the curves",
            time_label,
            "Scatter (median array = 1)",
            [limit, *arrays(times, scatter)],
        ),
        Panel(
            "Arrays, joined in time order",
            "Array PC1 (log2)",
            "Array PC2 (log2)",
            [Mark("line", components[:, 0], components[:, 1], GREY), *arrays(*components.T)],
        ),
    ]


def _criteria_panel(about: dict[str, Any]) -> Panel:
    marks, ks = [], about["criteria"]["k"]
    for index, (name, label) in enumerate(CRITERIA.items()):
        values = np.array(about["criteria"][name], float) * (-1 if name in ("gap", "maitra_ramler") else 1)
        if np.isfinite(values).any():
            values = (values - np.nanmin(values)) / max(np.nanmax(values) - np.nanmin(values), 1e-12)
            chosen = about["chosen"][name]
            marks += [
                Mark("line", ks, values, colour(index), f"{label}: {chosen}"),
                Mark("points", [chosen], [values[chosen - 1]], colour(index), size=7),
            ]
    return Panel("Criteria, and the K of each", "K", "Criterion (scaled; lower is better)", marks)


def _cluster_panels(series: Series, time_label: str) -> list[Panel]:
    about, grid = series.about, np.array(series.about["grid"])
    clustered = series.genes.dropna(subset="cluster").sort_values("angle")
    radius = 1.12 * np.hypot(clustered["pc1"], clustered["pc2"]).max()
    dots, lines, bands = [], [], []
    for index, shape in enumerate(about["clusters"]):
        members = clustered[clustered["cluster"] == index + 1]
        shown = thinned(members, max(50, 1200 // about["k"]))
        dots.append(Mark("points", shown["pc1"], shown["pc2"], colour(index), text=gene_labels(shown)))
        if "pc3" not in clustered:
            angles = members["angle"].to_numpy()
            gaps = np.diff(np.r_[angles, angles[0] + 2 * np.pi])  # the arc is the circle less its widest gap
            arc = angles[gaps.argmax()] - np.linspace(0, 2 * np.pi - gaps.max(), 40)
            dots.append(Mark("line", radius * np.cos(arc), radius * np.sin(arc), colour(index)))
        if not about["continuum"]:
            bands.append(Mark("band", grid, shape["lower"], colour(index), upper=shape["upper"]))
            lines.append(
                Mark(
                    "line",
                    grid,
                    shape["mean"],
                    colour(index),
                    f"{index + 1} ({count(shape['size'], 'gene')})",
                )
            )

    genes, curves = series.curves()
    curves = curves[np.argsort(np.arctan2(genes["pc2"], genes["pc1"]).to_numpy(), kind="stable")]
    if about["continuum"]:
        sixths = np.array_split(curves, min(6, len(curves)))
        lines = [
            Mark("line", grid, part.mean(axis=0), colour(index), f"phase {index + 1}")
            for index, part in enumerate(sixths)
        ]
    even = np.linspace(grid[0], grid[-1], 40)
    rows = [
        np.interp(even, grid, part.mean(axis=0))
        for part in np.array_split(curves, min(HEAT_MAP_ROWS, len(curves)))
    ]
    heat = Mark(
        "image",
        even,
        np.linspace(1, len(curves), len(rows)),
        label="SD",
        z=rows,
        z_range=(-2, 2),
        colours=DIVERGING,
    )
    shares = [f"PC{number + 1} ({percent:.0f}%)" for number, percent in enumerate(about["percent"])]
    functions = [
        Mark("line", grid, function, colour(index), shares[index])
        for index, function in enumerate(about["functions"])
    ]
    return [
        Panel(
            "Curves by phase" if about["continuum"] else "Cluster curves",
            time_label,
            "Expression (SD)",
            bands + lines,
        ),
        Panel("Score circle", f"{shares[0]} score", f"{shares[1]} score", dots, square=True),
        Panel("Genes in phase order", time_label, "Gene, by angle", [heat]),
        Panel("Eigenfunctions", time_label, "Weight", functions),
        _criteria_panel(about),
    ]


def _summary(series: Series, settings: dict[str, Any]) -> str:
    about = series.about
    verb = {
        "subject": "change over time",
        "group": "change in the same way across subjects",
        "comparison": "differ in the shape of their curves",
    }[about["kind"]]
    words = [
        f"{about['n_significant']:,} of {about['n_tested']:,} tested genes {verb} (FDR"
        f" {settings['fdr']:.0%})."
    ]
    if about["left_out"]:
        words.append(
            "Left out: "
            + ", ".join(f"{number:,} ({reason})" for reason, number in about["left_out"].items())
            + "."
        )
    if about["kind"] == "comparison":
        words.append(
            f"Apart from shape, {about['n_offset']:,} differ by a constant offset. Curves show the first"
            " group less the second."
        )
    if not about["n_significant"]:
        words.append(
            "That need not mean that nothing happens: few times, few subjects or one noisy array can hide a"
            " change. A flat p-value histogram says that there is little to find; one that rises at the left,"
            " that the study lacks power."
        )
    if about["n_clustered"] > about["n_significant"]:
        words.append(
            f"As in the paper, the top {about['n_clustered']} genes are clustered, significant or not; noise"
            " alone can form such clusters."
        )
    if about["continuum"]:
        words.append(
            "They form no separate clusters but a continuum round the circle. So they are ordered by phase,"
            " and gene sets are tested for gathering at one phase."
        )
    elif about["n_significant"] and not about["k"]:
        words.append(f"Under {settings['min_genes']} genes are too few to cluster.")
    return " ".join(words)


def series_blocks(series: Series, results: Results) -> list[Block]:
    about = series.about
    blocks: list[Block] = [Text(_summary(series, results.config["timecourse"]))]
    checks = _quality_panels(about, results.time_label) if about["kind"] == "subject" else []
    name = f"{about['kind']}-{slug(about['name'])}"
    if about["k"]:
        caption = (
            "Curves are standardised; a band holds 80% of a cluster's genes. On the score circle each dot is"
            " a gene, and each arc a cluster. A dot on a criterion marks the K that it picks."
        )
        blocks.append(
            Figure(
                name,
                series.title,
                caption,
                [*_cluster_panels(series, results.time_label), p_histogram(about["p_histogram"])],
            )
        )
        clusters = pd.DataFrame(about["clusters"]).assign(cluster=range(1, about["k"] + 1))
        blocks.append(
            Table.of("Clusters", clusters, {"cluster": "Cluster", "size": "Genes", "description": "Shape"})
        )
        blocks += term_blocks(results.terms_of(about["kind"], about["name"]))
    else:
        checks.insert(0, p_histogram(about["p_histogram"]))
    if checks:
        caption = (
            "An array that scatters twice as much as the median one is marked as outlying."
            if about["kind"] == "subject"
            else ""
        )
        blocks.append(Figure("", "Checks", caption, checks))
    significant = series.genes[series.genes["significant"]]
    title, shown = (
        ("Significant genes", significant)
        if len(significant)
        else ("Strongest genes, none of them significant", series.genes.head(10))
    )
    shown = shown.drop(columns=["cluster", "membership"] if about["continuum"] else ["angle", "peak_time"])
    return [*blocks, Table.of(title, shown, GENE_HEADINGS, "Click a gene to see its data.")]


def series_sections(results: Results) -> list[Section]:
    sections = []
    for title, kinds in ("Subjects", ["subject"]), ("Groups", ["comparison", "group"]):
        if chosen := [series for kind in kinds for series in results.of_kind(kind)]:
            choices = {
                f"{series.title} ({count(series.about['n_significant'], 'gene')})": series_blocks(
                    series, results
                )
                for series in chosen
            }
            richest = np.argmax(
                [
                    series.about["n_significant"] * (series.about["kind"] == chosen[0].about["kind"])
                    for series in chosen
                ]
            )
            sections.append(Section(title, choices=choices, first=list(choices)[richest]))
    return sections
