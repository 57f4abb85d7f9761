"""One sound track, decoded at its own rate."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import Protocol

import av
import numpy as np
from av.container import InputContainer

from models.audio import amr
from models.audio.containers import format_of
from models.units import Floats, Seconds

# Their packets have times, and may skip a pause. So may the sound of any video.
_TIMED = ("flv", "matroska", "mov", "mpeg", "mpegts", "nut", "ogg")
_MPEG_AUDIO = ("mp1", "mp2", "mp3")
_LEAST_GAP_S = 0.2
_FULL_SCALE = {"u8": 128.0, "s16": 2.0**15, "s32": 2.0**31}


class Track(Protocol):
    codec: str  # FFmpeg's name
    rate: int  # at the start
    channels: int  # at the start
    damaged: bool  # known once all the pieces are read

    def pieces(self) -> Iterator[tuple[int, Floats]]:
        """The rate and the samples, as (time, channel). Rate and channels may change midway."""


def films_of(container: InputContainer) -> list[av.VideoStream]:
    """The video streams, without cover pictures."""
    cover = av.stream.Disposition.attached_pic
    return [stream for stream in container.streams.video if not stream.disposition & cover]


def start_of(container: InputContainer) -> Seconds:
    """The time stamp that a player shows as zero: that of the first picture or sound."""
    streams = [*container.streams.audio, *films_of(container)]
    stamps = [s.start_time * (s.time_base or 0) for s in streams if s.start_time is not None]
    return float(min(stamps, default=0))


class ContainerTrack:
    """Decodes packet by packet, with silence for what is lost, so that later times stay true."""

    def __init__(self, container: InputContainer, index: int) -> None:
        self._container, self._stream = container, container.streams.audio[index]
        self._decoder = self._stream.codec_context
        self.codec = self._decoder.codec.canonical_name
        self.rate, self.channels = self._stream.rate, self._stream.channels
        self._timed = format_of(container) in _TIMED or bool(films_of(container))
        self._tick_s = float(self._stream.time_base or 0)
        self._start_s = self._clock_s = start_of(container)
        self.damaged = False

    @property
    def read_s(self) -> Seconds:
        return self._clock_s - self._start_s

    def pieces(self) -> Iterator[tuple[int, Floats]]:
        try:
            for packet in self._packets():
                for rate, samples in itertools.chain(self._gap(packet), self._decoded(packet)):
                    if rate < 1 or samples.shape[1] < 1:
                        self.damaged = True
                        continue
                    self._clock_s += len(samples) / rate
                    yield rate, samples
        except av.FFmpegError:
            self.damaged = True

    def _packets(self) -> Iterator[av.Packet]:
        """Only the last is empty, since an empty one makes the decoder finish."""
        with suppress(IndexError):  # PyAV may raise it at the end, if a stream appeared midway
            yield from (packet for packet in self._container.demux(self._stream) if packet.size)
        yield av.Packet()

    def _gap(self, packet: av.Packet) -> Iterator[tuple[int, Floats]]:
        if not self._timed or packet.pts is None:
            return
        time_s = packet.pts * self._tick_s
        gap_s = time_s - self._clock_s
        length_s = (self._container.duration or 0) / av.time_base or self.read_s + 600
        if gap_s > _LEAST_GAP_S and time_s <= max(self._start_s, 0) + length_s:
            for second in range(int(gap_s) + 1):
                yield self._silence(min(gap_s - second, 1.0))

    def _decoded(self, packet: av.Packet) -> Iterator[tuple[int, Floats]]:
        if self.codec not in amr.CODECS:
            yield from self._frames(packet, (packet.duration or 0) * self._tick_s)
            return
        for frame in amr.frames(bytes(packet), self.codec):
            if frame is None:
                yield self._silence(amr.FRAME_S)
            else:
                yield from self._frames(av.Packet(frame), amr.FRAME_S)

    def _frames(self, packet: av.Packet, seconds: Seconds) -> list[tuple[int, Floats]]:
        try:
            frames = self._decoder.decode(packet)
        except av.FFmpegError:
            if packet.size == 1:  # WAV pads an odd length, as GSM's often is, with a byte
                return []
            self.damaged = True
            return [self._silence(min(max(seconds, 0.0), 1.0))]
        stale = self.codec in _MPEG_AUDIO  # the first frame at a new rate is marked with the old
        return [(self._decoder.rate if stale else each.rate, samples_of(each)) for each in frames]

    def _silence(self, seconds: Seconds) -> tuple[int, Floats]:
        rate = self._decoder.rate
        return rate, np.zeros((round(seconds * rate), self._decoder.channels), np.float32)


def samples_of(frame: av.AudioFrame) -> Floats:
    """A frame as (time, channel), with full scale at 1."""
    count = frame.layout.nb_channels
    # PyAV has no array for 64-bit integers. It miscounts eight planes or more, and crashes.
    if frame.format.packed.name == "s64" or (frame.format.is_planar and count >= 8):
        frame = av.AudioResampler("flt").resample(frame)[0]
    data = frame.to_ndarray()
    data = data.T if frame.format.is_planar else data.reshape(frame.samples, count)
    kind = frame.format.packed.name
    if kind not in _FULL_SCALE:
        with np.errstate(over="ignore", invalid="ignore"):  # damaged doubles
            return data.astype(np.float32, copy=False)
    scaled = data.astype(np.float32) / np.float32(_FULL_SCALE[kind])
    return scaled - np.float32(1) if kind == "u8" else scaled
