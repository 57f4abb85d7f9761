"""Validating likelihood ratios in each condition, and the score distributions behind them."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from models.calibration.calibration import Calibration, Distributions
from models.calibration.conditions import LEAST_SPEAKERS
from models.calibration.fitting.outcomes import by_condition
from models.calibration.labelled_pairs import LabelledPairs, distinct
from models.calibration.ratios import log_ratios
from models.trials.metrics import cllr

_BINS = 64
_SMOOTHING_BINS = 1.5


def cross_validated(
    trials: LabelledPairs, folds: Sequence[Calibration]
) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's cross-validated log10 ratio, and whether casework would be allowed to give it.

    The ratio is NaN in a condition to which no regression could be fitted.
    """
    log10, allowed = np.empty(len(trials.known_speaker)), np.empty(len(trials.known_speaker), bool)
    for fold, calibration in enumerate(folds):
        rows = trials.held_out(fold)
        pairs = trials.pairs[rows]
        log10[rows] = log_ratios(calibration.lines, pairs)[0]
        allowed[rows] = calibration.ratio_in_scope(pairs) & ~calibration.guard.may_imitate(pairs)
    return log10, allowed & ~np.isnan(log10)


def validate(trials: LabelledPairs, log10: np.ndarray, allowed: np.ndarray) -> dict[str, float]:
    """The Cllr of each condition where it is below 1, overall and in each large enough group."""
    validated, same, groups = {}, trials.same, trials.labels["group"]
    for key, members in by_condition(trials, allowed & trials.labels["usable"]).items():
        correct = members & trials.detected_correctly
        costs = [
            cllr(log10[rows], same[rows])
            for rows in (members, *(correct & (groups == g) for g in np.unique(groups[correct])))
            if distinct(trials.caller[rows & same]) >= LEAST_SPEAKERS
        ]
        if costs and costs[0] is not None and all(cost is None or cost < 1 for cost in costs):
            validated[key] = costs[0]
    return validated


def distributions(trials: LabelledPairs) -> dict[str, Distributions]:
    """Smoothed histograms of same-speaker and impostor scores, for each condition."""
    found, same, usable = {}, trials.same, trials.labels["usable"]
    for key, members in by_condition(trials, usable).items():
        scores, own = trials.pairs.score[members].astype(float), same[members]
        if distinct(trials.caller[members][own]) < LEAST_SPEAKERS or own.all():
            continue
        padding = np.ptp(scores) / 10
        edges = np.histogram_bin_edges(
            scores, _BINS, (scores.min() - padding, scores.max() + padding)
        )
        densities = (np.histogram(scores[side], edges, density=True)[0] for side in (own, ~own))
        curves = [(edges[1:] + edges[:-1]) / 2]
        curves += [gaussian_filter1d(density, _SMOOTHING_BINS) for density in densities]
        found[key] = Distributions(*(tuple(curve.tolist()) for curve in curves))
    return found
