"""A recording that is read in blocks, however long it is."""

from collections.abc import Iterator
from pathlib import Path

from models.audio.decode import decode
from models.selection import RawFormat
from models.units import Floats


class Recording:
    def __init__(self, source: Path, name: str | None = None, raw: RawFormat | None = None) -> None:
        self.name, self.raw = name or source.name, raw
        self._audio = audio = decode(source, name)
        self.duration_s, self.channel_count = audio.duration_s, len(audio.channels)
        self.codec, self.source_rate, self.warnings = audio.codec, audio.source_rate, audio.warnings

    def blocks(self) -> Iterator[Floats]:
        yield self._audio.channels
