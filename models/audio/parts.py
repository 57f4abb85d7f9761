"""The recordings within a file. FFmpeg would read only the first, or take a header for sound.

Recorders chain Ogg streams when a call's rate or channels change, and scripts join files of any
format with their headers.
"""

import itertools
import math
import re
from collections.abc import Iterator
from contextlib import suppress

import av

from models.audio.containers import format_of, recognised
from models.audio.lengths import understatement
from models.audio.signatures import ID3, WAV, header_of
from models.audio.source import View
from models.audio.truncation import is_cut_short
from models.audio.variants import is_variant, plain_format

_AT_ONCE, _LONGEST_SIGNATURE = 1 << 20, 32  # bytes


class Part(View):
    """One recording as a file of its own, with its header corrected to cover all its sound."""

    def __init__(self, file: View, start: int, end: int) -> None:
        super().__init__(file)
        self._start, self.size = start, end - start
        self._corrections: dict[int, bytes] = {}
        wrong = understatement(self)
        self._corrections = (wrong.corrections if wrong else {}) | plain_format(self)
        self.outruns_header = bool(wrong and wrong.stated)

    def at(self, start: int, count: int) -> bytes:
        left = max(self.size - start, 0)
        self._file.seek(self._start + start)
        data = bytearray(self._file.read(left if count < 0 else min(count, left)))
        for place, correction in self._corrections.items():
            for index, byte in enumerate(correction, place - start):
                if 0 <= index < len(data):
                    data[index] = byte
        return bytes(data)


def parts_of(file: View) -> list[Part]:
    """The file's recordings, of which there is at least one."""
    starts = [_first_start(file)]
    if signature := _signature(file, starts[0]):
        for place in _places(file, signature, starts[0] + 1):
            if _is_complete(Part(file, starts[-1], place), signature):
                starts.append(place)
    return [Part(file, *span) for span in itertools.pairwise([*starts, file.size])]


def _first_start(file: View) -> int:
    """A tagging program may have put an MP3's tag before a WAV header."""
    head = file.at(0, 10)
    after_tag = 10 + sum(byte << 7 * power for power, byte in enumerate(head[:5:-1]))
    return after_tag if head.startswith(b"ID3") and header_of(file.at(after_tag, 12)) == WAV else 0


def _signature(file: View, start: int) -> bytes | None:
    """The pattern with which another recording in the file's format would start."""
    head = file.at(start, _LONGEST_SIGNATURE)
    if known := ID3 if head.startswith(b"\xff") else header_of(head):  # an MP3 needs no tag
        return known
    # In any other format it is the first four bytes, unless they start every frame or packet.
    magic = re.escape(head[:4])
    if (again := next(_places(file, magic, 4), None)) is None or not (
        container := recognised(file)
    ):
        return None
    with container, suppress(av.FFmpegError, IndexError):
        if any(each.size and (each.pos or 0) >= again for each in container.demux()):
            return None
    return magic if recognised(Part(file, again, file.size)) else None


def _places(file: View, signature: bytes, first: int) -> Iterator[int]:
    for start in range(first, file.size, _AT_ONCE):
        data = file.at(start, _AT_ONCE + _LONGEST_SIGNATURE)
        found = re.finditer(signature, data, re.DOTALL)
        yield from (start + each.start() for each in found if each.start() < _AT_ONCE)


def _is_complete(part: Part, signature: bytes) -> bool:
    """Whether these bytes are a recording, and not the start of one that holds another header."""
    if is_variant(part):
        return True
    if (container := recognised(part)) is None:
        return False
    with container:
        kind = format_of(container)
        if not container.streams.audio or (signature == ID3 and kind != "mp3"):
            return False  # FFmpeg skips the tags within an AAC stream
        try:
            has_sound = next(container.demux(audio=0)).size > 0
        except av.FFmpegError:
            has_sound = False
        return has_sound or not is_cut_short(part, kind, math.inf)
