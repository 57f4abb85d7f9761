"""The speech chosen from a recording: an engine's input."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.signal.band import is_narrowband
from models.units import SAMPLE_RATE, Floats, Range, Seconds

LEAST_SPEECH_S = 1.0  # below this a recording can't be assessed
SHORT_SPEECH_S = 5.0  # below this a result carries a warning
LEVEL_DBFS = -26.0  # the RMS level of the Trident network's input, in training and in use


@dataclass(frozen=True, eq=False)
class Speech:
    samples: Floats  # (time,), the ranges joined end to end
    ranges: tuple[Range, ...] = ()  # where they lie in the recording

    @classmethod
    def cut(cls, samples: Floats, ranges: tuple[Range, ...]) -> "Speech":
        pieces = [samples[round(a * SAMPLE_RATE) : round(b * SAMPLE_RATE)] for a, b in ranges]
        return cls(np.concatenate([samples[:0], *pieces]), ranges)

    @property
    def seconds(self) -> Seconds:
        return len(self.samples) / SAMPLE_RATE

    @cached_property
    def narrowband(self) -> bool:
        return is_narrowband(self.samples)


def at_level(samples: Floats, dbfs: float) -> Floats:
    """Scale to an RMS level, so that the recorder's gain says nothing about the speaker."""
    rms = np.sqrt(np.mean(np.square(samples, dtype=np.float64)))
    return samples * np.float32(10 ** (dbfs / 20) / max(rms, 1e-9))


def below_full_scale(samples: Floats) -> Floats:
    """Scale the peak to a half, so that a codec doesn't clip what the recording didn't."""
    return (samples * (0.5 / max(np.abs(samples).max(), 1e-9))).astype(np.float32)
