"""Likelihood ratios by logistic calibration, bounded by what the trials support."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from models.calibration.conditions import KEYS, LEAST_SPEAKERS
from models.calibration.labelled_pairs import LabelledPairs, distinct, speaker_pairs
from models.calibration.pairs import Pairs

_RIDGE = 1e-3  # keeps the slope finite where the two distributions don't overlap
_BOUNDS = np.linspace(0, 6, 121)  # the log10 bounds that are tried


@dataclass(frozen=True)
class RatioModel:
    """One condition's logistic regression, and the bounds on its ratios."""

    # Give the log10 ratio from 1, the score, 1 / net speech and 1 / references.
    weights: Sequence[float]
    lower: float  # log10
    upper: float


def log_ratios(models: Mapping[str, RatioModel], pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's log10 ratio, NaN for a condition without a model, and whether it is bounded."""
    found, bounded = np.full(len(pairs.score), np.nan), np.zeros(len(pairs.score), bool)
    for key, model in models.items():
        members = pairs.codes == KEYS.index(key)
        unbounded = _predictors(pairs)[members] @ model.weights
        found[members] = np.clip(unbounded, model.lower, model.upper)
        bounded[members] = found[members] != unbounded
    return found, bounded


def fit_ratio_models(trials: LabelledPairs) -> dict[str, RatioModel]:
    """A model for each condition that has enough speakers, and whose scores tell them apart."""
    models = {}
    for code in np.unique(trials.pairs.codes):
        alike = trials[trials.pairs.codes == code]
        same, predictors = alike.same, _predictors(alike.pairs)
        speakers = distinct(alike.caller[same])
        if speakers < LEAST_SPEAKERS or same.all():
            continue
        weights = logistic_weights(predictors, same) / np.log(10)
        if weights[1] > 0:
            unbounded = predictors @ weights
            upper = supported_bound(unbounded[same], unbounded[~same], speaker_pairs(alike[~same]))
            lower = -supported_bound(-unbounded[~same], -unbounded[same], speakers)
            models[KEYS[code]] = RatioModel(weights.tolist(), lower, upper)
    return models


def logistic_weights(predictors: np.ndarray, same: np.ndarray) -> np.ndarray:
    """Logistic regression with both classes weighted equally, so its output is a log ratio.

    The logarithm is the natural one. The first predictor must be the constant 1.
    """
    from scipy.special import expit  # slow to import, and only fitting needs it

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


def supported_bound(supporting: np.ndarray, misleading: np.ndarray, independent: int) -> float:
    """The largest log10 ratio up to which acting on the ratios costs less than ignoring them.

    `supporting` holds the log10 ratios of trials where the hypothesis is true, and `misleading`
    those where it is false. The latter come from `independent` speakers or pairs of speakers, and
    the bound must still hold if one more of them were misleading.
    """
    missed = np.searchsorted(np.sort(supporting), _BOUNDS) / len(supporting)
    misled = 1 - np.searchsorted(np.sort(misleading), _BOUNDS) / len(misleading)
    cost = missed + 10**_BOUNDS * (misled * independent + 1) / (independent + 1)
    return float(_BOUNDS[np.logical_and.accumulate(cost <= 1)].max(initial=0))


def _predictors(pairs: Pairs) -> np.ndarray:
    columns = [pairs.score, pairs.call["inverse_seconds"], pairs.known["inverse_references"]]
    return np.array([np.ones(len(pairs.score)), *columns]).T
