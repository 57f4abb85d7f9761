"""Telephone bandwidth: measuring it, and reducing speech to it."""

import numpy as np
import soxr

from models.units import SAMPLE_RATE, Floats

FRAME = 512
# Narrowband speech has less power than this above 4.4 kHz, relative to the telephone band.
_NARROW_POWER = 10 ** (-42 / 10)
_HISS = 1.5  # steady noise's mean power is at most this many times its 20th percentile


def is_narrowband(samples: Floats) -> bool:
    """Whether next to none of the speech lies above 4 kHz, whatever rate its file claims.

    A copy of a call often has hiss or distortion above 4 kHz. Hiss is steady, so its floor is
    subtracted. Clipping distorts only the loudest frames, so those are left out.
    """
    frames = sampled_frames(samples, 2000)
    peaks = np.abs(frames).max(axis=1)
    unclipped = peaks <= max(0.7 * np.quantile(peaks, 0.98), np.quantile(peaks, 0.25))
    power = frame_power(frames)
    hertz = np.fft.rfftfreq(FRAME, 1 / SAMPLE_RATE)
    telephone = power[:, (hertz > 300) & (hertz < 3400)].sum(axis=1).mean()
    above = power[unclipped][:, hertz > 4400].sum(axis=1)
    return bool(above.mean() - _HISS * np.quantile(above, 0.2) < _NARROW_POWER * telephone)


def sampled_frames(samples: Floats, count: int) -> Floats:
    """(frame, time): evenly spaced frames. All of them, or at least `count` if there are more."""
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    return frames[:: max(1, len(frames) // count)]


def frame_power(frames: Floats) -> Floats:
    """(frame, time) to (frame, frequency), under a Hann window."""
    from scipy.fft import rfft  # slow to import, but several times as fast as NumPy's on many rows

    return np.abs(rfft(frames * np.hanning(frames.shape[1]).astype(np.float32))) ** 2


def to_narrowband(samples: Floats) -> Floats:
    """What is left of the samples after passing through 8 kHz."""
    return soxr.resample(soxr.resample(samples, SAMPLE_RATE, 8000), 8000, SAMPLE_RATE)
