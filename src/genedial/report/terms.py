"""Enriched terms: folded, listed and plotted."""

import numpy as np
import pandas as pd

from genedial.report.content import (
    BLUE,
    GREY,
    Block,
    Figure,
    Mark,
    Panel,
    Section,
    Table,
    Text,
    listing,
    shorten,
)
from genedial.report.results import Results

ALIKE = 0.5  # Jaccard index of the genes behind two terms
CONSIDERED, KEPT = 150, 12  # terms per gene list
MOST_LISTS, MOST_TERMS = 36, 30


def folded(terms: pd.DataFrame) -> pd.DataFrame:
    """Each list's best terms; a term that rests on much the same genes as a better one goes under `alike`."""
    kept = []
    for _, own in terms.sort_values("p_value", kind="stable").groupby(
        ["analysis", "of", "cluster"], sort=False
    ):
        leaders: list[tuple[int, set[str], list[str]]] = []
        for row, name, genes in own[["name", "genes"]].head(CONSIDERED).itertuples():
            members = set(genes.split(";"))
            for _, others, alike in leaders:
                if (shared := len(members & others)) >= ALIKE * (len(members) + len(others) - shared):
                    alike.append(name)
                    break
            else:
                if len(leaders) < KEPT:
                    leaders.append((row, members, []))
        kept += [(row, listing(alike, 8)) for row, _, alike in leaders]
    return terms.loc[[row for row, _ in kept]].assign(alike=[alike for _, alike in kept])


def term_blocks(terms: pd.DataFrame | None) -> list[Block]:
    if terms is None:
        return []
    if not len(terms):
        return [Text("No gene set is enriched here.")]
    headings = {
        "cluster": "Cluster",
        "name": "Term",
        "term": "Id",
        "count": "Count",
        "adjusted_p": "Adjusted p",
        "phase": "Angle (rad)",
    }
    terms = terms.iloc[
        np.argsort(terms.groupby("cluster").cumcount(), kind="stable")
    ]  # each cluster's best first
    terms = terms.assign(symbols=[listing(genes.split(";"), 150) for genes in terms["symbols"]])
    note = "Terms that rest on much the same genes are folded together. All are in enrichment/terms.tsv."
    return [
        Table.of("Enriched terms", terms, headings | {"symbols": "Genes", "alike": "Similar terms"}, note)
    ]


def dot_plot(best: pd.DataFrame, significant: pd.DataFrame) -> Figure:
    def lists(terms: pd.DataFrame) -> pd.Series:
        kind = terms["analysis"].map({"subject": "Subject ", "group": "Group "}).fillna("")
        whose = (kind + terms["of"].map(lambda name: shorten(name, 28)) + ", ").replace("Subject all, ", "")
        return whose + terms["cluster"].str.replace(r"^(\d)", r"cluster \1", regex=True)

    best, significant = best.assign(list=lists(best)), significant.assign(list=lists(significant))
    strongest = set(best.sort_values("p_value", kind="stable")["list"].unique()[:MOST_LISTS])
    columns = [name for name in significant["list"].unique() if name in strongest]
    best = best[best["list"].isin(columns)]
    picked = (
        best.assign(rank=best.groupby("list").cumcount())
        .sort_values(["rank", "p_value"])
        .drop_duplicates("name")
        .head(MOST_TERMS)
    )
    rows = picked.sort_values("list", key=lambda names: names.map(columns.index), kind="stable")[
        "name"
    ].tolist()
    dots = significant[significant["name"].isin(rows) & significant["list"].isin(columns)].drop_duplicates(
        ["name", "list"]
    )

    def area(p: pd.Series | float) -> np.ndarray:
        return np.round(3 + 2.4 * np.sqrt(np.minimum(-np.log10(np.maximum(p, 1e-300)), 25)), 1)

    text = [
        f"{name}: {genes} genes, adjusted p {p:.1g}"
        for name, genes, p in zip(dots["name"], dots["count"], dots["adjusted_p"], strict=True)
    ]
    marks = [
        Mark(
            "points",
            dots["list"].map(columns.index),
            dots["name"].map(rows.index),
            BLUE,
            size=area(dots["adjusted_p"]).tolist(),
            text=text,
        )
    ]
    marks += [
        Mark("points", [np.nan], [np.nan], GREY, f"adjusted p {p:g}", float(area(p)))
        for p in (1e-2, 1e-8, 1e-20)
    ]
    panel = Panel(
        "Enriched terms by gene list", "", "", marks, columns, [shorten(name) for name in rows], wide=True
    )
    return Figure(
        "enrichment",
        "Top terms",
        "The best terms of each cluster or gene list, and wherever else they are significant. A larger dot is"
        " a smaller adjusted p.",
        [panel],
    )


def enrichment_section(results: Results, significant: pd.DataFrame | None) -> list[Section]:
    if results.terms is None or significant is None:
        return []
    if not len(significant):
        reason = (
            "No gene set is enriched. Enrichment needs lists of significant genes, and short lists rarely"
            " reach significance."
        )
        return [Section("Enrichment", [Text(reason)])]
    return [
        Section(
            "Enrichment",
            [
                dot_plot(results.terms, significant),
                Text("The genes behind each term are listed with its subject, group or contrast above."),
            ],
        )
    ]
