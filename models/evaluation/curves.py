"""The curves of a set of trials, as points to draw."""

from dataclasses import dataclass

import numpy as np

from models.trials.metrics import Roc, better_and_tied, within_top
from models.trials.scores import Trials

_POINTS = 400  # a thinned curve has at most three times this many points


@dataclass(frozen=True, eq=False)
class Curve:
    x: np.ndarray
    y: np.ndarray


@dataclass(frozen=True, eq=False)
class Cdfs:
    """The cumulative distributions of a value: y is the share of trials at or below x."""

    same: Curve  # in target trials, where the suspect spoke
    other: Curve

    @classmethod
    def of(cls, values: np.ndarray, is_target: np.ndarray) -> "Cdfs | None":
        if is_target.all() or not is_target.any():
            return None
        return cls(_cdf(values[is_target]), _cdf(values[~is_target]))


@dataclass(frozen=True, eq=False)
class Curves:
    """Each is None where the trials that it needs are missing."""

    det: Curve | None  # the rate of misses (y) against that of false alarms (x)
    scores: Cdfs | None
    ratios: Cdfs | None  # log10, over the trials that got one
    ranks: Curve | None  # top-k (y) against k (x)

    @classmethod
    def of(cls, trials: Trials) -> "Curves":
        scores, is_target = trials.scores.ravel(), trials.is_target.ravel()
        rates = Roc(scores, is_target).error_rates()
        return cls(
            det=rates and _thinned(rates[1], rates[0]),
            scores=Cdfs.of(scores, is_target),
            ratios=Cdfs.of(*trials.rated),
            ranks=_ranks(trials),
        )


def _cdf(values: np.ndarray) -> Curve:
    distinct, counts = np.unique(values, return_counts=True)
    return _thinned(distinct, counts.cumsum() / len(values))


def _ranks(trials: Trials) -> Curve | None:
    """The top-k rate for every k. A probe that is too short is a miss at every rank."""
    own = trials.enrolled
    if not own.probes:
        return None
    better, tied = better_and_tied(own.scores, own.is_target.argmax(axis=1))
    ranks = np.arange(1, len(trials.suspects) + 1)
    found = np.array([within_top(k, better, tied).sum() for k in ranks.tolist()])
    return Curve(ranks, found / (len(own.probes) + len(own.too_short)))


def _thinned(x: np.ndarray, y: np.ndarray) -> Curve:
    """Keep few enough points to draw, and most at both ends, where the rare errors are."""
    if len(x) <= 3 * _POINTS:
        return Curve(x, y)
    ends = np.geomspace(1, len(x), _POINTS).round().astype(int) - 1
    even = np.linspace(0, len(x) - 1, _POINTS).astype(int)
    kept = np.unique([ends, even, len(x) - 1 - ends])
    return Curve(x[kept], y[kept])
