"""Fitting the best impostor score's distribution at one gallery size."""

import numpy as np
from scipy.optimize import minimize

from models.calibration.conditions import KEYS, LEAST_SPEAKERS
from models.calibration.impostors import BestImpostor
from models.calibration.labelled_pairs import LabelledPairs, distinct, speaker_pairs
from models.calibration.pairs import Searches

# The false-lead rates at which the residuals' quantiles are stored.
_RATES = (0.999, 0.99, 0.95, 0.9, 0.8, 0.65, 0.5, 0.35, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002)
_LEAST_PASSING = 5  # a quantile is stored only if this many pairs of speakers would exceed it
_TAIL_RATE = 0.05  # the tail's slope is fitted to at least this share of the highest scores
_SHAPE_SEEN_AT = 0.01  # the data must reach this rate before the lighter tail is trusted
# Margins are fitted at this rate, the rarest that a few dozen speakers can show.
_MARGIN_RATE = 0.02
_RIDGE = 2.0  # the prior that a predictor has no effect weighs as much as this many callers
# A fit to few calls learns those very calls, so new ones stray further than its residuals show.
# With the first number of calls, the predictors are all but ignored and the residuals count about
# double. From the second, nothing is changed.
_FEW_CALLS, _ENOUGH_CALLS = 8, 400
_FEW_CALLS_RIDGE = 30
# A margin that lowers the threshold is shrunk towards 0: by half with this many callers.
_LOWERING_CALLERS = 20
# In a small subset one pair of lookalikes sets the quantile. So a subset's margin is shrunk towards
# its condition's: by half with this many callers.
_SUBSET_CALLERS = 5


def fit_best_impostor(searches: Searches, trials: LabelledPairs) -> BestImpostor:
    """Fit to searches whose caller isn't enrolled. `trials` holds the best pair of each."""
    predictors, best = searches.predictors(searches.size), trials.pairs.score.astype(float)
    scarcity = _FEW_CALLS * max(1 / distinct(trials.labels["index"]) - 1 / _ENOUGH_CALLS, 0)
    ridge = _RIDGE / distinct(trials.caller) + _FEW_CALLS_RIDGE * scarcity**2
    centre, log_spread = _regress(predictors, best, ridge)
    residuals = (best - predictors @ centre) / np.exp(predictors @ log_spread) * (1 + scarcity)

    least = min(0.5, _LEAST_PASSING / speaker_pairs(trials))
    rates = [rate for rate in _RATES if rate >= least]
    # Beyond the stored quantiles, the tail is extrapolated from the mean excess of the highest
    # residuals. An exponential tail (power 1) errs on the safe side. Scores of single comparisons
    # are nearly Gaussian, so with enough data they get a lighter tail (power 2/3).
    rare = max(_TAIL_RATE, rates[-1])
    start = np.quantile(residuals, 1 - rare)
    power = 2 / 3 if searches.size == 1 and rates[-1] <= _SHAPE_SEEN_AT else 1.0
    tail = (residuals[residuals >= start] - start).mean() / power * np.log(1 / rare) ** (1 - power)
    return BestImpostor(
        size=searches.size,
        centre=centre.tolist(),
        log_spread=log_spread.tolist(),
        rates=rates,
        residuals=np.quantile(residuals, 1 - np.array(rates)).tolist(),
        tail=float(tail),
        power=power,
        margins=_margins(trials, residuals),
    )


def _margins(trials: LabelledPairs, residuals: np.ndarray) -> dict[str, float]:
    """For each condition, the margin that makes its worst subset as safe as all trials together.

    The subsets are each list and each group, divided by the kind of gallery. A call whose disguise
    the engine judged wrongly is rare in its group, so it is left out of the subsets.
    """
    excess = residuals - np.quantile(residuals, 1 - _MARGIN_RATE)
    groupings = [
        np.where(trials.detected_correctly, 2 * trials.labels[by] + trials.mixed, -1)
        for by in ("source", "group")
    ]
    codes, margins = trials.pairs.codes, {}
    for code in np.unique(codes):
        rows = np.flatnonzero(codes == code)
        callers = distinct(trials.caller[rows])
        subsets = [rows[by[rows] == n] for by in groupings for n in np.unique(by[rows]) if n >= 0]
        if callers < LEAST_SPEAKERS:
            continue
        needed = whole = float(np.quantile(excess[rows], 1 - _MARGIN_RATE))
        for members in subsets:
            if (count := distinct(trials.caller[members])) >= LEAST_SPEAKERS:
                own = float(np.quantile(excess[members], 1 - _MARGIN_RATE))
                needed = max(needed, whole + (own - whole) * count / (count + _SUBSET_CALLERS))
        margins[KEYS[code]] = max(needed, needed * callers / (callers + _LOWERING_CALLERS))
    return margins


def _regress(predictors: np.ndarray, best: np.ndarray, ridge: float) -> tuple[np.ndarray, ...]:
    """Weights for the mean and for the log deviation, by Gaussian maximum likelihood.

    Everything is standardised first, so that the fit is the same on any engine's scale.
    """
    means, deviations = predictors[:, 1:].mean(axis=0), predictors[:, 1:].std(axis=0)
    deviations[deviations < 1e-6] = np.inf  # a constant predictor gets no weight
    x = np.column_stack([predictors[:, 0], (predictors[:, 1:] - means) / deviations])
    scale = max(best.std(), 1e-9)
    y = (best - best.mean()) / scale
    penalty = np.tile(np.append(0, np.full(len(means), ridge)), 2)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        centre, log_spread = weights.reshape(2, -1) @ x.T
        precision = np.exp(np.minimum(-log_spread, 300))  # a wild trial step must not overflow
        z = (y - centre) * precision
        gradient = np.append(-(z * precision) @ x, (1 - z**2) @ x) / len(y)
        value = np.mean(log_spread + z**2 / 2) + penalty @ weights**2 / 2
        return value, gradient + penalty * weights

    bounds = [(-5, 5)] * len(penalty)
    fitted = minimize(loss, np.zeros(len(penalty)), jac=True, bounds=bounds, tol=1e-6).x
    fitted = fitted.reshape(2, -1)
    slopes = fitted[:, 1:] / deviations
    centre, log_spread = np.column_stack([fitted[:, 0] - slopes @ means, slopes])
    centre *= scale
    centre[0] += best.mean()
    log_spread[0] += np.log(scale)
    return centre, log_spread
