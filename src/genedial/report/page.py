"""Render the report as one offline page."""

import json
from dataclasses import dataclass, is_dataclass, replace
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import jinja2

from genedial.report.cohort import cohort_sections
from genedial.report.content import PALETTE, Figure, Section
from genedial.report.contrasts import contrast_sections
from genedial.report.findings import findings, limits
from genedial.report.gene_data import gene_data
from genedial.report.methods import methods_paragraph
from genedial.report.results import Results
from genedial.report.series import series_sections
from genedial.report.slides import slide_sections
from genedial.report.terms import enrichment_section, folded

ASSETS = Path(__file__).parent / "assets"
LIBRARIES = {
    "plotly": ("plotly", "plotly/package_data/plotly.min.js"),
    "tables": ("itables", "itables/html/dt_bundle.js"),
    "tables_style": ("itables", "itables/html/dt_bundle.css"),
}


@dataclass(frozen=True)
class Page:
    html: str
    findings: list[str]
    figures: list[Figure]


def plain(value: Any) -> Any:
    return (
        {name: part for name, part in vars(value).items() if part is not None}
        if is_dataclass(value)
        else value.tolist()
    )


def _script_data(value: Any) -> str:
    """JSON that cannot end its script element, whatever the genes are called."""
    return json.dumps(
        value, default=plain, separators=(",", ":"), ensure_ascii=False, allow_nan=False
    ).replace("<", "\\u003c")


def render(results: Results) -> Page:
    significant = results.terms
    results = replace(results, terms=None if significant is None else folded(significant))
    sections: list[Section] = (
        cohort_sections(results)
        + series_sections(results)
        + contrast_sections(results)
        + slide_sections(results)
        + enrichment_section(results, significant)
    )
    libraries = {
        name: Path(str(distribution(package).locate_file(file))).read_text(encoding="utf-8")
        for name, (package, file) in LIBRARIES.items()
    }
    found, (methods, references) = findings(results), methods_paragraph(results)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, undefined=jinja2.StrictUndefined
    )
    html = templates.get_template("page.html").render(
        title=results.config["title"],
        findings=found,
        limits=limits(results),
        sections=sections,
        methods=methods,
        references=references,
        provenance=results.provenance,
        libraries=libraries | {"tables": _script_data(libraries["tables"])},
        data=_script_data({"sections": sections, "genes": gene_data(results), "palette": PALETTE}),
    )
    return Page(html, found, [figure for section in sections for figure in section.figures])
