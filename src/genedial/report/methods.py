"""A methods paragraph, written from the settings that the run used."""

from typing import Any

from genedial.report.results import Results
from genedial.report.series import CRITERIA

REFERENCES = {
    "Qiu": (
        "Qiu X, Wu S, Wu H (2015). A new information criterion based on Langevin mixture distribution for"
        " clustering circular data with application to time course genomic data. Statistica Sinica 25."
    ),
    "Tseng": (
        "Tseng GC, Oh MK, Rohlin L, Liao JC, Wong WH (2001). Issues in cDNA microarray analysis. Nucleic"
        " Acids Research 29:2549."
    ),
    "Benjamini": (
        "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate. Journal of the Royal"
        " Statistical Society B 57:289–300."
    ),
    "Smyth": "Smyth GK (2004). Statistical Applications in Genetics and Molecular Biology 3:3.",
    "Robinson": "Robinson MD, Oshlack A (2010). Genome Biology 11:R25.",
    "Huang": "Huang DW, Sherman BT, Lempicki RA (2009). Nature Protocols 4:44–57.",
}
TESTS = {
    "moderated": (
        "an F-test on nested smooth shapes and pulses, with moderated variances (Smyth 2004) and a"
        " permutation null pooled over genes"
    ),
    "moderated_simulated": (
        "an F-test on nested smooth shapes, with moderated variances (Smyth 2004) and a null simulated from"
        " their prior"
    ),
    "adaptive": (
        "the F-test of Qiu et al. (2015) at the best of five smoothnesses, with a permutation null pooled"
        " over genes"
    ),
    "pooled": "the F-test of Qiu et al. (2015), with a permutation null pooled over genes",
    "permutation": "the permutation F-test of Qiu et al. (2015)",
}


def _timecourse(results: Results, settings: dict[str, Any]) -> list[str]:
    words = []
    if results.provenance["scale"] != "log2":
        counts = (
            "Genes with low counts were removed, libraries were normalised by TMM (Robinson and Oshlack"
            " 2010), and counts per million were logged."
        )
        words.append(counts if results.provenance["scale"] == "counts" else "Intensities were logged.")
    for test in sorted({series.about["test"] for series in results.of_kind("subject")}):
        draws = settings["permutations"] or 5000 * (test == "permutation")
        words.append(
            "In each subject, change over time was tested by"
            f" {TESTS[test]}{f' ({draws:,} draws per gene)' * bool(draws)}."
        )
    if results.of_kind("group"):
        words.append(
            "Each group's common curve was tested by a moderated F-test, with a pooled null from changing the"
            " sign of whole subjects."
        )
    for test in sorted({series.about["test"] for series in results.of_kind("comparison")}):
        words.append(
            f"Groups' centred curves were compared by a moderated F-test, with a pooled null from {test}."
        )
    effect = f", and a fitted range of at least {settings['min_effect']:g} log2 was required" * bool(
        settings["min_effect"]
    )
    smoothness = (
        f"{settings['df']:g} degrees of freedom"
        if settings["df"]
        else "smoothness chosen by generalised cross-validation"
    )
    padded = f" (at least the top {settings['pad_to']})" * bool(settings["pad_to"])
    kmeans = "exact circular K-means" if settings["components"] == 2 else "spherical K-means"
    criterion = (
        "the number of peaks of the best von Mises mixture by BIC"
        if settings["criterion"] == "mixture"
        else CRITERIA[settings["criterion"]]
    )
    return [
        *words,
        f"The false discovery rate was held at {settings['fdr']:g} (Benjamini and Hochberg 1995){effect}.",
        (
            f"Significant genes{padded} were standardised and smoothed by penalised cubic B-splines"
            f" ({smoothness}). The directions of their first {settings['components']}"
            f" {'centred' if settings['centre'] else 'uncentred'} functional principal component scores were"
            f" clustered by {kmeans} (Qiu et al. 2015), with K up to {settings['max_k']} chosen by"
            f" {criterion}."
        ),
    ]


def _twocolor(results: Results, settings: dict[str, Any]) -> list[str]:
    background = {"none": "not corrected", "subtract": "subtracted", "normexp": "corrected by normexp"}[
        settings["background"]
    ]
    offset = f", with an offset of {settings['offset']:g}" * bool(
        settings["offset"] and settings["background"] != "none"
    )
    method = {
        "rank_invariant": (
            "normalized by lowess through a rank-invariant set (Tseng et al. 2001)"
            + ", refitted on the spots near the curve and adjusted per print tip" * settings["refit"]
        ),
        "loess": "normalized by global loess",
        "print_tip_loess": "normalized by print-tip loess",
        "none": "not normalized",
    }[settings["normalization"]]
    filtered = {
        "outliers": " after outlying ones were dropped",
        "published": " after a CV filter",
        "none": "",
    }[settings["cv_filter"]]
    words = ["Flagged and saturated spots were dropped."] * settings["drop_flagged"]
    words.append(
        f"Background, where measured, was {background}{offset}. Log ratios were"
        f" {method}{', then scaled between slides' * settings['scale_slides']}. Replicate spots were"
        f" averaged{filtered}."
    )
    if results.contrasts:
        priors = [contrast.about["priors"] for contrast in results.contrasts]
        engine = (
            f"a Gibbs chain of {settings['sweeps']:,} sweeps per gene"
            if settings["engine"] == "chains"
            else "numerical integration"
        )
        words.append(
            "Contrasts were estimated in the hierarchical model of Tseng et al."
            f" (2001){', with a dye effect per gene' * any(own['dye']['share'] for own in priors)}, by"
            f" {engine}, with priors from {' or '.join(sorted({own['source'] for own in priors}))}. P-values"
            " are twice the smaller posterior tail, and the false discovery rate was held at"
            f" {settings['fdr']:g} (Benjamini and Hochberg 1995)."
        )
    return words


def _enrichment(results: Results, settings: dict[str, Any]) -> list[str]:
    score = "the EASE score (Huang et al. 2009)" if settings["score"] == "ease" else "the hypergeometric test"
    correction = "Bonferroni" if settings["correction"] == "bonferroni" else "Benjamini–Hochberg"
    words = [
        f"Gene sets of {settings['min_size']} to {settings['max_size']:,} genes"
        f" ({', '.join(results.provenance['collections'])}) were tested by {score} against the tested,"
        f" annotated genes, with {correction} correction at {settings['level']:g}."
    ]
    return words + [
        "On a continuum, sets were tested for concentration at a phase by Rayleigh's test on circular ranks."
    ] * any(series.about["continuum"] for series in results.series)


def methods_paragraph(results: Results) -> tuple[str, list[str]]:
    """The paragraph, and the references that it cites."""
    config = results.config
    words = [
        f"Data were analysed with genedial {results.provenance['versions']['genedial']} ({config['preset']}"
        f" preset, seed {config['seed']})."
    ]
    for section, present, describe in (
        ("twocolor", results.slides, _twocolor),
        ("timecourse", results.series, _timecourse),
        ("enrichment", results.terms is not None, _enrichment),
    ):
        if present:
            words += describe(results, config[section])
    paragraph = " ".join(words)
    return paragraph, [reference for author, reference in REFERENCES.items() if author in paragraph]
