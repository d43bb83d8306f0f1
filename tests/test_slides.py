import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata
from statsmodels.nonparametric.smoothers_lowess import lowess as statsmodels_lowess
from studies.simulate_slides import curved_slide, nested

from genedial.api import correct_background, normalize
from genedial.twocolor.lowess import lowess
from genedial.twocolor.normalization import rank_invariant_set, scale_between_slides
from genedial.twocolor.quality import cv_filter, homogeneity, score_slides


@pytest.mark.parametrize("method", ["loess", "print_tip_loess"])
def test_loess_agrees_with_limma(from_r, method):
    limma = from_r("limma")
    found = normalize(limma["cy5"], limma["cy3"], blocks=limma["block"], method=method)
    assert found.log_ratio == pytest.approx(limma[method], abs=0.005)


def test_normexp_agrees_with_limma(from_r):
    limma = from_r("limma")
    corrected = correct_background(limma["signal"], np.zeros(1200), "normexp", offset=50)
    assert corrected == pytest.approx(limma["normexp_mle"], rel=0.001)
    assert np.log2(corrected) == pytest.approx(np.log2(limma["normexp_saddle"]), abs=0.06)


@settings(max_examples=30)
@given(st.integers(0, 1000), st.integers(40, 500))
def test_lowess_agrees_with_statsmodels(seed, count):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(0, 5, count))
    y = np.sin(x) + rng.standard_t(3, count) / 4
    expected = statsmodels_lowess(y, x, frac=0.4, delta=0.01 * np.ptp(x), return_sorted=False)
    assert np.interp(x, *lowess(x, y, 0.4)) == pytest.approx(expected, abs=0.005)


def test_invariant_sets_follow_the_supplement():
    cy5, cy3, _ = curved_slide(1, spots=3000, noise_sd=0.1)
    level, shift = rankdata(cy5 + cy3), np.abs(rankdata(cy5) - rankdata(cy3))
    assert (
        rank_invariant_set(cy5, cy3, iterate=False, d=15) == ((shift < 15) & (level > 5) & (level < 2995))
    ).all()
    members = np.flatnonzero((shift < 0.02 * 3000) & (level > 25) & (level < 2975))
    for _ in range(100):
        members = members[np.abs(rankdata(cy5[members]) - rankdata(cy3[members])) < 0.02 * len(members)]
    assert np.flatnonzero(rank_invariant_set(cy5, cy3)).tolist() == members.tolist()


def test_changes_in_one_direction_leave_the_other_genes_unbiased():
    cy5, cy3, truth = curved_slide(1, share_up=0.3)
    ours, loess = (
        normalize(cy5, cy3, method=method).log_ratio[truth == 0].mean()
        for method in ("rank_invariant", "loess")
    )
    assert abs(ours) < abs(loess) / 4


def test_controls_do_not_shape_the_curve():
    cy5, cy3, _ = curved_slide(1, spots=2000)
    genes = np.arange(2000) >= 800
    spiked = normalize(np.where(genes, cy5, 8 * cy5), cy3, fit_on=genes)
    assert spiked.log_ratio[genes] == pytest.approx(normalize(cy5[genes], cy3[genes]).log_ratio[:], abs=0.02)


@pytest.mark.parametrize("method", ["subtract", "normexp"])
def test_a_gene_in_one_channel_keeps_a_large_ratio(method):
    cy5, cy3, _ = curved_slide(1, spots=2000)
    cy5[0], cy3[0], background = 20_000, -30, np.full(2000, 100.0)
    corrected = (correct_background(channel + 100, background, method, 25) for channel in (cy5, cy3))
    assert normalize(*corrected).log_ratio[0] > 7


def test_the_cv_filter_drops_the_outlying_spot_and_the_published_one_a_tenth():
    rng, genes = np.random.default_rng(1), np.repeat(np.arange(1000), 4)
    ratios, level = rng.normal(0, 0.1, 4000), rng.uniform(8, 14, 1000)[genes]
    ratios[10] += 3
    assert np.flatnonzero(cv_filter(ratios, level, genes).dropped).tolist() == [10]
    assert len(set(genes[cv_filter(ratios, level, genes, "published").dropped])) == pytest.approx(100, abs=20)


def test_a_mislabelled_slide_and_a_noisy_one_are_pointed_out():
    study = nested([[1, -1]] * 3, 1, dye_sd=0.2)
    signs = study.design.signs.astype(int)
    assert score_slides(study.log_ratios, np.zeros(6), signs).verdict == [""] * 6
    signs[0] *= -1
    study.log_ratios[:, 3] += np.random.default_rng(1).normal(0, 1, 8000)
    assert score_slides(study.log_ratios, np.zeros(6), signs).verdict == [
        "dyes may be swapped",
        "",
        "",
        "noisy",
        "",
        "",
    ]


def test_homogeneity_is_rejected_only_when_variances_differ():
    rng, units = np.random.default_rng(1), np.array([0, 0, 1, 1])
    statistic, limit, p_value = homogeneity(rng.normal(size=(5000, 4)), units)
    assert (statistic, limit) == pytest.approx((1, 1), abs=0.1)
    assert p_value > 0.05
    assert homogeneity(rng.normal(size=(5000, 4)) * rng.uniform(0.5, 2, (5000, 1)), units)[2] < 0.01


def test_scaling_gives_slides_one_spread():
    spreads = np.median(np.abs(scale_between_slides(np.outer(np.linspace(-1, 1, 99), [1, 4]))), axis=0)
    assert spreads[0] == pytest.approx(spreads[1])
