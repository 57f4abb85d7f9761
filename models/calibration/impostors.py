"""The distribution of a search's best score when the caller is not in the gallery."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.calibration.conditions import KEYS, KINDS
from models.calibration.pairs import Searches


def per_search_rates(count: float, rates: Sequence[float] | np.ndarray) -> np.ndarray:
    """The Šidák correction: the rate for each of `count` searches that together give `rates`."""
    return -np.expm1(np.log1p(-np.asarray(rates)) / count)


@dataclass(frozen=True)
class BestImpostor:
    """At one gallery size: best score = centre + spread × (residual + the condition's margin)."""

    size: int
    centre: Sequence[float]  # weights of `Searches.predictors`
    log_spread: Sequence[float]  # likewise
    rates: Sequence[float]  # falling, to the least that the data supports
    residuals: Sequence[float]  # the residual that is exceeded at each of `rates`
    tail: float  # beyond the last rate, the residual's slope against (−ln rate) ** power
    power: float  # 1 for an exponential tail, and 2/3 for one a little heavier than a Gaussian's
    margins: Mapping[str, float]  # by `Condition.key`

    def covers(self, code: int, rate: float) -> bool:
        return KEYS[code] in self.margins and rate >= self.rates[-1]

    def thresholds(self, searches: Searches, rates: np.ndarray) -> np.ndarray:
        """(search, rate): the score that the best impostor exceeds at each rate."""
        rarity, known = -np.log(rates), -np.log(self.rates)
        residual = np.interp(rarity, known, self.residuals)
        residual += self.tail * np.maximum(0, rarity**self.power - known[-1] ** self.power)
        margin = self._margins[searches.best.codes]
        predictors = searches.predictors(self.size)
        centre, spread = predictors @ self.centre, np.exp(predictors @ self.log_spread)
        return centre[:, None] + spread[:, None] * (residual + margin[:, None])

    @cached_property
    def _margins(self) -> np.ndarray:
        return np.array([self._margin(code) for code in range(len(KEYS))])

    def _margin(self, code: int) -> float:
        """An unmeasured condition takes the largest margin of its other lengths, or else of all."""
        if KEYS[code] in self.margins:
            return self.margins[KEYS[code]]
        alike = [margin for key, margin in self.margins.items() if key.startswith(KINDS[code])]
        return max([0.0, *(alike or self.margins.values())])
