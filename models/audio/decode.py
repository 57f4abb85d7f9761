"""A whole recording in memory. `AudioFile` reads one of any length in blocks."""

from dataclasses import dataclass

import numpy as np

from models.audio.blocks import padded
from models.audio.reader import Reader
from models.audio.source import Source, name_of
from models.selection import RawFormat
from models.units import SAMPLE_RATE, Floats, Seconds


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


def decode(path: Source, name: str | None = None, raw: RawFormat | None = None) -> Audio:
    """Decode a file, or raise `AudioError`. Messages call it `name`, by default its own."""
    reader = Reader(path, name_of(path, name), raw)
    blocks = list(reader)
    count = max(len(block) for block in blocks)
    channels = np.concatenate([padded(block, count, block.shape[1]) for block in blocks], axis=1)
    return Audio(channels, reader.source_rate, reader.codec, tuple(reader.warnings))
