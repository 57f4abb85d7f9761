"""Crosstalk: sound in one channel that is only a copy, a bleed or an echo of another channel.

Levels in eight telephone bands are compared, not waveforms, so phase, filters and codecs don't
matter. A channel with crosstalk is never much quieter than a fixed share of the source. That share
predicts the crosstalk, and whatever rises well above the prediction is the channel's own sound.
"""

from dataclasses import dataclass

import numpy as np

from models.signal.levels import Levels, Mask, widened
from models.units import Floats

_LONGEST_DELAY = 32  # steps, which is 1 s
_SAMPLED_STEPS = 4000  # about this many steps are used to estimate the delay, gains and noise
_LEAST_CORRELATION = 0.05  # of two channels' changes in level, for there to be crosstalk
# The crosstalk's gain is this quantile of the differences in level. It is a low one, since a
# channel's own speech only adds to them.
_GAIN_QUANTILE = 0.25
_DECAY_DB, _DECAY_STEPS = 2.5, 12  # reverberation falls 2.5 dB a step, for 12 steps
_OWN_DB, _CLEARLY_OWN_DB = 6.0, 10.0  # how far the channel's own sound rises above the crosstalk
_NOISE_DB = 4.0  # the noise is taken to lie this far above a band's quietest tenth


@dataclass(frozen=True, eq=False)
class Crosstalk:
    explained: Mask  # where crosstalk explains what the channel holds
    own: Mask  # where the channel clearly holds something else


def find_crosstalk(source: Levels, spoken: Mask, into: Levels) -> Crosstalk | None:
    """Where the speech of `source`, in the steps `spoken`, shows in `into`. None if it doesn't."""
    steps = np.flatnonzero(spoken)
    steps = steps[:: max(1, len(steps) // _SAMPLED_STEPS)]
    delay = _delay(source, into, steps) if len(steps) >= 10 else None
    if delay is None:
        return None
    sent, received = _at(source, steps), _at(into, steps + delay)
    loud = sent >= np.quantile(sent, 0.7, axis=0)
    gains = np.nanquantile(np.where(loud, received - sent, np.nan), _GAIN_QUANTILE, axis=0)
    delayed = _at(source, np.arange(len(spoken)) - delay)
    predicted = _power(_smeared(delayed + gains.astype(np.float32)))
    decibels = into.bands.astype(np.float32)
    observed, noise = _power(decibels), _power(_noise_db(decibels) + _NOISE_DB)

    def above(margin_db: float) -> Mask:
        """The steps in which most of the power exceeds the crosstalk plus margin, and the noise."""
        excess = np.maximum(observed - 10 ** (margin_db / 10) * predicted - 2 * noise, 0)
        return excess.sum(axis=1) > 0.5 * observed.sum(axis=1)

    near = widened(np.roll(spoken, delay), _DECAY_STEPS)
    return Crosstalk(near & ~widened(above(_OWN_DB), 2), above(_CLEARLY_OWN_DB) | ~near)


def _at(levels: Levels, steps: np.ndarray) -> Floats:
    return np.take(levels.bands, steps, axis=0, mode="clip").astype(np.float32)


def _power(decibels: Floats) -> Floats:
    return np.exp(decibels * np.float32(np.log(10) / 10))


def _noise_db(bands: Floats) -> Floats:
    return np.quantile(bands[:: max(1, len(bands) // _SAMPLED_STEPS)], 0.1, axis=0).astype("f")


def _delay(source: Levels, into: Levels, steps: np.ndarray) -> int | None:
    """The delay, in steps, at which both channels rise and fall together.

    None if no delay correlates them better than chance would.
    """

    def changes(levels: Levels, at: np.ndarray) -> Floats:
        change = (_at(levels, at + 1) - _at(levels, at - 1)).clip(-15, 15)
        return (change / max(np.linalg.norm(change), 1e-6)).ravel()

    ours, delays = changes(source, steps), range(-_LONGEST_DELAY, _LONGEST_DELAY + 1)
    correlations = np.array([ours @ changes(into, steps + delay) for delay in delays])
    chance = max(_LEAST_CORRELATION, 3 / np.sqrt(len(steps)))
    return delays[correlations.argmax()] if correlations.max() > min(chance, 0.7) else None


def _smeared(decibels: Floats) -> Floats:
    """Allow for a delay that isn't a whole step, and for a room's echo."""
    smeared = decibels.copy()
    np.maximum(smeared[:-1], decibels[1:] - 3, out=smeared[:-1])
    for late in range(1, _DECAY_STEPS):
        np.maximum(smeared[late:], decibels[:-late] - _DECAY_DB * late, out=smeared[late:])
    return smeared
