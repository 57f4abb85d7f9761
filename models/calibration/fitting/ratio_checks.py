"""Where likelihood ratios have earned their place, and the distributions behind them."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from models.calibration.calibration import Calibration, Distributions
from models.calibration.conditions import LEAST_SPEAKERS
from models.calibration.fitting.outcomes import by_condition
from models.calibration.ratios import log_ratios
from models.calibration.trials import Trials, distinct
from models.trials.metrics import cllr

_BINS = 64
_SMOOTHING_BINS = 1.5


def cross_validated(trials: Trials, folds: Sequence[Calibration]) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's log10 ratio, NaN without a line, and whether the guard would let it be given."""
    log10, allowed = np.empty(len(trials.known)), np.empty(len(trials.known), bool)
    for fold, calibration in enumerate(folds):
        rows = trials.held_out(fold)
        pairs = trials.pairs[rows]
        log10[rows] = log_ratios(calibration.lines, pairs)[0]
        allowed[rows] = calibration.in_scope(pairs) & ~calibration.guard.bars(pairs)
    return log10, allowed & ~np.isnan(log10)


def validate(trials: Trials, log10: np.ndarray, allowed: np.ndarray) -> dict[str, float]:
    """The Cllr of each condition in which it is below 1, overall and in every sizeable group."""
    validated, same, groups = {}, trials.same, trials.labels["group"]
    for key, members in by_condition(trials, allowed & trials.labels["usable"]).items():
        rightly = members & trials.heard_rightly
        costs = [
            cllr(log10[rows], same[rows])
            for rows in (members, *(rightly & (groups == g) for g in np.unique(groups[rightly])))
            if distinct(trials.caller[rows & same]) >= LEAST_SPEAKERS
        ]
        if costs and costs[0] is not None and all(cost is None or cost < 1 for cost in costs):
            validated[key] = costs[0]
    return validated


def distributions(trials: Trials) -> dict[str, Distributions]:
    found, same, usable = {}, trials.same, trials.labels["usable"]
    for key, members in by_condition(trials, usable).items():
        scores, own = trials.pairs.score[members].astype(float), same[members]
        if distinct(trials.caller[members][own]) < LEAST_SPEAKERS or own.all():
            continue
        room = np.ptp(scores) / 10
        edges = np.histogram_bin_edges(scores, _BINS, (scores.min() - room, scores.max() + room))
        densities = (np.histogram(scores[side], edges, density=True)[0] for side in (own, ~own))
        curves = [(edges[1:] + edges[:-1]) / 2]
        curves += [gaussian_filter1d(density, _SMOOTHING_BINS) for density in densities]
        found[key] = Distributions(*(tuple(curve.tolist()) for curve in curves))
    return found
