"""Log mel filter banks as Kaldi defines them, without dither."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from models.signal.mel import HOP, WINDOW
from models.units import SAMPLE_RATE, Floats

HAMMING = np.hamming(WINDOW)
POVEY = np.hanning(WINDOW) ** 0.85

_FFT = 512
_LOWEST_HZ = 20
_PRE_EMPHASIS = 0.97
_FLOOR = np.finfo(np.float32).eps


def log_filter_banks(samples: Floats, window: np.ndarray, bands: int) -> Floats:
    """(time,) to (frame, band). Only whole frames count."""
    frames = sliding_window_view(samples.astype(np.float64), WINDOW)[::HOP]
    frames = frames - frames.mean(axis=1, keepdims=True)
    before = np.concatenate([frames[:, :1], frames[:, :-1]], axis=1)
    spectra = np.fft.rfft((frames - _PRE_EMPHASIS * before) * window, _FFT)
    energies = np.abs(spectra) ** 2 @ _triangles(bands)
    return np.log(np.maximum(energies, _FLOOR)).astype(np.float32)


@cache
def _triangles(bands: int) -> np.ndarray:
    """(frequency, band): of unit height, and straight on the mel scale rather than in hertz."""
    mels = np.log1p(np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE) / 700)
    edges, width = np.linspace(np.log1p(_LOWEST_HZ / 700), mels[-1], bands + 2, retstep=True)
    return (1 - np.abs(mels[:, None] - edges[1:-1]) / width).clip(min=0)
