"""Error rates from scores, and their intervals."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import logit

Interval: TypeAlias = tuple[float, float]

RESAMPLES = 1000
_SEED = 0


class Roc:
    """Trials sorted once, so that each resample costs a single pass."""

    def __init__(self, scores: np.ndarray, is_target: np.ndarray) -> None:
        self._ranks = np.unique(scores, return_inverse=True)[1]  # tied scores move together
        self._is_target = is_target

    def error_rates(
        self, weights: np.ndarray | float = 1.0
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """The rates of misses and of false alarms, as the threshold rises past each score."""
        targets = np.bincount(self._ranks, weights * self._is_target).cumsum()
        others = np.bincount(self._ranks, weights * ~self._is_target).cumsum()
        if not (len(targets) and targets[-1] and others[-1]):
            return None
        return np.append(0, targets / targets[-1]), np.append(1, 1 - others / others[-1])

    def eer(self, weights: np.ndarray | float = 1.0) -> float | None:
        """The equal error rate: where the two rates cross, interpolated linearly."""
        if (rates := self.error_rates(weights)) is None:
            return None
        misses, false_alarms = rates
        return float(np.interp(0, misses - false_alarms, misses))


def within_top(k: int, better: np.ndarray, tied: np.ndarray) -> np.ndarray:
    """The chance of ranking in the first `k`, with ties in random order.

    `better` counts the suspects who score higher, and `tied` the others who score the same.
    """
    return np.clip((k - better) / (tied + 1), 0, 1)


def better_and_tied(scores: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each probe, how many suspects outscore its `chosen` one, and how many tie with it."""
    own = np.take_along_axis(scores, chosen[:, None], axis=1)
    return (scores > own).sum(axis=1), (scores == own).sum(axis=1) - 1


def bootstrap(statistic: Callable[[np.ndarray], float | None], speakers: int) -> Interval | None:
    """The 95% percentile interval. `statistic` is told how often each speaker was drawn."""
    draws = np.random.default_rng(_SEED).multinomial(
        speakers, np.full(speakers, 1 / speakers), RESAMPLES
    )
    values = [value for counts in draws if (value := statistic(counts)) is not None]
    if not values:
        return None
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)


def cllr(log10_ratios: np.ndarray, is_target: np.ndarray) -> float | None:
    """The cost of likelihood ratios in bits (Brümmer and du Preez, 2006).

    Ratios that are all 1 cost 1. The result is None without both target and non-target trials.
    """
    if is_target.all() or not is_target.any():
        return None
    bits = np.asarray(log10_ratios, float) * np.log2(10)
    costs = np.logaddexp2(0, np.where(is_target, -bits, bits))
    return float(costs[is_target].mean() + costs[~is_target].mean()) / 2


def cllr_min(scores: np.ndarray, is_target: np.ndarray) -> float | None:
    """The least Cllr that any rising map from these scores to ratios reaches on these trials."""
    if is_target.all() or not is_target.any():
        return None
    _, steps, counts = np.unique(scores, return_inverse=True, return_counts=True)
    shares = isotonic_regression(np.bincount(steps, is_target) / counts, weights=counts).x
    log_odds = logit(shares) - logit(is_target.mean())
    return cllr(log_odds[steps] / np.log(10), is_target)
