"""Which of a channel's sound is only another channel's: a copy, bleed or a line's echo.

Levels in eight telephone bands are compared, not waveforms, so phase, filters and codecs don't
matter. If a channel leaks into another, the other can never be much quieter than a fixed share of
it. That floor predicts the leak, and what rises well above it is the other channel's own.
"""

from dataclasses import dataclass

import numpy as np

from models.signal.levels import Levels, Mask, widened
from models.units import Floats

_LONGEST_DELAY = 32  # steps: 1 s
_SAMPLED_STEPS = 4000
_LEAST_CORRELATION = 0.05
_FLOOR_QUANTILE = 0.25
_DECAY_DB, _DECAY_STEPS = 2.5, 12  # a room's echo, each step
_OWN_DB, _CLEARLY_OWN_DB = 6.0, 10.0  # above the predicted leak
_NOISE_DB = 4.0  # above a band's quietest tenth


@dataclass(frozen=True, eq=False)
class Leak:
    foreign: Mask  # where the leak explains what the channel holds
    own: Mask  # where the channel clearly holds something else


def find_leak(source: Levels, spoken: Mask, into: Levels) -> Leak | None:
    """How what `source` says, in the steps `spoken`, shows in `into`. None if it doesn't."""
    steps = np.flatnonzero(spoken)
    steps = steps[:: max(1, len(steps) // _SAMPLED_STEPS)]
    delay = _delay(source, into, steps) if len(steps) >= 10 else None
    if delay is None:
        return None
    ours, theirs = source.bands[steps].astype(np.float32), _at(into, steps + delay)
    loud = ours >= np.quantile(ours, 0.7, axis=0)
    gains = np.nanquantile(np.where(loud, theirs - ours, np.nan), _FLOOR_QUANTILE, axis=0)
    leak = _spread(_at(source, np.arange(len(spoken)) - delay) + gains.astype(np.float32))
    heard = into.bands.astype(np.float32)
    noise = _power(_noise_db(heard) + _NOISE_DB)
    heard, leak = _power(heard), _power(leak)

    def above(margin_db: float) -> Mask:
        excess = np.maximum(heard - 10 ** (margin_db / 10) * leak - 2 * noise, 0)
        return excess.sum(axis=1) > 0.5 * heard.sum(axis=1)

    near = widened(np.roll(spoken, delay), _DECAY_STEPS)
    return Leak(near & ~widened(above(_OWN_DB), 2), above(_CLEARLY_OWN_DB) | ~near)


def _at(levels: Levels, steps: np.ndarray) -> Floats:
    return np.take(levels.bands, steps, axis=0, mode="clip").astype(np.float32)


def _power(decibels: Floats) -> Floats:
    return np.exp(decibels * np.float32(np.log(10) / 10))


def _noise_db(bands: Floats) -> Floats:
    return np.quantile(bands[:: max(1, len(bands) // _SAMPLED_STEPS)], 0.1, axis=0).astype("f")


def _delay(source: Levels, into: Levels, steps: np.ndarray) -> int | None:
    """The delay at which the two rise and fall together, if that is more than chance."""

    def changes(levels: Levels, at: np.ndarray) -> Floats:
        change = (_at(levels, at + 1) - _at(levels, at - 1)).clip(-15, 15)
        return (change / max(np.linalg.norm(change), 1e-6)).ravel()

    ours, delays = changes(source, steps), range(-_LONGEST_DELAY, _LONGEST_DELAY + 1)
    correlations = np.array([ours @ changes(into, steps + delay) for delay in delays])
    chance = max(_LEAST_CORRELATION, 3 / np.sqrt(len(steps)))
    return delays[correlations.argmax()] if correlations.max() > min(chance, 0.7) else None


def _spread(decibels: Floats) -> Floats:
    """Allow for a delay that isn't a whole step, and for a room's echo."""
    spread = decibels.copy()
    np.maximum(spread[:-1], decibels[1:] - 3, out=spread[:-1])
    for late in range(1, _DECAY_STEPS):
        np.maximum(spread[late:], decibels[:-late] - _DECAY_DB * late, out=spread[late:])
    return spread
