"""Noise that is just as audible as protection, to show what protection adds."""

from collections.abc import Callable

import numpy as np
import torch

from models.signal.shifting import spectrum, waveform
from models.units import Floats

_FAINTEST_DB, _LOUDEST_DB = -90.0, 6.0  # beside the speech
_HALVINGS = 8  # of that range, which finds the level to 0.2 dB


def white(speech: Floats) -> Floats:
    return np.random.default_rng(0).standard_normal(len(speech), np.float32)


def speech_shaped(speech: Floats) -> Floats:
    """With the speech's own spectrum at each moment, so that the speech masks it best."""
    shape, noise = (spectrum(torch.from_numpy(each)) for each in (speech, white(speech)))
    return waveform(shape.abs() * noise, len(speech))


def as_audible(
    speech: Floats, noise: Floats, copy: Floats, quality: Callable[[Floats, Floats], float]
) -> Floats:
    """The speech with so much of the noise that its `quality` falls to the copy's."""

    def noisy(decibels: float) -> Floats:
        return speech + noise * np.float32(10 ** (decibels / 20) * speech.std() / noise.std())

    wanted, low, high = quality(speech, copy), _FAINTEST_DB, _LOUDEST_DB
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if quality(speech, noisy(middle)) > wanted else (low, middle)
    return noisy((low + high) / 2)


NOISES = {"White noise": white, "Speech-shaped noise": speech_shaped}
