"""Telling when a match rests on a timbre that the call may only imitate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from models.calibration.conditions import LEAST_CALLS, LEAST_SPEAKERS
from models.calibration.pairs import Pairs
from models.calibration.ratios import logistic_weights
from models.calibration.trials import Trials, distinct
from models.voiceprint import DISGUISED_FROM

_SOUNDS_LIKE_RATE = 0.05  # of strangers
_DOUBTED_SHARE = 0.02  # of undisguised calls
_LEAST_DOUBT = 0.01
_IMITATED_RATE = 0.01  # how often the imitated person may be a lead against one suspect
_GIVEN_UP = (0.06, 0.01)  # the most and the least of undisguised true leads, to get there
_CERTAIN = 1e-4  # a probability of disguise nearer to 0 or 1 says no more


@dataclass(frozen=True)
class Guard:
    doubt: float = DISGUISED_FROM  # the probability of disguise from which a call isn't trusted
    likeness: float | None = None  # a timbre score from here up "sounds like"; None if unmeasured
    gain: float = 0.0  # what undoing a changer must add to the timbre score
    suspicion: Sequence[float] = ()  # weights of `_signs`, whose sum marks an imitation from 0 up

    def doubts(self, pairs: Pairs) -> np.ndarray:
        return pairs.call["disguise"] >= self.doubt

    def bars(self, pairs: Pairs) -> np.ndarray:
        """Which comparisons can give no lead and no ratio, however well they score."""
        if self.likeness is None:
            return self.doubts(pairs)
        suspected = _signs(pairs) @ self.suspicion >= 0 if self.suspicion else self.doubts(pairs)
        restored = pairs.call["changer"] & (pairs.score > pairs.timbre + self.gain)
        return (pairs.call["disguised"] | suspected) & (pairs.timbre >= self.likeness) & ~restored


def fit_guard(trials: Trials, passing: np.ndarray) -> Guard:
    """`passing` marks the trials whose scores would be leads against that one suspect."""
    pairs = trials.pairs
    heard = pairs.call["disguised"] & trials.disguised
    strangers = pairs.timbre[heard & ~trials.same & ~trials.imitated]
    natural = trials.same & ~trials.disguised
    if not natural.any():
        return Guard()
    rare = np.quantile(pairs.call["disguise"][natural], 1 - _DOUBTED_SHARE)
    doubt = float(np.clip(rare, _LEAST_DOUBT, DISGUISED_FROM))
    if distinct(trials.caller[heard]) < LEAST_SPEAKERS or not len(strangers):
        return Guard(doubt)
    return Guard(
        doubt=doubt,
        likeness=float(np.quantile(strangers, 1 - _SOUNDS_LIKE_RATE)),
        gain=float(strangers.std()),
        suspicion=_fit_suspicion(trials, natural, passing & ~pairs.call["disguised"]),
    )


def _fit_suspicion(trials: Trials, natural: np.ndarray, unheard: np.ndarray) -> list[float]:
    """A conversion that isn't heard still tends to raise some doubt, and to match less well."""
    imitated, signs = trials.imitated, _signs(trials.pairs)
    if distinct(trials.labels["index"][imitated]) < LEAST_CALLS or not (natural & unheard).any():
        return []
    weights = logistic_weights(signs[natural | imitated], imitated[natural | imitated])
    found = signs @ weights
    slipping = np.sort(np.append(found[imitated & unheard], np.inf))
    needed = slipping[min(int(_IMITATED_RATE * imitated.sum()), len(slipping) - 1)]
    limits = np.quantile(found[natural & unheard], 1 - np.array(_GIVEN_UP))
    weights[0] -= np.clip(needed, *limits)
    return weights.tolist()


def _signs(pairs: Pairs) -> np.ndarray:
    odds = logit(np.clip(pairs.call["disguise"].astype(float), _CERTAIN, 1 - _CERTAIN))
    return np.array([np.ones(len(odds)), odds, pairs.timbre, pairs.call["brevity"]]).T
