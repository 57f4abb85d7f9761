"""One pass over a file. The format is recognised by content, never by the file's name."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack

import av

from models.audio.blocks import side_by_side, to_blocks
from models.audio.parts import Part, parts_of
from models.audio.raw import RawReader, bits_per_byte, is_gsm
from models.audio.signatures import diagnosis
from models.audio.source import MAX_DURATION_S, Source, View, check_duration, opened
from models.audio.tracks import (
    Track,
    estimated_duration,
    format_of,
    is_frame_stream,
    is_misdetected,
    open_container,
)
from models.audio.truncation import is_cut_short
from models.errors import AudioError, UnknownFormatError
from models.selection import ENCODINGS, MAX_CHANNELS, RawFormat
from models.units import SAMPLE_RATE, Floats, Seconds

_CLEARLY_FEWER_BITS = 0.3  # per byte: another raw encoding fits this much better, so warn


class Reader:
    """Iterate for blocks of (channel, time) at `rate`. Its attributes are complete at the end."""

    def __init__(
        self, source: Source, name: str, raw: RawFormat | None, rate: int = SAMPLE_RATE
    ) -> None:
        self._source, self._name, self.raw, self._rate = source, name, raw, rate
        self.highest_rate = 0  # of any track or part
        self.codec, self.source_rate, self.length = "", 0, 0
        self.warnings: list[str] = []
        self._cut_short = False

    def __iter__(self) -> Iterator[Floats]:
        with opened(self._source, self._name) as file, ExitStack() as stack:
            parts = parts_of(file)
            if container := _container_of(parts[0]):
                blocks = self._from_container(stack.enter_context(container), *parts)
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
        def note_rate(piece: tuple[int, Floats]) -> tuple[int, Floats]:
            self.highest_rate = max(self.highest_rate, piece[0])
            return piece

        return to_blocks(map(note_rate, pieces), self._rate)

    def _check_channels(self, count: int) -> None:
        if count > MAX_CHANNELS:
            raise AudioError(
                f"{self._name} has more than the limit of {MAX_CHANNELS} channels. "
                "Save those that matter as a file of their own."
            )

    def _from_raw(self, file: View) -> Iterator[Floats]:
        if cause := diagnosis(file.at(0, 4096)):
            raise AudioError(f"{self._name} {cause}")
        raw = self.raw
        if is_gsm(file) and not (raw and raw.encoding == "gsm"):
            raw, self.raw = RawFormat("gsm"), None
        if raw is None:
            raise UnknownFormatError(
                f"{self._name} is not audio with a header that Trident knows. If it is headerless "
                "audio from a telephone system, give its raw format and rate."
            )
        reader = RawReader(file, self._name, raw)
        self.codec, self.source_rate, self._cut_short = reader.codec, raw.rate, reader.cut_short
        if raw.encoding != "gsm" and (costs := bits_per_byte(file)):
            best = min(costs, key=costs.__getitem__)
            if costs[best] < costs[raw.encoding] - _CLEARLY_FEWER_BITS:
                self.warnings.append(
                    f"The file was read as {ENCODINGS[raw.encoding]}, but looks more like "
                    f"{ENCODINGS[best]} ({best}). Listen to it before relying on the result."
                )
        yield from self._blocks((raw.rate, piece) for piece in reader.pieces())

    def _from_container(
        self, container: av.container.InputContainer, file: Part, *later: Part
    ) -> Iterator[Floats]:
        self.raw = None
        with ExitStack() as stack:

            def reopened() -> av.container.InputContainer:
                try:
                    return stack.enter_context(open_container(file))
                except av.FFmpegError:
                    raise AudioError(f"{self._name} has a damaged header.") from None

            streams = self._usable_streams(container)
            if (container.duration or 0) / av.time_base > MAX_DURATION_S:
                # The header may be damaged, so refuse only if the first packets roughly agree.
                check_duration(2 * estimated_duration(reopened(), file.size), self._name)
            first = next(iter(streams.values()))
            self.codec, self.source_rate = first.codec_context.codec.canonical_name, first.rate
            stated_s = float((first.duration or 0) * (first.time_base or 0))
            start_s = min(map(_start_s, streams.values()))
            if not stated_s and not container.streams.video:
                stated_s = (container.duration or 0) / av.time_base - start_s
            # Each track has a container of its own, so none is buffered while another catches up.
            own = [container, *(reopened() for _ in range(len(streams) - 1))]
            tracks = [Track(*each, start_s) for each in zip(own, streams, strict=True)]
            main = itertools.chain(tracks[0].pieces(), self._appended(later))
            blocks = [self._blocks(main), *(self._blocks(track.pieces()) for track in tracks[1:])]
            counts = [stream.channels for stream in streams.values()]
            yield from blocks[0] if len(blocks) == 1 else side_by_side(blocks, counts)
            missing_s = stated_s - self.length / self._rate
            self._cut_short |= any(track.damaged for track in tracks) or is_cut_short(
                file, format_of(container), missing_s
            )
        if later:
            self.warnings.append(
                f"The file is {len(later) + 1:,} recordings joined end to end, and was read as one."
            )
        if any(part.outruns_header for part in (file, *later)):
            self.warnings.append("The file is longer than its header says; all of it was used.")

    def _appended(self, parts: Sequence[Part]) -> Iterator[tuple[int, Floats]]:
        for part in parts:
            try:
                container = open_container(part)
            except av.FFmpegError:
                self._cut_short = True
                continue
            with container:
                stream = next(iter(container.streams.audio), None)
                if stream is None or stream.codec_context is None:
                    self._cut_short = True
                    continue
                self._check_channels(stream.channels)
                track = Track(container, 0, _start_s(stream))
                yield from track.pieces()
                kind = format_of(container)
                self._cut_short |= track.damaged or is_cut_short(part, kind, 0)

    def _usable_streams(self, container: av.container.InputContainer) -> dict[int, av.AudioStream]:
        every = container.streams.audio
        if not every:
            raise AudioError(f"{self._name} has no sound track.")
        usable = {i: s for i, s in enumerate(every) if s.codec_context is not None}
        if not usable:
            raise AudioError(
                f"{self._name} uses a codec that Trident can't decode. Ask for it as a WAV file."
            )
        self._check_channels(sum(max(stream.channels, 1) for stream in usable.values()))
        if len(usable) > 1:
            self.warnings.append(
                f"The file has {len(usable)} sound tracks; their channels are numbered in order."
            )
        if len(usable) < len(every):
            self.warnings.append("A sound track in a codec that Trident can't decode was left out.")
        return usable


def _start_s(stream: av.AudioStream) -> Seconds:
    return float((stream.start_time or 0) * (stream.time_base or 0))


def _container_of(file: View) -> av.container.InputContainer | None:
    """The file's container, not yet read from, or None if FFmpeg finds no header."""
    try:
        container = open_container(file)
        if not (container.streams.audio and is_frame_stream(container)):
            return container
        with container:
            return None if is_misdetected(container) else open_container(file)
    except av.FFmpegError:
        return None
