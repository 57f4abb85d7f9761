"""A whole recording in memory. `AudioFile` reads one of any length in blocks."""

from dataclasses import dataclass

import numpy as np

from models.audio import source
from models.audio.blocks import padded
from models.audio.reader import Reader
from models.selection import MAX_CHANNELS, RawFormat
from models.units import SAMPLE_RATE, Floats, Seconds

__all__ = ["MAX_BYTES", "MAX_CHANNELS", "MAX_DURATION_S", "Audio", "decode"]

MAX_BYTES, MAX_DURATION_S = source.MAX_BYTES, source.MAX_DURATION_S


@dataclass(frozen=True, eq=False)
class Audio:
    """A whole recording at `SAMPLE_RATE`."""

    channels: Floats  # (channel, time)
    source_rate: int
    codec: str
    warnings: tuple[str, ...] = ()

    @property
    def duration_s(self) -> Seconds:
        return self.channels.shape[1] / SAMPLE_RATE


def decode(path: source.Source, name: str | None = None, raw: RawFormat | None = None) -> Audio:
    """Decode a file, or raise `AudioError`. Messages call it `name`, by default its own."""
    reader = Reader(path, source.name_of(path, name), raw)
    blocks = list(reader)
    count = max(len(block) for block in blocks)
    channels = np.concatenate([padded(block, count, block.shape[1]) for block in blocks], axis=1)
    return Audio(channels, reader.source_rate, reader.codec, tuple(reader.warnings))
