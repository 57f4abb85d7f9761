"""One pass over a file. The format is recognised by content, never by the file's name."""

import itertools
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack

from models.audio.blocks import side_by_side, to_blocks
from models.audio.contents import Contents, contents_of
from models.audio.parts import Part, parts_of
from models.audio.raw import RawTrack, better_encoding, is_gsm
from models.audio.signatures import not_a_recording, why_unreadable
from models.audio.source import Source, View, check_duration, opened
from models.errors import AudioError, UnknownFormatError
from models.selection import ENCODINGS, FROM_HEADER, MAX_CHANNELS, RawFormat
from models.units import SAMPLE_RATE, Floats

_HEAD = 4096  # bytes
_LEAST_RATE = 1000  # a lower one is a sign of damage


class Reader:
    """Iterate for blocks of (channel, time) at `rate`. Its attributes are complete at the end."""

    def __init__(
        self, source: Source, name: str, raw: RawFormat | None, rate: int = SAMPLE_RATE
    ) -> None:
        self._source, self._name, self._given, self._rate = source, name, raw, rate
        self._true_rate = raw.rate if raw and raw.encoding == FROM_HEADER else None
        self.raw: RawFormat | None = None  # the given one, if it made a difference
        self.highest_rate = 0  # of any track or part
        self.codec, self.source_rate, self.length = "", 0, 0
        self.warnings: list[str] = []
        self._cut_short = False

    def __iter__(self) -> Generator[Floats, None, None]:
        with opened(self._source, self._name) as file, ExitStack() as stack:
            if kind := not_a_recording(file.at(0, _HEAD)):
                raise AudioError(f"{self._name} {kind}")
            parts = parts_of(file)
            if contents := contents_of(parts[0], self._name, stack):
                blocks = self._from_header(contents, parts)
            else:
                blocks = self._from_raw(file)
            for block in blocks:
                self.length += block.shape[1]
                check_duration(self.length / self._rate, self._name)
                self._check_channels(len(block))
                yield block
        if self.length == 0:
            raise AudioError(f"{self._name} holds no audio; it was probably cut short.")
        if self._cut_short:
            self.warnings.insert(
                0,
                f"The file is cut short or damaged; the {self.length / self._rate:.1f} s "
                "that could be read were used.",
            )

    def _blocks(self, pieces: Iterable[tuple[int, Floats]]) -> Iterator[Floats]:
        return to_blocks(self._at_true_rate(pieces), self._rate)

    def _at_true_rate(self, pieces: Iterable[tuple[int, Floats]]) -> Iterator[tuple[int, Floats]]:
        for stated, samples in pieces:
            rate = self._true_rate or stated
            if rate != stated and self.raw is None:
                self.raw = self._given
                self.warnings.append(
                    f"The file was read at {rate} Hz, as the analyst stated, "
                    f"and not at its own {stated} Hz."
                )
            if rate < _LEAST_RATE:
                self._cut_short = True
                continue
            self.highest_rate = max(self.highest_rate, rate)
            yield rate, samples

    def _check_channels(self, count: int) -> None:
        if count > MAX_CHANNELS:
            raise AudioError(
                f"{self._name} has more than the limit of {MAX_CHANNELS} channels. "
                "Save those that matter as a file of their own."
            )

    def _from_raw(self, file: View) -> Iterator[Floats]:
        if cause := why_unreadable(file.at(0, _HEAD)):
            raise AudioError(f"{self._name} {cause}")
        raw = None if self._true_rate else self._given
        if is_gsm(file) and not (raw and raw.encoding == "gsm"):
            raw = RawFormat("gsm")
        elif raw is None:
            raise UnknownFormatError(
                f"{self._name} is not audio with a header that Trident knows. If it is headerless "
                "audio from a telephone system, give its raw format and rate."
            )
        else:
            self.raw = raw
        track = RawTrack(file, self._name, raw)
        self.codec, self.source_rate = track.codec, self._true_rate or track.rate
        if better := better_encoding(file, raw.encoding):
            self.warnings.append(
                f"The file was read as {ENCODINGS[raw.encoding]}, but looks more like "
                f"{ENCODINGS[better]} ({better}). Listen to it before relying on the result."
            )
        yield from self._blocks(track.pieces())
        self._cut_short |= track.damaged

    def _from_header(self, contents: Contents, parts: Sequence[Part]) -> Iterator[Floats]:
        first, *others = contents.tracks
        self.codec, self.source_rate = first.codec, self._true_rate or first.rate
        counts = [track.channels for track in contents.tracks]
        self._check_channels(sum(max(count, 1) for count in counts))
        if others:
            self.warnings.append(
                f"The file has {len(counts)} sound tracks; their channels are numbered in order."
            )
        if contents.undecodable:
            self.warnings.append("A sound track in a codec that Trident can't decode was left out.")
        main = self._blocks(itertools.chain(first.pieces(), self._appended(parts[1:])))
        blocks = [main, *(self._blocks(track.pieces()) for track in others)]
        yield from side_by_side(blocks, counts) if others else main
        self._cut_short |= contents.is_damaged()
        if len(parts) > 1:
            self.warnings.append(
                f"The file is {len(parts):,} recordings joined end to end, and was read as one."
            )
        if any(part.outruns_header for part in parts):
            self.warnings.append("The file is longer than its header says; all of it was used.")

    def _appended(self, parts: Sequence[Part]) -> Iterator[tuple[int, Floats]]:
        for number, part in enumerate(parts, 2):
            with ExitStack() as stack:
                try:
                    contents = contents_of(part, self._name, stack)
                except AudioError:
                    contents = None
                if contents is None:
                    self._cut_short = True
                    continue
                first, *others = contents.tracks
                self._check_channels(first.channels)
                yield from first.pieces()
                self._cut_short |= contents.is_damaged()
                if others or contents.undecodable:
                    self.warnings.append(
                        f"Of joined recording {number}, only the first sound track was read."
                    )
