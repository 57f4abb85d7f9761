"""Signs in the waveform that a converter's output is no conversion."""

import numpy as np
from scipy.signal import correlate

from models.units import SAMPLE_RATE, Floats, Seconds

_SILENT_PEAK = 1e-3  # 60 dB below full scale
_LEAST = SAMPLE_RATE // 10
_FRAME = SAMPLE_RATE // 50
_SOUNDING = 1e-2  # a frame's power, relative to the loudest frame's
_SHORTEST, _LONGEST = 2 / 3, 3  # an output's length, relative to its source's
_PIECE, _SEARCHED = 2 * SAMPLE_RATE, 30 * SAMPLE_RATE
_SAME_SOUND = 0.9  # the correlation of two waveforms


def is_silent(samples: Floats) -> bool:
    return len(samples) < _LEAST or np.abs(samples).max() < _SILENT_PEAK


def fault_of(output: Floats, source: Floats, target: Floats | None) -> str | None:
    """What the converter did wrong, as the end of a sentence."""
    if is_silent(output):
        return "wrote silence"
    if target is not None and is_copy(output, target):
        return "returned the target's recording, not the source in the target's voice"
    if is_copy(output, source):
        return "returned its input, with the voice unchanged"
    seconds, source_s = len(output) / SAMPLE_RATE, len(source) / SAMPLE_RATE
    if not _SHORTEST * _trimmed_s(source) <= seconds <= _LONGEST * source_s + 1:
        return (
            f"wrote {seconds:.1f} s for a source of {source_s:.1f} s, so its output is cut short "
            "or isn't made from the source"
        )
    return None


def is_copy(samples: Floats, original: Floats) -> bool:
    """Whether the loudest piece of `samples` is in `original`, whatever its gain or delay."""
    start = samples[:_SEARCHED].astype(np.float64)
    length = min(_PIECE, len(start))
    at = _energies(start, length).argmax()
    piece = start[at : at + length]
    searched = np.pad(original[: 2 * _SEARCHED].astype(np.float64), length)
    energies = _energies(searched, length)
    norms = np.sqrt(np.maximum(energies, 1e-4 * energies.max()) * (piece @ piece))
    return bool((np.abs(correlate(searched, piece, "valid", "fft")) > _SAME_SOUND * norms).any())


def _energies(samples: np.ndarray, length: int) -> np.ndarray:
    """The energy of every stretch of `length` samples."""
    sums = np.concatenate([[0], np.cumsum(samples**2)])
    return sums[length:] - sums[:-length]


def _trimmed_s(samples: Floats) -> Seconds:
    """The length without the quiet at both ends, which many converters cut off."""
    power = np.square(samples[: len(samples) // _FRAME * _FRAME]).reshape(-1, _FRAME).sum(axis=1)
    sounding = np.flatnonzero(power >= _SOUNDING * power.max())
    return float(sounding[-1] + 1 - sounding[0]) * _FRAME / SAMPLE_RATE
