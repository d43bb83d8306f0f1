"""The page, the workbook and the gene lists."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from genedial.files import atomic, read_json, slug, write_json, write_text
from genedial.report.page import plain, render
from genedial.report.results import Contrast, Results, Series
from genedial.report.spreadsheet import write_workbook
from genedial.stages.storage import read_frame, read_matrix


def _split(table: pd.DataFrame, by: str, names: list[str]) -> dict[str, pd.DataFrame]:
    table = table if "name" in table else table.assign(name=pd.Series("", table.index, "str"))
    return dict.fromkeys(names, table[:0]) | {name: rows for name, rows in table.groupby(by, sort=False)}


def _load(inputs: Any) -> Results:
    series, contrasts, cohort, terms = [], [], pd.DataFrame(), None
    if inputs.series:
        described = read_json(inputs.series[0])
        names, kinds = [about["name"] for about in described], ("subject", "comparison", "group")
        tables = {
            kind: _split(read_frame(path), kind, names)
            for kind, path in zip(kinds, inputs.series_tables, strict=True)
        }
        series = [
            Series(
                about,
                tables[about["kind"]][about["name"]].astype({"significant": bool}),
                partial(read_matrix, values),
                partial(read_matrix, scores),
            )
            for about, values, scores in zip(described, inputs.fitted_to, inputs.scores, strict=True)
        ]
        cohort = read_frame(inputs.cohort[0])
    if inputs.contrasts:
        described = read_json(inputs.contrasts[0])
        genes = _split(read_frame(inputs.contrasts[1]), "contrast", [about["name"] for about in described])
        contrasts = [Contrast(about, genes[about["name"]]) for about in described]
    if inputs.terms:
        terms = read_frame(inputs.terms[0]).query("significant")
    return Results(
        provenance=read_json(inputs.provenance),
        symbols=read_frame(inputs.symbols),
        series=series,
        cohort=cohort,
        slides=read_json(inputs.slides[0]) if inputs.slides else [],
        spots=[partial(read_frame, path) for path in inputs.spots],
        log_ratios=lambda: read_matrix(inputs.slides[1]),
        contrasts=contrasts,
        terms=terms,
    )


def report_page(inputs: Any, outputs: Any) -> None:
    page = render(_load(inputs))
    write_text(outputs.figures, json.dumps(page.figures, default=plain))
    write_json(outputs.findings, page.findings)
    write_text(outputs.page, page.html)


def workbook(inputs: Any, outputs: Any) -> None:
    results, lists, sheets = _load(inputs), {}, {}
    titles = {
        "subject": "Subjects",
        "comparison": "Group differences",
        "group": "Group curves",
        "contrast": "Contrasts",
    }
    parts: list[Series | Contrast] = [*results.series, *results.contrasts]
    for kind, title in titles.items():
        if tables := [part.genes for part in parts if part.about.get("kind", "contrast") == kind]:
            sheets[title] = pd.concat([genes[genes["significant"]] for genes in tables]).drop(
                columns=["significant", "pc1", "pc2", "statistic"], errors="ignore"
            )
    for series in results.series:
        for cluster, genes in series.genes.groupby("cluster"):
            ordered = genes.sort_values("angle") if series.about["continuum"] else genes
            lists[f"{series.about['kind']}-{slug(series.about['name'])}.cluster{cluster}"] = ordered["gene"]
    for contrast in results.contrasts:
        for up, genes in contrast.genes.query("significant").groupby(contrast.genes["log2_ratio"] > 0):
            lists[f"contrast-{slug(contrast.about['name'])}.{'up' if up else 'down'}"] = genes["gene"]
    if results.terms is not None:
        sheets["Terms"] = results.terms.drop(columns=["significant", "subject", "contrast", "genes"])

    with atomic(outputs.gene_lists) as folder:
        folder.mkdir()
        for name, ids in lists.items():
            (folder / f"{name}.txt").write_text("\n".join(ids) + "\n", encoding="utf-8")
    with atomic(Path(outputs.workbook)) as scratch:
        write_workbook(
            scratch,
            sheets,
            ["Significant genes and terms, strongest first. The TSV files hold every tested gene."],
        )
