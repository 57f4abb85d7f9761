"""The filter that protects one voice. Nothing here imports torch.

The voice's sounds are clustered into classes, such as one vowel. Each class has its own equaliser
curve, and the formants are lowered throughout. So a filter that was fitted on some seconds protects
any length of speech, and every excerpt of it alike.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.ndimage import convolve1d
from scipy.signal import istft, stft
from scipy.special import softmax

from models.units import SAMPLE_RATE, Floats

FFT, HOP = 512, 160
BANDS = 64  # of a curve
CONTEXT = 8 * HOP  # samples: how far `VoiceFilter.change` looks to either side

_HERTZ = np.fft.rfftfreq(FFT, 1 / SAMPLE_RATE)
_FLOOR = 1e-3  # added to a band's power, so that all very quiet sounds fall into one class
_SHAPE_BANDS = 20  # too few to show the harmonics
# The cepstral coefficients of an envelope. They span less than the period of a voice up to 400 Hz.
_QUEFRENCIES = 40


def triangles(count: int) -> Floats:
    """(band, frequency): evenly spaced on the mel scale, and summing to one at each frequency."""
    mels = np.log1p(_HERTZ / 700)
    places = mels / mels[-1] * (count - 1)
    return (1 - np.abs(places - np.arange(count)[:, None])).clip(min=0).astype(np.float32)


def spectra(samples: Floats) -> np.ndarray:
    """(frame, frequency), with frame k centred on sample k × HOP."""
    padded = np.pad(samples, (0, FFT))
    return stft(padded, nperseg=FFT, noverlap=FFT - HOP)[2].T[: len(samples) // HOP + 1] * (FFT / 2)


def spectral_shapes(frames: np.ndarray) -> Floats:
    """(frame, feature): the coarse spectrum, which tells one class of sound from another."""
    bank = triangles(_SHAPE_BANDS)
    levels = np.log(np.abs(frames) ** 2 @ (bank.T / bank.sum(axis=1)) + _FLOOR)
    return levels - 0.7 * levels.mean(axis=1, keepdims=True)  # removes most of the loudness


def memberships(shapes: Floats, centroids: Floats) -> Floats:
    """(frame, class): soft assignments, smoothed over time so that no flutter is heard."""
    distances = (centroids**2).sum(axis=1) - 2 * shapes @ centroids.T
    shares = softmax(-distances / 4, axis=1)
    return convolve1d(shares, [0.25, 0.5, 0.25], axis=0, mode="nearest")


def formant_lowering_db(frames: np.ndarray) -> Floats:
    """(frame, frequency): the gains, in decibels, that lower the formants by a semitone."""
    return (10 * np.log10(np.abs(frames) ** 2 + _FLOOR)).astype(np.float32) @ _lowering()


@cache
def _lowering() -> Floats:
    """(frequency, frequency): maps a log spectrum to its envelope's rise over the next semitone."""
    orders = np.arange(1, _QUEFRENCIES)[:, None]
    taper = np.cos(np.pi / 2 * (orders / _QUEFRENCIES) ** 2)
    angles = 2 * np.pi * _HERTZ / SAMPLE_RATE
    here, above = np.cos(orders * angles), np.cos(orders * (angles * 2 ** (1 / 12)).clip(max=np.pi))
    ends = np.where((_HERTZ > 0) & (_HERTZ < SAMPLE_RATE / 2), 1, 0.5)
    return (4 / FFT * (here * ends).T @ (taper * (above - here))).astype(np.float32)


@dataclass(frozen=True, eq=False)
class VoiceFilter:
    scale: float  # brings the voice to the level at which the classes were found
    centroids: Floats  # (class, feature)
    curves_db: Floats  # (class, band)
    semitones: float = 0.0  # by which the formants fall
    limit_db: float | None = None  # the gains approach this, and never pass it

    def change(self, samples: Floats) -> Floats:
        """What to add to these samples, which are at `SAMPLE_RATE` and at the recording's level.

        Pieces that start at multiples of `HOP` agree with the whole, but for `CONTEXT` at each end.
        """
        frames = spectra(np.pad(samples, (0, FFT)))
        gains = 10 ** (self.gains_db(frames) / 20)
        added = istft((frames * (gains - 1)).T / (FFT / 2), nperseg=FFT, noverlap=FFT - HOP)[1]
        return added[: len(samples)].astype(np.float32)

    def gains_db(self, frames: np.ndarray) -> Floats:
        """(frame, frequency), for `spectra` at the recording's level."""
        frames = frames * self.scale
        shares = memberships(spectral_shapes(frames), self.centroids)
        gains = shares @ self.curves_db @ triangles(BANDS)
        gains += self.semitones * formant_lowering_db(frames)
        if self.limit_db is not None:
            gains = self.limit_db * np.tanh(gains / self.limit_db)
        return gains.astype(np.float32)
