"""Headers that state less sound than the file holds, as when a recorder was cut off."""

import re
from dataclasses import dataclass
from typing import Literal

from models.audio.source import View

_TRAILER = 4096  # bytes after the sound that may be anything
_MOST_CHUNKS = 64  # before the sound
_APPENDED = (b"ID3", b"id3", b"LIST", b"APE")  # tags that programs add without counting them


@dataclass(frozen=True)
class _Chunks:
    """How a format frames its chunks. Sizes are in bytes."""

    order: Literal["little", "big"]
    sound: bytes = b"data"
    name: int = 4
    length: int = 4
    alignment: int = 2
    counted: int = 0  # how much of a chunk's own header its length includes

    @property
    def header(self) -> int:
        return self.name + self.length

    def length_at(self, file: View, start: int) -> int:
        return int.from_bytes(file.at(start + self.name, self.length), self.order) - self.counted


_FORMATS = {
    **dict.fromkeys([b"RIFF", b"RF64", b"BW64"], _Chunks("little")),
    b"RIFX": _Chunks("big"),
    b"FORM": _Chunks("big", b"SSND"),
    b"riff": _Chunks("little", name=16, length=8, alignment=8, counted=24),  # W64
    b".snd": _Chunks("big"),  # AU has none, but a tag may follow its sound
}


@dataclass(frozen=True)
class Understatement:
    stated: int  # bytes of sound; 0 if the recorder left the length open
    corrections: dict[int, bytes]  # the bytes to put in the header instead, by their offset


def understatement(file: View) -> Understatement | None:
    """For a WAV, RF64, W64, AIFF or AU file whose sound goes on past its stated end."""
    magic = file.at(0, 4)
    chunks = _FORMATS.get(magic)
    if chunks is None:
        return None
    if magic == b".snd":
        start, place, width = int.from_bytes(file.at(4, 4)), 8, 4
    elif (start := _sound_start(file, chunks)) and magic in (b"RF64", b"BW64"):
        place, width = 28, 8
    else:
        place, width = start - chunks.length, chunks.length
    if not start:
        return None
    stated = max(int.from_bytes(file.at(place, width), chunks.order) - chunks.counted, 0)
    end = start + stated + -stated % chunks.alignment
    if file.size - end <= _TRAILER or _is_tag(file, end, chunks):
        return None
    corrections = {place: (file.size - start + chunks.counted).to_bytes(width, chunks.order)}
    if magic == b"FORM":  # FFmpeg looks for AIFF's chunks only within this length
        corrections[4] = (file.size - 8).to_bytes(4)
    return Understatement(stated, corrections)


def _sound_start(file: View, chunks: _Chunks) -> int:
    """The offset of the first sample, or 0 if there is no chunk of sound."""
    start = chunks.header + chunks.name
    for _ in range(_MOST_CHUNKS):
        if file.at(start, 4) == chunks.sound:
            return start + chunks.header
        length = max(chunks.length_at(file, start), 0)
        start += chunks.header + length + -length % chunks.alignment
    return 0


def _is_tag(file: View, start: int, chunks: _Chunks) -> bool:
    """Whether a chunk or a tag begins here, give or take a byte of padding."""
    for place in (start, start - 1, start + 1):
        name = file.at(place, chunks.name)
        fits = 0 <= chunks.length_at(file, place) <= file.size - place - chunks.header
        named = re.fullmatch(rb"[\w ]{4}", name) or len(set(name)) > 8  # W64's names are GUIDs
        if name.startswith(_APPENDED) or (named and fits):
            return True
    return False
