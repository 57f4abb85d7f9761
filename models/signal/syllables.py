"""The speaking rate, from the loudness peaks of voiced speech.

The method follows de Jong and Wempe (2009), "Praat script to detect syllable nuclei and measure
speech rate automatically". It misses syllables that run together, and so reads fast speech low.
"""

import numpy as np
from scipy.signal import find_peaks

from models.signal.pitch import STEP_S, centred_frames
from models.units import SAMPLE_RATE, Floats

_WINDOW = np.hanning(768).astype(np.float32)
_VOWELS_HZ = 300, 3400  # which a telephone passes too, and where nasals are weak
_DEPTH_DB = 25  # below the loudest speech; anything quieter is silence
_DIP_DB = 2  # between two syllables
_SHORTEST_S = 0.08  # of a syllable
_PAUSE_S = 0.3  # a shorter silence is part of the speech


def speaking_rate(samples: Floats, pitch: Floats) -> float | None:
    """Syllables a second, without the pauses. None if there are fewer than five."""
    hertz = np.fft.rfftfreq(len(_WINDOW), 1 / SAMPLE_RATE)
    spectra = np.fft.rfft(centred_frames(samples, len(_WINDOW)) * _WINDOW)
    power = (np.abs(spectra[:, (hertz > _VOWELS_HZ[0]) & (hertz < _VOWELS_HZ[1])]) ** 2).sum(axis=1)
    level = 10 * np.log10(power + 1e-12)
    floor = np.quantile(level, 0.99) - _DEPTH_DB
    peaks, _ = find_peaks(level, floor, distance=round(_SHORTEST_S / STEP_S), prominence=_DIP_DB)
    syllables = np.count_nonzero(pitch[peaks])
    gaps_s = np.diff(np.flatnonzero(level > floor)) * STEP_S
    return float(syllables / gaps_s[gaps_s < _PAUSE_S].sum()) if syllables >= 5 else None
