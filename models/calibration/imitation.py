"""The imitation guard, which withholds a match that a voice converter may have produced.

A converted call sounds like the converter's target, so that person scores high without having
spoken. docs/decisions.md gives the rules under "The imitated person".
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.calibration.conditions import LEAST_CALLS, LEAST_SPEAKERS
from models.calibration.labelled_pairs import LabelledPairs, distinct
from models.calibration.pairs import Pairs
from models.calibration.ratios import logistic_weights
from models.voiceprint import DISGUISED_FROM

_SOUNDS_LIKE_RATE = 0.05  # the share of strangers whose timbre score reaches `likeness`
_DOUBTED_SHARE = 0.02  # the share of undisguised calls whose probability reaches `doubt`
_LEAST_DOUBT = 0.01
_IMITATED_RATE = 0.01  # how often the imitated person may be a lead against one suspect
# The most and the least share of undisguised true leads that may be withheld to reach that rate.
_TRUE_LEADS_LOST = (0.06, 0.01)
_PROBABILITY_FLOOR = 1e-4  # keeps the log-odds of disguise finite


@dataclass(frozen=True)
class ImitationGuard:
    doubt: float = DISGUISED_FROM  # a call is doubtful from this probability of disguise
    # A call sounds like a suspect from this timbre score; None if the lists had too few disguised
    # calls.
    likeness: float | None = None
    # A call through a voice changer is cleared if undoing the change raises its score by more than
    # this.
    gain: float = 0.0
    # Weights of `_predictors`. A sum of 0 or more marks a likely imitation.
    suspicion: Sequence[float] = ()

    def is_doubtful(self, pairs: Pairs) -> np.ndarray:
        return pairs.call["disguise"] >= self.doubt

    def may_imitate(self, pairs: Pairs) -> np.ndarray:
        """True for each pair whose call may imitate the known voice: it gets no lead or ratio."""
        if self.likeness is None:
            return self.is_doubtful(pairs)
        suspected = (
            _predictors(pairs) @ self.suspicion >= 0 if self.suspicion else self.is_doubtful(pairs)
        )
        suspected = suspected & ~pairs.call["screened"]  # it has no pronunciation to judge by
        restored = pairs.call["changer"] & (pairs.score > pairs.timbre + self.gain)
        return (pairs.call["disguised"] | suspected) & (pairs.timbre >= self.likeness) & ~restored

    def may_have_lent_voice(self, calls: Pairs) -> np.ndarray:
        """True for each pair of calls whose likeness may be a converter's work: it gets no link.

        A converter makes all its users alike, even in pronunciation and at another pitch. Only the
        one that a model was adapted to has thresholds that allow for that.
        """
        changers, adapted = (calls.call[by] & calls.known[by] for by in ("changer", "adapted"))
        return np.where(calls.known["disguised"], ~(changers | adapted), self.may_imitate(calls))


def fit_guard(trials: LabelledPairs, passing: np.ndarray) -> ImitationGuard:
    """`passing` marks the trials whose scores would be leads against that one suspect."""
    pairs = trials.pairs
    detected = pairs.call["disguised"] & trials.disguised
    strangers = pairs.timbre[detected & ~trials.same & ~trials.imitated]
    natural = trials.same & ~trials.disguised
    if not natural.any():
        return ImitationGuard()
    rare = np.quantile(pairs.call["disguise"][natural], 1 - _DOUBTED_SHARE)
    doubt = float(np.clip(rare, _LEAST_DOUBT, DISGUISED_FROM))
    if distinct(trials.caller[detected]) < LEAST_SPEAKERS or not len(strangers):
        return ImitationGuard(doubt)
    return ImitationGuard(
        doubt=doubt,
        likeness=float(np.quantile(strangers, 1 - _SOUNDS_LIKE_RATE)),
        gain=float(strangers.std()),
        suspicion=_fit_suspicion(trials, natural, passing & ~pairs.call["disguised"]),
    )


def _fit_suspicion(
    trials: LabelledPairs, natural: np.ndarray, undetected: np.ndarray
) -> list[float]:
    """Logistic weights that tell imitations which the detector missed from natural true matches.

    Such an imitation still tends to raise the probability of disguise, and to match less well,
    above all in pronunciation, which a converter doesn't take from its target.
    `undetected` marks the trials that pass the threshold and aren't detected as disguised.
    """
    imitated, predictors = trials.imitated, _predictors(trials.pairs)
    if distinct(trials.labels["index"][imitated]) < LEAST_CALLS or not (natural & undetected).any():
        return []
    weights = logistic_weights(predictors[natural | imitated], imitated[natural | imitated])
    found = predictors @ weights
    # Move the intercept so that `_IMITATED_RATE` of imitations pass, within `_TRUE_LEADS_LOST`.
    missed = np.sort(np.append(found[imitated & undetected], np.inf))
    needed = missed[min(int(_IMITATED_RATE * imitated.sum()), len(missed) - 1)]
    limits = np.quantile(found[natural & undetected], 1 - np.array(_TRUE_LEADS_LOST))
    weights[0] -= np.clip(needed, *limits)
    return weights.tolist()


def _predictors(pairs: Pairs) -> np.ndarray:
    disguise = pairs.call["disguise"].astype(float)
    chance = np.clip(disguise, _PROBABILITY_FLOOR, 1 - _PROBABILITY_FLOOR)
    odds = np.log(chance / (1 - chance))
    seconds = pairs.call["inverse_seconds"]
    columns = np.ones(len(odds)), odds, pairs.timbre, seconds, pairs.score, pairs.pronunciation
    return np.array(columns).T
