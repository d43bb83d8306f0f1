"""Validation on public data, through the whole workflow. docs/validation.md describes each study."""

import os
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from studies.pages import Row
from studies.project import Project
from studies.r_bridge import in_r
from studies.real_data import circular_correlation, configs, kidney_halves

SCRATCH = tempfile.TemporaryDirectory()


def data() -> Path:
    return Path(os.environ["GENEDIAL_DATA"])


@cache
def _run(name: str, preset: str = "recommended", **twocolor: Any) -> Project:
    config = configs(data())[name] | {"preset": preset}
    config.get("twocolor", {}).update(twocolor)
    project = Project(Path(tempfile.mkdtemp(dir=SCRATCH.name)), config)
    project.run()
    return project


def _self_self_calls(project: Project) -> int:
    genes = pd.read_csv(data() / "self_self/1352.tsv.gz", sep="\t").query("kind == 'gene'")["id"]
    return project.table("twocolor/genes").query("significant")["gene"].isin(genes).sum()


def _facts() -> Iterator[tuple[str, str, object]]:
    paper = pd.read_csv(data() / "influenza/paper_results.tsv", sep="\t", dtype={"subject": str})
    both = _run("influenza", "paper").table("timecourse/subjects").merge(paper)
    label = "Influenza, paper preset"
    yield (
        label,
        "Rank correlation of the 14 counts with Table S1",
        f"{both['n_significant'].corr(both['n_deg'], 'spearman'):.2f}",
    )
    yield (
        label,
        "Median distance of PC1's share from Table S2",
        f"{(both['pc1_percent'] - both['pc1']).abs().median():.1f} points",
    )
    yield label, "Subjects with the paper's K", f"{(both['k'] == both['iccc_k']).sum()} of {len(both)}"
    interferon = (data() / "influenza/interferon_stimulated_genes.txt").read_text().split()
    among = _run("influenza").table("timecourse/groups")["symbol"].isin(interferon)
    yield (
        "Influenza",
        "Interferon-stimulated genes in the top 50 of symptomatic against asymptomatic",
        f"{among.head(50).sum()}, against {among.mean():.0%} of all genes",
    )

    genes = _run("cell_cycle").table("timecourse/genes")
    known = genes.query("significant").merge(
        pd.read_csv(data() / "cell_cycle/known_genes.tsv", sep="\t"), left_on="gene", right_on="ORF"
    )
    yield (
        "Cell cycle",
        "Genes tested; significant; of the 800 known",
        f"{len(genes):,}; {genes['significant'].sum():,}; {len(known)}",
    )
    yield (
        "Cell cycle",
        "Fisher–Lee correlation of their angles with the published phases",
        f"{abs(circular_correlation(known['angle'], known['Phase'])):.2f}",
    )

    swirl = _run("swirl").table("twocolor/genes")
    ranks = [str(swirl.index[swirl["name"] == name][0] + 1) for name in ("BMP2", "Dlx3")]
    yield "Swirl", "Calls; ranks of BMP2 and Dlx3", f"{swirl['significant'].sum()}; {' and '.join(ranks)}"
    shared = (
        (swirl["gene"] + " " + swirl["name"])
        .head(100)
        .isin(in_r("limma_swirl", folder=data() / "swirl")["top"])
        .sum()
    )
    yield "Swirl", "Of our top 100, in limma's top 100 (print-tip loess, four slides as replicates)", shared
    yield "Self-self", "Calls among genes, none of which changes", _self_self_calls(_run("self_self"))
    yield (
        "Kidney",
        "Calls in each split of the six mice into halves",
        ", ".join(map(str, kidney_halves(_run("kidney")))),
    )


def real_data() -> Iterator[Row]:
    return (dict(zip(["Data", "Measure", "Result"], fact, strict=True)) for fact in _facts())


def backgrounds() -> Iterator[Row]:
    for background, offset in (
        ("none", 0),
        ("subtract", 0),
        ("subtract", 25),
        ("subtract", 50),
        ("normexp", 25),
        ("normexp", 50),
    ):
        runs = {
            name: _run(name, background=background, offset=offset) for name in ("swirl", "ccl4", "self_self")
        }
        swirl, ccl4 = (runs[name].table("twocolor/genes") for name in ("swirl", "ccl4"))
        yield {
            "Background": f"`{background}` + {offset}",
            "Swirl calls": swirl["significant"].sum(),
            "CCl4 calls": f"{ccl4['significant'].sum():,}",
            "Size of CCl4's 100 largest calls (log2)": (
                f"{ccl4.query('significant')['log2_ratio'].abs().nlargest(100).mean():.2f}"
            ),
            "Self-self false calls": _self_self_calls(runs["self_self"]),
        }


STUDIES = [real_data, backgrounds]
