from itertools import permutations

import numpy as np
import pytest
from scipy.stats import binom, norm

from models.trials.metrics import Roc, bootstrap, standing, within_top


def roc(targets, others):
    scores = np.array([*targets, *others], float)
    return Roc(scores, np.arange(len(scores)) < len(targets))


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
    credit = within_top(k, *standing(np.array([scores]), np.array([chosen])))
    assert credit == pytest.approx([expected])


def test_the_interval_of_a_share_is_the_binomial_one_and_repeats():
    right = np.arange(100) < 70

    def share(drawn):
        return drawn @ right / 100

    expected = binom.ppf([0.025, 0.975], 100, 0.7) / 100
    assert bootstrap(share, 100) == pytest.approx(expected, abs=0.011)
    assert bootstrap(share, 100) == bootstrap(share, 100)
