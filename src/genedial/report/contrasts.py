"""The section of each two-colour contrast."""

import numpy as np
import pandas as pd

from genedial.files import slug
from genedial.report.content import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    Block,
    Figure,
    Mark,
    Panel,
    Section,
    Table,
    Text,
    count,
    gene_labels,
    shorten,
    thinned,
)
from genedial.report.results import Contrast, Results
from genedial.report.slides import INTENSITY
from genedial.report.terms import term_blocks


def _prior_panel(spreads: dict[str, list[float]]) -> list[Panel]:
    marks = []
    for between, shade in ("slides", BLUE), ("experiments", GREEN):
        if np.isfinite(spreads[f"{between}_data"]).any():
            marks.append(
                Mark("line", spreads["intensity"], spreads[f"{between}_priors"], shade, f"between {between}")
            )
            marks.append(Mark("points", spreads["intensity"], spreads[f"{between}_data"], shade, size=6))
    return (
        [Panel("Priors (lines) and data (dots)", INTENSITY, "Median gene's SD (log2)", marks)]
        if marks
        else []
    )


def _contrast_figure(contrast: Contrast) -> Figure:
    about, genes = contrast.about, contrast.genes
    genes = genes.assign(surprise=-np.log10(genes["p_value"].clip(lower=1e-300)))
    ratio = f"log2 {shorten(about['test'], 16)} / {shorten(about['reference'], 16)}"
    parts = [(genes[~genes["significant"]], GREY, "not significant")]
    parts += [
        (genes[genes["significant"] & (sign * genes["log2_ratio"] > 0)], shade, label)
        for sign, shade, label in [(1, ORANGE, "up"), (-1, BLUE, "down")]
    ]
    parts = [
        (pd.concat([own[:300], thinned(own[300:], 1000)]), shade, label)
        for own, shade, label in parts
        if len(own)
    ]
    top, places = genes.head(15), np.arange(min(15, len(genes)))
    bars = np.c_[top["lower"], top["upper"], np.full(len(top), np.nan)].ravel()
    intervals = [
        Mark("line", [0, 0], [-0.5, len(top) - 0.5], GREY),
        Mark("line", bars, np.repeat(places, 3)),
        Mark("points", top["log2_ratio"], places, size=6),
    ]
    panels = [
        Panel(
            "Volcano plot",
            ratio,
            "−log10 p",
            [
                Mark("points", own["log2_ratio"], own["surprise"], shade, label, 4, gene_labels(own))
                for own, shade, label in parts
            ],
        ),
        Panel(
            "Top genes, 95% intervals",
            ratio,
            "",
            intervals,
            y_names=[shorten(name, 16) for name in gene_labels(top)],
        ),
        *_prior_panel(about["spreads"]),
    ]
    if len(chains := genes.dropna(subset="r_hat").sort_values("effective_size")):
        shown = pd.concat([chains[:100], thinned(chains[100:], 700)])
        panels.append(
            Panel(
                "Chains",
                "Effective sample size",
                "Split R-hat",
                [Mark("points", shown["effective_size"], shown["r_hat"], size=3, text=gene_labels(shown))],
            )
        )
    caption = (
        "Priors fit where their lines, which are simulated from them, follow the dots."
        " A chain with R-hat under 1.1 has converged."
    )
    return Figure(f"contrast-{slug(about['name'])}", about["name"], caption, panels)


def _contrast_blocks(contrast: Contrast, results: Results) -> list[Block]:
    about, priors, alike = contrast.about, contrast.about["priors"], contrast.about["homogeneity"]
    words = [
        (
            f"Of {about['n_tested']:,} genes, {about['n_up']:,} are higher and {about['n_down']:,} lower in"
            f" {about['test']} than in {about['reference']} (FDR {results.config['twocolor']['fdr']:.0%}),"
            f" from {count(len(about['slides']), 'slide')} in {count(about['experiments'], 'experiment')}."
        ),
        (
            f"The priors come from {priors['source']} (h = {priors['h']:.1f}, k ="
            f" {priors['k']:.1f}){', and follow intensity' * priors['trend']}."
        ),
    ]
    if priors["dye"]["share"]:
        words.append("Each gene's dye bias was estimated, and its uncertainty is in the intervals.")
    if np.isfinite(alike["t"]):
        words.append(
            f"Homogeneity of slide variance: t = {alike['t']:.2f}, against {alike['limit']:.2f} if all genes"
            f" were alike (p = {alike['p_value']:.2g})."
        )
    if not about["n_up"] + about["n_down"]:
        words.append(
            "With few experiments only large changes can be told from the variation between them; the"
            " intervals show how large a change each gene could hide."
        )
    significant = contrast.genes[contrast.genes["significant"]]
    title, shown = (
        ("Significant genes", significant)
        if len(significant)
        else ("Strongest genes, none of them significant", contrast.genes.head(10))
    )
    headings = {
        "gene": "Gene",
        "symbol": "Name",
        "log2_ratio": "log2 ratio",
        "lower": "Lower",
        "upper": "Upper",
        "q_value": "q",
        "n_slides": "Slides",
    }
    figure = [_contrast_figure(contrast)] if len(contrast.genes) else []
    return [
        Text(" ".join(words)),
        *figure,
        *term_blocks(results.terms_of("contrast", about["name"])),
        Table.of(title, shown, headings, "Click a gene to see its slides.", 500),
    ]


def contrast_sections(results: Results) -> list[Section]:
    choices = {contrast.about["name"]: _contrast_blocks(contrast, results) for contrast in results.contrasts}
    return [Section("Contrasts", choices=choices)] if choices else []
