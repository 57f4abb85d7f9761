"""A recording that is read in blocks, however long it is."""

from collections.abc import Iterator, Sequence

import numpy as np

from models.audio.blocks import padded
from models.audio.reader import Reader
from models.audio.source import Source, name_of
from models.selection import MAX_CHANNELS, RawFormat
from models.units import SAMPLE_RATE, Floats, Range

_KEPT_BYTES = 256 * 1024**2  # a recording that decodes to more is decoded again on each pass
_OFFSET_FRAME = 1024


class AudioFile:
    """Reads the file through once, or raises `AudioError`. Messages call it `name`.

    A header wins over the encoding in `raw`. The attribute `raw` is None if it wasn't used.
    """

    def __init__(
        self, source: Source, name: str | None = None, raw: RawFormat | None = None
    ) -> None:
        self._source, self.name = source, name_of(source, name)
        reader = Reader(source, self.name, raw)
        self._kept: list[Floats] | None = []
        self.channel_count = 0
        sums = np.zeros(MAX_CHANNELS)
        for block in reader:
            self.channel_count = max(self.channel_count, len(block))
            sums[: len(block)] += block.sum(axis=1, dtype=np.float64)
            if self._kept is not None and 4 * reader.length * self.channel_count <= _KEPT_BYTES:
                self._kept.append(block)
            else:
                self._kept = None
        self._offsets = (sums[: self.channel_count, None] / reader.length).astype(np.float32)
        for index, block in enumerate(kept := self._kept or []):
            kept[index] = self._centred(block)
            kept[index].flags.writeable = False
        self.duration_s = reader.length / SAMPLE_RATE
        self.codec, self.source_rate, self.raw = reader.codec, reader.source_rate, reader.raw
        self.highest_rate, self.warnings = reader.highest_rate, tuple(reader.warnings)

    def blocks(self) -> Iterator[Floats]:
        """(channel, time) at `SAMPLE_RATE`, end to end, without DC offset. They are read-only."""
        yield from self._kept or map(self._centred, Reader(self._source, self.name, self.raw))

    def pieces(self, ranges: Sequence[Range]) -> Iterator[tuple[int, Floats]]:
        """Each part of a block that lies in one of the ranges, after the index of that range."""
        spans = np.round(np.reshape(ranges, (-1, 2)) * SAMPLE_RATE).astype(int)
        start = 0
        for block in self.blocks() if len(spans) else ():
            end = start + block.shape[1]
            for index in np.flatnonzero((spans[:, 0] < end) & (spans[:, 1] > start)).tolist():
                first, last = spans[index] - start
                yield index, block[:, max(first, 0) : last]
            if end >= spans.max():
                return
            start = end

    def _centred(self, block: Floats) -> Floats:
        centred = padded(block, self.channel_count, block.shape[1]) - self._offsets
        for channel in centred:
            _remove_drift(channel)
        return centred


def _remove_drift(samples: Floats) -> None:
    """Take off an offset that comes and goes, as when a line opens after a silent start."""
    frames = samples[: len(samples) // _OFFSET_FRAME * _OFFSET_FRAME].reshape(-1, _OFFSET_FRAME)
    if not len(frames):
        return
    means = frames.mean(axis=1)
    if np.quantile(np.abs(means), 0.9) > np.quantile(frames.std(axis=1), 0.9):
        samples[: frames.size] -= means.repeat(_OFFSET_FRAME)
        samples[frames.size :] -= means[-1]
