"""Mixing the channels down to one, for playback and training. Casework keeps them apart."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models.audio.decode import Audio, decode
from models.units import Floats

_SILENT_POWER = 1e-4  # relative to the loudest channel: 40 dB below it
_SAME_SIGNAL = 0.95  # absolute correlation


@dataclass(frozen=True, eq=False)
class Signal:
    samples: Floats  # (time,), without DC offset


def to_signal(audio: Audio) -> Signal:
    """Skip silent channels, count copies of one signal once, and add up what remains."""
    centred = audio.channels - audio.channels.mean(axis=1, keepdims=True)
    energy = np.einsum("ct,ct->c", centred, centred, dtype=np.float64)
    loudest, *others = np.argsort(-energy, kind="stable")
    samples = centred[loudest]
    for other in others:
        if energy[other] <= _SILENT_POWER * energy[loudest]:
            continue
        product = np.einsum("t,t", centred[loudest], centred[other], dtype=np.float64)
        correlation = product / np.sqrt(energy[loudest] * energy[other])
        if abs(correlation) < _SAME_SIGNAL:
            samples = samples + (centred[other] if correlation >= 0 else -centred[other])
    return Signal(samples)


def read_samples(path: Path) -> Floats:
    """The samples that `to_signal` takes from a file. Errors give its whole path."""
    return to_signal(decode(path, str(path))).samples
