"""Likelihood ratios by logistic calibration, bounded by what the trials support."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from models.calibration.conditions import KEYS, LEAST_SPEAKERS
from models.calibration.pairs import Pairs
from models.calibration.trials import Trials, distinct, speaker_pairs

_RIDGE = 1e-3  # keeps the slope finite where the two distributions don't overlap
_BOUNDS = np.linspace(0, 6, 121)  # log10


@dataclass(frozen=True)
class RatioLine:
    weights: Sequence[float]  # for log10 of the ratio: 1, score, 1 / speech and 1 / references
    lower: float  # log10
    upper: float


def log_ratios(lines: Mapping[str, RatioLine], pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's log10 ratio, NaN for a condition without a line, and whether it is bounded."""
    found, bounded = np.full(len(pairs.score), np.nan), np.zeros(len(pairs.score), bool)
    for key, line in lines.items():
        members = pairs.codes == KEYS.index(key)
        free = _predictors(pairs)[members] @ line.weights
        found[members] = np.clip(free, line.lower, line.upper)
        bounded[members] = found[members] != free
    return found, bounded


def fit_lines(trials: Trials) -> dict[str, RatioLine]:
    """A line for each condition that has enough speakers, and whose scores tell them apart."""
    lines = {}
    for code in np.unique(trials.pairs.codes):
        alike = trials[trials.pairs.codes == code]
        same, predictors = alike.same, _predictors(alike.pairs)
        speakers = distinct(alike.caller[same])
        if speakers < LEAST_SPEAKERS or same.all():
            continue
        weights = logistic_weights(predictors, same) / np.log(10)
        if weights[1] > 0:
            free = predictors @ weights
            upper = supported_bound(free[same], free[~same], speaker_pairs(alike[~same]))
            lower = -supported_bound(-free[~same], -free[same], speakers)
            lines[KEYS[code]] = RatioLine(weights.tolist(), lower, upper)
    return lines


def logistic_weights(predictors: np.ndarray, same: np.ndarray) -> np.ndarray:
    """For the ratio's natural log: both kinds of trial weigh alike. The first predictor is 1."""
    means, deviations = predictors[:, 1:].mean(axis=0), predictors[:, 1:].std(axis=0)
    deviations[deviations < 1e-6] = np.inf  # a constant predictor gets no weight
    x = np.column_stack([predictors[:, 0], (predictors[:, 1:] - means) / deviations])
    share = np.where(same, 0.5 / same.sum(), 0.5 / (~same).sum())
    weights, ridge = np.zeros(x.shape[1]), np.diag([1e-9, *[_RIDGE] * len(means)])
    for _ in range(30):  # Newton's method
        chance = expit(x @ weights)
        curvature = (x.T * (share * chance * (1 - chance))) @ x + ridge
        step = np.linalg.solve(curvature, (share * (same - chance)) @ x - ridge @ weights)
        weights += step
        if np.abs(step).max() < 1e-3:
            break
    slopes = weights[1:] / deviations
    return np.append(weights[0] - slopes @ means, slopes)


def supported_bound(right: np.ndarray, misleading: np.ndarray, independent: int) -> float:
    """The log10 ratio up to which acting on the ratios costs less than ignoring them.

    That must hold with one more misleading case among the `independent` ones behind `misleading`.
    """
    missed = np.searchsorted(np.sort(right), _BOUNDS) / len(right)
    misled = 1 - np.searchsorted(np.sort(misleading), _BOUNDS) / len(misleading)
    cost = missed + 10**_BOUNDS * (misled * independent + 1) / (independent + 1)
    return float(_BOUNDS[np.logical_and.accumulate(cost <= 1)].max(initial=0))


def _predictors(pairs: Pairs) -> np.ndarray:
    columns = [pairs.score, pairs.call["brevity"], pairs.known["sparseness"]]
    return np.array([np.ones(len(pairs.score)), *columns]).T
