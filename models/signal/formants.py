"""The resonances of the vocal tract along time, by Burg's linear prediction."""

import numpy as np

from models.signal.pitch import centred_frames
from models.units import SAMPLE_RATE, Floats

FORMANTS = 3  # a telephone passes no more
_WINDOW_S = 0.05  # of a Gaussian, whose effective length is half of that
_EMPHASIS_HZ = _MARGIN_HZ = 50


def formant_tracks(samples: Floats, narrowband: bool) -> Floats:
    """(frame, formant) in Hz on the pitch track's frames, and 0 where none is found.

    Five formants are sought below 5.5 kHz, or four below 4 kHz in narrowband speech.
    """
    rate, order = (8000, 8) if narrowband else (11_000, 10)
    signal = _resampled(samples, rate)
    signal[1:] -= np.exp(-2 * np.pi * _EMPHASIS_HZ / rate) * signal[:-1]
    width = round(_WINDOW_S * rate)
    window = np.exp(-12 * np.linspace(-1, 1, width) ** 2)
    predictors = _burg(centred_frames(signal, width, rate) * window, order)
    # The eigenvalues of a polynomial's companion matrix are its roots.
    companions = np.tile(np.eye(order, k=-1), (len(predictors), 1, 1))
    companions[:, 0] = -predictors[:, 1:]
    hertz = np.angle(np.linalg.eigvals(companions)) * rate / (2 * np.pi)
    hertz[(hertz < _MARGIN_HZ) | (hertz > rate / 2 - _MARGIN_HZ)] = np.inf
    return np.nan_to_num(np.sort(hertz)[:, :FORMANTS], posinf=0).astype(np.float32)


def _resampled(samples: Floats, rate: int) -> Floats:
    """By cutting the spectrum. A filter's slope below the new limit would attract a formant."""
    seconds = len(samples) // SAMPLE_RATE + 1
    spectrum = np.fft.rfft(samples.astype(np.float32), seconds * SAMPLE_RATE)
    signal = np.fft.irfft(spectrum, seconds * rate).astype(np.float32)
    return signal[: len(samples) * rate // SAMPLE_RATE]


def _burg(frames: Floats, order: int) -> Floats:
    """(frame, order + 1): the coefficients of each frame's prediction-error filter."""
    filters = np.tile(np.eye(1, order + 1), (len(frames), 1))
    forward = backward = frames
    for done in range(1, order + 1):
        forward, backward = forward[:, 1:], backward[:, :-1]
        power = np.vecdot(forward, forward) + np.vecdot(backward, backward)
        reflection = (-2 * np.vecdot(forward, backward) / np.maximum(power, 1e-30))[:, None]
        filters[:, : done + 1] += reflection * filters[:, done::-1]
        forward, backward = forward + reflection * backward, backward + reflection * forward
    return filters.astype(np.float32)
