"""Undoing a voice changer, from the network's estimate of its shift."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from models.network.trident import SHIFTS
from models.signal.shifting import move_formants, play_faster
from models.units import Floats

_APART = 1.5  # semitones. Closer estimates of pitch and formants are taken for one shift of both


@dataclass(frozen=True)
class Shift:
    pitch: float  # semitones
    formants: float


def likely_shifts(log_probabilities: Floats, offsets: tuple[float, ...]) -> list[Shift]:
    """The shifts to try: the network's estimate, moved by each offset.

    The estimate is uncertain because the speaker's true pitch is unknown. If the pitch moved apart
    from the formants, only the pitch is varied, and by twice the offset.
    """
    pitch, formants = (_peak(row) for row in log_probabilities)
    if abs(pitch - formants) < _APART:
        pitch = formants = (pitch + formants) / 2
        return [Shift(pitch + offset, formants + offset) for offset in offsets]
    return [Shift(pitch + 2 * offset, formants) for offset in offsets]


def _peak(log_probabilities: Floats) -> float:
    """The mean within 3 semitones of the likeliest shift. A mean of all could miss every peak."""
    shifts = np.array(SHIFTS)
    near = np.abs(shifts - shifts[log_probabilities.argmax()]) <= 3
    return float(softmax(log_probabilities[near]) @ shifts[near])


def undo(samples: Floats, shift: Shift) -> Floats:
    restored = play_faster(samples, -shift.pitch)
    if shift.formants != shift.pitch:
        restored = move_formants(restored, shift.pitch - shift.formants)
    return restored
