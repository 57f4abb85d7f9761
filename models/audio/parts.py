"""The recordings within a file. FFmpeg would read only the first, and only as far as it states.

Recorders chain Ogg streams when a call's rate or channels change, and scripts join WAV files with
their headers.
"""

import itertools
import re
from collections.abc import Iterator

from models.audio.lengths import understatement
from models.audio.source import View

_WAV = re.compile(rb"RIFF....WAVE", re.DOTALL)
_OGG_HEADER, _OGG_FIRST_PAGE = 27, 2  # bytes before a page's table of segments, and its flag


class Part(View):
    """One recording as a file of its own, with its header corrected to cover all its sound."""

    def __init__(self, file: View, start: int, end: int) -> None:
        super().__init__(file)
        self._start, self.size = start, end - start
        self._corrections: dict[int, bytes] = {}
        wrong = understatement(self)
        self._corrections = wrong.corrections if wrong else {}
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
    starts = [*_wav_starts(file)] or [0, *_later_ogg_starts(file)]
    return [Part(file, *span) for span in itertools.pairwise([*starts, file.size])]


def _wav_starts(file: View) -> Iterator[int]:
    head, places = file.at(0, 10), [0]
    if head.startswith(b"ID3"):  # a tagging program may have put an MP3 tag before the WAV header
        places = [10 + sum(byte << 7 * power for power, byte in enumerate(head[:5:-1]))]
    while found := [place for place in places if _WAV.match(file.at(place, 12))]:
        yield found[0]
        end = found[0] + 8 + int.from_bytes(file.at(found[0] + 4, 4), "little")
        places = [end, end + 1]


def _later_ogg_starts(file: View) -> Iterator[int]:
    place, in_first_pages = 0, True
    while (page := file.at(place, _OGG_HEADER + 255))[:4] == b"OggS" and len(page) >= _OGG_HEADER:
        first = bool(page[5] & _OGG_FIRST_PAGE)
        if first and not in_first_pages:
            yield place
        segments = page[_OGG_HEADER : _OGG_HEADER + page[_OGG_HEADER - 1]]
        place, in_first_pages = place + _OGG_HEADER + len(segments) + sum(segments), first
