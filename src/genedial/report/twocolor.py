"""The two-colour sections: each slide, then each contrast."""

from typing import Any

import numpy as np
import pandas as pd

from genedial.files import slug
from genedial.report.content import (
    BLACK,
    BLUE,
    DIVERGING,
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
from genedial.report.terms import term_blocks

MOST_SLIDES_SHOWN = 24
IMAGE_SIDE = 100
INTENSITY, RATIO = "A (mean log2 intensity)", "M (log2 Cy5/Cy3)"


def _slide_image(spots: pd.DataFrame) -> list[Panel]:
    if spots["row"].min() < 1 or spots["column"].min() < 1:
        return []
    block = np.unique(spots["block"], return_inverse=True)[1]
    across = min(4, block.max() + 1)
    x, y = (
        block % across * spots["column"].max() + spots["column"] - 1,
        block // across * spots["row"].max() + spots["row"] - 1,
    )
    (x_step, width), (y_step, height) = (
        ((step := int(side.max()) // IMAGE_SIDE + 1), int(side.max()) // step + 1) for side in (x, y)
    )
    cells = (
        spots["log_ratio"].groupby(y // y_step * width + x // x_step).mean().reindex(range(width * height))
    )
    reach = max(round(float(cells.abs().quantile(0.98)), 1), 0.1)
    image = Mark(
        "image",
        np.arange(width) * x_step + 1,
        np.arange(height) * y_step + 1,
        label="M",
        z=cells.to_numpy().reshape(height, width),
        z_range=(-reach, reach),
        colours=DIVERGING,
    )
    return [Panel("Normalized M across the slide", "Column", "Row", [image])]


def _slide_figure(slide: dict[str, Any], spots: pd.DataFrame) -> Figure:
    ordered = spots.dropna(subset="log_ratio").sort_values("intensity")
    shown, curve = thinned(ordered, 1500), pd.concat([thinned(ordered, 150), ordered.tail(1)])
    before = [
        Mark("points", own["intensity"], own["raw_ratio"], shade, label, 3)
        for own, shade, label in [
            (shown[~shown["invariant"]], GREY, ""),
            (shown[shown["invariant"]], BLUE, "invariant set"),
        ]
        if len(own)
    ]
    zero = Mark("line", curve["intensity"].iloc[[0, -1]], [0, 0], ORANGE)
    panels = [
        Panel(
            "Before normalization",
            INTENSITY,
            RATIO,
            [*before, Mark("line", curve["intensity"], curve["curve"], ORANGE, "fitted curve")],
        ),
        Panel(
            "After",
            INTENSITY,
            RATIO,
            [Mark("points", shown["intensity"], shown["log_ratio"], GREY, size=3), zero],
        ),
        *_slide_image(spots),
    ]
    if len(judged := ordered.dropna(subset=["cv", "cv_limit"])):
        kept, failed, limit = (
            thinned(judged[judged["dropped"] == ""], 800),
            thinned(judged[judged["dropped"] != ""], 300),
            thinned(judged, 60),
        )
        marks = [
            Mark("points", own["intensity"], own["cv"], shade, label, 3)
            for own, shade, label in [(kept, GREY, "kept"), (failed, ORANGE, "dropped")]
        ]
        panels.append(
            Panel(
                "CV filter",
                INTENSITY,
                "CV of replicate spots",
                [*marks, Mark("line", limit["intensity"], limit["cv_limit"], BLACK, "limit")],
            )
        )
    caption = (
        f"Cy5 is {slide['cy5']} and Cy3 is {slide['cy3']}. Scatter plots show an even sample of the spots;"
        " blocks are laid out four across."
    )
    return Figure(f"slide-{slug(slide['file'])}", slide["file"], caption, panels)


def _prior_panel(contrast: Contrast) -> Panel:
    scales, marks = contrast.scales.dropna(subset="intensity").sort_values("intensity"), []
    scales = scales.assign(total=scales["sigma2"] + scales["tau2"] * contrast.about["inverse_slides"])
    bins = scales.groupby(np.arange(len(scales)) * 12 // len(scales))
    middle, typical = bins["intensity"].median(), bins.mean()
    for seen, prior, shade, label in (
        ("within", "tau2", BLUE, "slides"),
        ("between", "total", GREEN, "experiments"),
    ):
        marks.append(Mark("line", middle, np.sqrt(typical[prior]), shade, f"between {label}"))
        marks.append(Mark("points", middle, np.sqrt(typical[seen]), shade, size=6))
    return Panel("Prior scale (lines), data (dots)", INTENSITY, "SD (log2)", marks)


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
        _prior_panel(contrast),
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
        "Dots of observed spread usually lie a little above the prior's scale, since some genes are much"
        " noisier than most. A chain with R-hat under 1.1 has converged."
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


def twocolor_sections(results: Results) -> list[Section]:
    if not results.slides:
        return []
    headings = {
        "file": "Slide",
        "cy3": "Cy3",
        "cy5": "Cy5",
        "experiment": "Experiment",
        "n_dropped": "Spots dropped",
        "agreement": "Agreement",
        "noise": "Noise",
        "warning": "Warning",
    }
    note = (
        "Agreement is negative where a slide resembles the dye swap of its label. Noise is relative to the"
        " median slide. twocolor/dropped_spots.tsv gives each spot's reason."
    )
    if len(results.slides) > MOST_SLIDES_SHOWN:
        note += f" Plots are drawn for {MOST_SLIDES_SHOWN} slides, those with a warning first."
    shown = sorted(zip(results.slides, results.spots, strict=True), key=lambda pair: not pair[0]["warning"])[
        :MOST_SLIDES_SHOWN
    ]
    table = Table.of("Quality", pd.DataFrame(results.slides).round(2), headings, note, 10_000)
    slides = Section(
        "Slides", [table], {slide["file"]: [_slide_figure(slide, spots())] for slide, spots in shown}
    )
    contrasts = Section(
        "Contrasts",
        choices={
            contrast.about["name"]: _contrast_blocks(contrast, results) for contrast in results.contrasts
        },
    )
    return [contrasts, slides] if results.contrasts else [slides]
