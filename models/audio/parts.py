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
from av.container import InputContainer

from models.audio.containers import format_of, recognised
from models.audio.lengths import understatement
from models.audio.signatures import COMMON_HEADERS, ID3, WAV, header_of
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
    signature = _signature(file, starts[0])
    wanted = ({signature: b""} if signature else {}) | COMMON_HEADERS
    for place, found in _places(file, wanted, starts[0] + 1):
        before = Part(file, starts[-1], place)
        if (
            _is_complete(before, found)
            if found == signature
            else _format_changes(before, Part(file, place, file.size), found)
        ):
            starts.append(place)
            signature = found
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
    again = next((place for place, _ in _places(file, {magic: b""}, 4)), None)
    if again is None or not (container := recognised(file)):
        return None
    with container, suppress(av.FFmpegError, IndexError):
        if any(each.size and (each.pos or 0) >= again for each in container.demux()):
            return None
    return magic if recognised(Part(file, again, file.size)) else None


def _places(file: View, signatures: dict[bytes, bytes], first: int) -> Iterator[tuple[int, bytes]]:
    """Each match's offset and pattern, in order. `signatures` is like `COMMON_HEADERS`."""
    for start in range(first, file.size, _AT_ONCE):
        data = file.at(start, _AT_ONCE + _LONGEST_SIGNATURE)
        yield from sorted(
            (start + each.start(), signature)
            for signature, held in signatures.items()
            if held in data
            for each in re.finditer(signature, data, re.DOTALL)
            if each.start() < _AT_ONCE
        )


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
        return _has_sound(container) or not is_cut_short(part, kind, math.inf)


def _format_changes(before: Part, after: Part, signature: bytes) -> bool:
    """Whether both are recordings. A container may also hold another format's header or tag."""
    first = _kinds(before)
    if first is None or (signature == ID3 and "mp3" in first):
        return False
    second = _kinds(after)
    return second is not None and (signature != ID3 or second == {"mp3"})


def _kinds(part: Part) -> set[str] | None:
    """The names of its container and its codecs, or None if it has no sound."""
    if is_variant(part):
        return set()
    if (container := recognised(part)) is None:
        return None
    with container:
        decoders = filter(None, (stream.codec_context for stream in container.streams.audio))
        kinds = {format_of(container), *(decoder.codec.canonical_name for decoder in decoders)}
        return kinds if container.streams.audio and _has_sound(container) else None


def _has_sound(container: InputContainer) -> bool:
    try:
        return next(container.demux(audio=0)).size > 0
    except av.FFmpegError:
        return False
