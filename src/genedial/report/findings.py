"""What the study found, and what limits it, in plain words."""

import numpy as np
import pandas as pd

from genedial.report.content import count, gene_labels, listing
from genedial.report.results import Results
from genedial.report.series import OUTLYING

CORRELATED = 0.25
EXPLAINED_ENOUGH = 75.0


def _led_by(genes: pd.DataFrame, terms: pd.DataFrame | None) -> str:
    leaders = gene_labels(genes[genes["significant"]].head(4))
    words = f", led by {', '.join(leaders)}." if leaders else "."
    if terms is not None and len(terms):
        first = genes.iloc[0]
        own = first["cluster"] if "cluster" in genes else "up" if first["log2_ratio"] > 0 else "down"
        terms = leading if len(leading := terms[terms["cluster"] == str(own)]) else terms
        words += f" Top term: {terms.sort_values('p_value')['name'].iloc[0].rstrip('.')}."
    return words


def findings(results: Results) -> list[str]:
    lines, subjects = [], results.of_kind("subject")
    for series in results.of_kind("comparison") + results.of_kind("group"):
        about = series.about
        what = (
            "with a curve common to its subjects"
            if about["kind"] == "group"
            else "whose curves differ between the groups"
        )
        lines.append(
            f"{series.title}: {count(about['n_significant'], 'gene')}"
            f" {what}{_led_by(series.genes, results.terms_of(about['kind'], about['name']))}"
        )
    for group in dict.fromkeys(series.about["group"] for series in subjects):
        own = [series for series in subjects if series.about["group"] == group]
        found, best = (
            [series.about["n_significant"] for series in own],
            max(own, key=lambda series: series.about["n_significant"]),
        )
        leaders = _led_by(best.genes, results.terms_of("subject", best.about["name"]))
        if len(own) == 1:
            shape = (
                ", as a continuum of phases"
                if best.about["continuum"]
                else f", in {count(best.about['k'], 'cluster')}" * (best.about["k"] > 0)
            )
            lines.append(
                f"{best.title}: {found[0]:,} of {best.about['n_tested']:,} genes change over"
                f" time{shape}{leaders}"
            )
        elif max(found):
            lines.append(
                f"Subject by subject{f' ({group})' * bool(group)}: genes change over time in"
                f" {np.count_nonzero(found)} of {len(own)} subjects, a median of {np.median(found):,.0f} per"
                f" subject. Subject {best.about['name']} has the most, {max(found):,}{leaders}"
            )
        else:
            lines.append(
                f"Subject by subject{f' ({group})' * bool(group)}: no gene changes significantly over time in"
                f" any one of the {len(own)} subjects."
            )
    for contrast in results.contrasts:
        about = contrast.about
        lines.append(
            f"Contrast {about['name']}: {count(about['n_up'], 'gene')} higher and {about['n_down']:,} lower"
            f" in {about['test']} than in"
            f" {about['reference']}{_led_by(contrast.genes, results.terms_of('contrast', about['name']))}"
        )
    return lines


def _timecourse_limits(results: Results) -> list[str]:
    subjects, settings = [series.about for series in results.of_kind("subject")], results.config["timecourse"]
    lines = []
    if subjects:
        lines.append(
            "Within one subject, “significant” means smooth structure over time. Noise that drifts slowly is"
            " such structure too, and one series cannot tell it from a response; only tests across subjects"
            " can."
        )
    if drifting := [about["name"] for about in subjects if about["autocorrelation"] > CORRELATED]:
        lines.append(
            f"Residuals are correlated over time (above {CORRELATED}) in subject {listing(drifting)}, so more"
            " calls there may be drift."
        )
    if outlying := [
        f"{sample} (subject {about['name']})"
        for about in subjects
        for sample, scatter in zip(about["samples"], about["scatter"], strict=True)
        if scatter > OUTLYING
    ]:
        lines.append(
            "These arrays lie far from their subject's curves, through a fault or a brief response:"
            f" {listing(outlying)}."
        )
    components = settings["components"]
    if poor := [
        series.title
        for series in results.series
        if series.about["k"] and sum(series.about["percent"][:components]) < EXPLAINED_ENOUGH
    ]:
        lines.append(
            f"{components} components explain under {EXPLAINED_ENOUGH:.0f}% of the curves in {listing(poor)}."
            f" Try `components: {components + 1}` under `timecourse`."
        )
    if single := [
        series.title for series in results.of_kind("comparison") if "within times" in series.about["test"]
    ]:
        lines.append(
            f"In {listing(single)} each group is one series, so the test takes its samples to be independent."
        )
    skipped: dict[str, list[str]] = {}
    for own in results.provenance["skipped"]:
        skipped.setdefault(own["reason"], []).append(f"{own['kind']} {own['name']}")
    return lines + [
        f"Not tested on its own, since {reason}: {listing(names)}." for reason, names in skipped.items()
    ]


def limits(results: Results) -> list[str]:
    lines = _timecourse_limits(results)
    for about in (contrast.about for contrast in results.contrasts):
        if confounded := about["n_dye_confounded"]:
            cause = (
                "was not estimated"
                if about["dye_is_estimable"] and confounded == about["n_tested"]
                else "is confounded with change"
            )
            lines.append(
                f"Contrast {about['name']}: for {count(confounded, 'gene')} dye bias {cause}, so a call may"
                " be the dye's doing. Dye swaps or calibration slides, with fitted priors, separate the two."
            )
        if not about["priors"]["replicated"] or about["experiments"] == 1:
            lines.append(
                f"Contrast {about['name']} has no replicate experiment. Its calls are genes that stand out"
                " from the rest, and may not repeat."
            )
        if about["n_poor_chains"]:
            lines.append(
                f"Contrast {about['name']}: {count(about['n_poor_chains'], 'chain')} mixed poorly. `engine:"
                " exact` has no sampling error."
            )
    for warning in ("dyes may be swapped", "noisy"):
        if flagged := [slide["file"] for slide in results.slides if slide["warning"] == warning]:
            lines.append(
                f"Check {listing(flagged)}: {warning}. {'They are' if flagged[1:] else 'It is'} still in the"
                " analysis."
            )
    return lines + [note for note in results.provenance["notes"] if "spreadsheet" in note]
