import numpy as np
import pytest
from studies import simulate_series as simulate
from studies.simulate_series import true_and_false

from genedial.api import InputError, Samples, find_common_changes, find_differences


def compare(study):
    samples = Samples.of(study["times"], study["subjects"], study["groups"])
    return find_differences(study["values"], samples, sorted(set(study["groups"])))


@pytest.mark.parametrize(
    ("sizes", "settings", "least"),
    [
        ((3, 3), {}, 400),
        ((3, 3), {"kind": "autocorrelated"}, 400),
        ((3, 3), {"kind": "heavy", "missing": 0.05}, 350),
        ((4, 4), {"subject_curves": 1, "shared_curves": 3}, 350),
        ((4, 4), {"subject_curves": 2, "paired": True}, 400),
        ((3, 2, 4), {}, 400),
    ],
)
def test_differences_are_found_at_the_stated_fdr(sizes, settings, least):
    runs = [
        true_and_false(compare(simulate.cohort(sizes, seed, **settings)).shape.significant, 500)
        for seed in range(3)
    ]
    true, false = np.mean(runs, axis=0)
    assert true >= least
    assert false / (true + false) < 0.065


def test_one_replicated_series_per_group_is_permuted_within_times():
    studies = [simulate.cohort((3, 3), seed, shared_curves=3, subject_levels=0) for seed in range(5)]
    runs = [compare(study | {"subjects": study["groups"]}).shape for study in studies]
    true, false = np.mean([true_and_false(found.significant, 500) for found in runs], axis=0)
    assert runs[0].test == "samples permuted within times"
    assert true > 250
    assert false < 0.07 * true


def test_a_constant_offset_is_reported_apart_from_shape():
    study = simulate.cohort((4, 4), 1, changed=0, genes=2000)
    study["values"][:200, study["groups"] == "g0"] += 9
    found = compare(study)
    assert found.shape.significant.sum() <= 2
    assert np.mean(found.offset_q_value[:200] < 0.05) > 0.9
    assert found.offset[:200].mean() == pytest.approx(9, abs=0.3)


def test_a_common_curve_is_told_from_drift_within_subjects():
    runs = []
    for seed in range(3):
        study = simulate.cohort((5,), seed, kind="autocorrelated", subject_curves=1, n_times=10)
        found = find_common_changes(study["values"], Samples.of(study["times"], study["subjects"]))
        runs.append(true_and_false(found.significant, 500))
    true, false = np.mean(runs, axis=0)
    assert true > 400
    assert false / (true + false) < 0.065


def test_groups_at_different_times_are_refused():
    study = simulate.cohort((2, 2), 1, genes=50, changed=0)
    study["times"][study["groups"] == "g1"] += 100
    with pytest.raises(InputError, match="do not overlap"):
        compare(study)
