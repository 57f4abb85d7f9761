from math import log2
from pathlib import Path

import numpy as np
import pytest

from models.evaluation.curves import Curves
from models.evaluation.figures import evaluate
from models.trials.lists import Entry
from models.trials.metrics import cllr, cllr_min
from models.trials.scores import Trials


def labelled(same, other):
    return np.array([*same, *other], float), np.arange(len(same) + len(other)) < len(same)


def test_cllr_weighs_both_kinds_of_trial_equally():
    same = (log2(1 + 1 / 10) + log2(1 + 1 / 0.1)) / 2
    other = (log2(1 + 0.01) + log2(1 + 1) + log2(1 + 100)) / 3
    assert cllr(*labelled([1, -1], [-2, 0, 2])) == pytest.approx((same + other) / 2)


def test_ratios_that_say_nothing_cost_one_bit():
    assert cllr(*labelled([0], [0, 0, 0])) == 1
    assert cllr_min(*labelled([7], [7, 7, 7])) == 1


def test_a_huge_wrong_ratio_does_not_overflow():
    assert cllr(*labelled([-400], [-400])) == pytest.approx(400 * log2(10) / 2)


def test_cllr_min_pools_the_scores_that_are_out_of_order():
    # In order: o o | s o o | s. The middle holds 1/2 of the same and 2/4 of the other: ratio 1.
    assert cllr_min(*labelled([3, 6], [1, 2, 4, 5])) == pytest.approx(0.5)
    # o o o | s o | s: the middle's ratio is (1/2) / (1/4) = 2.
    expected = (log2(1 + 1 / 2) / 2 + log2(1 + 2) / 4) / 2
    assert cllr_min(*labelled([4, 6], [1, 2, 3, 5])) == pytest.approx(expected)
    assert cllr_min(*labelled([5, 6], [1, 2])) == 0
    assert cllr_min(*labelled([1, 2], [5, 6])) == 1


def test_true_gaussian_ratios_cost_what_the_integral_gives():
    # Unit normals at +1 and -1: the natural log of the ratio is twice the score.
    x = np.linspace(-9, 11, 4001)
    integral = np.trapezoid(np.exp(-((x - 1) ** 2) / 2) * np.log2(1 + np.exp(-2 * x)), x)
    expected = integral / np.sqrt(2 * np.pi)
    random = np.random.default_rng(0)
    scores, same = labelled(random.normal(1, 1, 20_000), random.normal(-1, 1, 60_000))
    assert cllr(2 * scores / np.log(10), same) == pytest.approx(expected, abs=0.01)
    assert cllr_min(np.exp(scores), same) == pytest.approx(expected, abs=0.01)


def test_one_kind_of_trial_has_no_cost():
    assert cllr(*labelled([1], [])) is cllr_min(*labelled([], [1])) is None


@pytest.fixture
def trials():
    probes = [Entry(Path(s), s, "probe", c) for s, c in zip("ab", ("near", "far"), strict=True)]
    scores = np.array([[6.0, 1, 2], [4, 3, 5]])
    ratios = np.array([[1, -1, -1], [np.nan] * 3])
    return Trials(tuple("abc"), tuple(probes), scores, None, ratios=ratios)


def test_trials_that_are_not_validated_are_in_no_cllr(trials):
    result = evaluate(trials)
    assert (result.overall.cost.rated, result.overall.cost.cllr_min) == (0.5, 0)
    assert result.overall.cost.cllr == pytest.approx(log2(1.1))
    assert vars(result.conditions["far"].cost) == {"rated": 0, "cllr": None, "cllr_min": 1}


def test_curves_pass_through_the_counted_points(trials):
    curves = Curves.of(trials)
    assert curves.det.x.tolist() == [1, 0.75, 0.5, 0.5, 0.25, 0, 0]
    assert curves.det.y.tolist() == [0, 0, 0, 0.5, 0.5, 0.5, 1]
    assert curves.ranks.y.tolist() == [0.5, 0.5, 1]
    assert (curves.scores.same.x.tolist(), curves.scores.same.y.tolist()) == ([3, 6], [0.5, 1])
    assert (curves.ratios.other.x.tolist(), curves.ratios.other.y.tolist()) == ([-1], [1])
