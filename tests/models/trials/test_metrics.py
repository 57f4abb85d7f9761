from itertools import permutations
from math import log2

import numpy as np
import pytest
from scipy.stats import binom, norm

from models.trials.metrics import Roc, better_and_tied, bootstrap, cllr, cllr_min, within_top


def labelled(same, other):
    return np.array([*same, *other], float), np.arange(len(same) + len(other)) < len(same)


def roc(targets, others):
    return Roc(*labelled(targets, others))


@pytest.mark.parametrize(
    ("targets", "others", "expected"),
    [
        ([3, 4], [1, 2], 0),
        ([1, 2], [3, 4], 1),
        ([2, 6, 7, 8], [1, 3, 4, 6.5], 1 / 4),  # a threshold of 5 errs once on each side
        ([1, 5, 6], [0, 2, 3, 4, 7], 1 / 3),  # misses stay at 1/3 while false alarms fall past it
        ([5, 5], [5, 5, 5], 1 / 2),  # an engine that says nothing
        ([1, 2], [0, 1], 1 / 4),  # the tie at 1 joins (0, 1/2) to (1/2, 0)
    ],
)
def test_eer_is_where_the_two_errors_meet(targets, others, expected):
    assert roc(targets, others).eer() == pytest.approx(expected)


def test_eer_of_two_gaussians_is_the_tail_beyond_their_midpoint():
    spread = norm.ppf(np.arange(0.5, 5000) / 5000)
    assert roc(spread + 3, spread).eer() == pytest.approx(norm.sf(1.5), abs=3e-4)


def test_a_weight_counts_as_that_many_copies():
    weighted = roc([1, 5], [0, 3, 6]).eer(np.array([1, 3, 2, 0, 1]))
    assert weighted == pytest.approx(roc([1, 5, 5, 5], [0, 0, 6]).eer()) == pytest.approx(1 / 3)


@pytest.mark.parametrize(("targets", "others"), [([], [1]), ([1], []), ([], [])])
def test_eer_needs_both_kinds_of_trial(targets, others):
    assert roc(targets, others).eer() is None


@pytest.mark.parametrize("k", [1, 2, 3, 5])
@pytest.mark.parametrize("chosen", range(5))
def test_a_tie_gets_its_share_over_every_order_of_the_gallery(k, chosen):
    scores = [0.9, 0.5, 0.5, 0.5, 0.1]
    rankings = [sorted(order, key=lambda i: -scores[i]) for order in permutations(range(5))]
    expected = np.mean([chosen in ranking[:k] for ranking in rankings])
    credit = within_top(k, *better_and_tied(np.array([scores]), np.array([chosen])))
    assert credit == pytest.approx([expected])


def test_the_interval_of_a_share_is_the_binomial_one_and_repeats():
    right = np.arange(100) < 70

    def share(drawn):
        return drawn @ right / 100

    expected = binom.ppf([0.025, 0.975], 100, 0.7) / 100
    assert bootstrap(share, 100) == pytest.approx(expected, abs=0.011)
    assert bootstrap(share, 100) == bootstrap(share, 100)


def test_cllr_weighs_both_kinds_of_trial_equally():
    # A ratio of 1 costs one bit, and one that is certain and right costs nothing.
    assert cllr(*labelled([0], [-99] * 9)) == pytest.approx(0.5)
    assert cllr(*labelled([99] * 9, [0])) == pytest.approx(0.5)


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
