"""One sound track of a container, decoded by FFmpeg at its own rate."""

import itertools
from collections.abc import Iterator

import av
import numpy as np

from models.audio import amr
from models.audio.source import View
from models.units import Floats, Seconds

# Only these are allowed, because FFmpeg's playlists and scripts can open other files and URLs.
_CONTAINERS = "aac,ac3,aiff,amr,asf,au,avi,caf,flac,matroska,mov,mp3,nistsphere,ogg,w64,wav,wv"
_FRAME_STREAMS = ("aac", "ac3", "mp3")
_TIMED = ("matroska", "mov", "ogg")  # their packets have times, and may skip a pause
_PLAIN_WAV = b"WAVEfmt \x10\0\0\0\x01\0"
_LEAST_GAP_S = 0.2
_LARGEST_FRAME = 4096  # bytes
_FULL_SCALE = {"u8": 128.0, "s16": 2.0**15, "s32": 2.0**31, "s64": 2.0**63}


def open_container(file: View) -> av.container.InputContainer:
    options = {"format_whitelist": _CONTAINERS}
    # Large packets decode five times as fast. Only PCM gets them, because in a compressed WAV file
    # one damaged packet would then lose more sound.
    if file.at(8, len(_PLAIN_WAV)) == _PLAIN_WAV:
        options |= {"max_size": "16384", "max_probe_packets": "1"}
    return av.open(View(file), "r", options=options, metadata_errors="replace")


def format_of(container: av.container.InputContainer) -> str:
    return container.format.name.partition(",")[0]


def is_frame_stream(container: av.container.InputContainer) -> bool:
    """Whether the format has no header, but only a few marked bits at the start of each frame."""
    return format_of(container) in _FRAME_STREAMS


def is_misdetected(container: av.container.InputContainer) -> bool:
    """Whether FFmpeg took other bytes for a frame stream. In a real one, most frames decode."""
    stream = container.streams.audio[0]
    if stream.codec_context is None or stream.codec_context.codec.canonical_name == "mp1":
        return True
    read = sound = 0
    previous = None
    try:
        for packet in itertools.islice(container.demux(stream), 300):
            read += packet.size
            try:
                shapes = [(f.rate, f.samples, f.layout.nb_channels) for f in packet.decode()]
            except av.FFmpegError:
                continue
            if shapes and previous in (None, shapes[-1]) and packet.size <= _LARGEST_FRAME:
                sound += packet.size
            previous = shapes[-1] if shapes else None
    except (av.FFmpegError, IndexError):
        pass
    return sound <= 0.6 * read


def estimated_duration(container: av.container.InputContainer, size: int) -> Seconds:
    """The duration as extrapolated from the first packets, for when the header is in doubt."""
    stream = container.streams.audio[0]
    ticks = read = count = 0
    try:
        for packet in itertools.islice(container.demux(stream), 5000):
            ticks, read, count = ticks + (packet.duration or 0), read + packet.size, count + 1
    except (av.FFmpegError, IndexError):
        pass
    seconds = float(ticks * (stream.time_base or 0))
    return seconds if count < 5000 else seconds * size / max(read, 1)


class Track:
    """Decodes packet by packet, with silence for what is lost, so that later times stay true."""

    def __init__(self, container: av.container.InputContainer, index: int, start_s: Seconds):
        """`start_s` is the time stamp at which the recording begins."""
        self._container, self._stream = container, container.streams.audio[index]
        self._decoder = self._stream.codec_context
        self._codec = self._decoder.codec.canonical_name
        self._timed = format_of(container) in _TIMED
        self._tick_s = float(self._stream.time_base or 0)
        self._clock_s = start_s
        self.damaged = False

    def pieces(self) -> Iterator[tuple[int, Floats]]:
        """The rate and the samples, as (time, channel). Rate and channels may change midway."""
        try:
            for packet in self._container.demux(self._stream):
                for rate, samples in itertools.chain(self._gap(packet), self._decoded(packet)):
                    if rate < 1000 or samples.shape[1] < 1:
                        self.damaged = True
                        continue
                    self._clock_s += len(samples) / rate
                    yield rate, samples
        except (av.FFmpegError, IndexError):  # PyAV raises IndexError if a stream appears midway
            self.damaged = True

    def _gap(self, packet: av.Packet) -> Iterator[tuple[int, Floats]]:
        if not self._timed or packet.pts is None:
            return
        time_s = packet.pts * self._tick_s
        gap_s = time_s - self._clock_s
        end_s = (self._container.duration or 0) / av.time_base or self._clock_s + 600
        if gap_s > _LEAST_GAP_S and time_s <= end_s:
            for second in range(int(gap_s) + 1):
                yield self._silence(min(gap_s - second, 1.0))

    def _decoded(self, packet: av.Packet) -> Iterator[tuple[int, Floats]]:
        if self._codec not in amr.CODECS:
            yield from self._frames(packet, (packet.duration or 0) * self._tick_s)
            return
        for frame in amr.frames(bytes(packet), self._codec):
            if frame is None:
                yield self._silence(amr.FRAME_S)
            else:
                yield from self._frames(av.Packet(frame), amr.FRAME_S)

    def _frames(self, packet: av.Packet, seconds: Seconds) -> list[tuple[int, Floats]]:
        try:
            return [(frame.rate, _samples(frame)) for frame in self._decoder.decode(packet)]
        except av.FFmpegError:
            if packet.size == 1:  # WAV pads an odd length, as GSM's often is, with a byte
                return []
            self.damaged = True
            return [self._silence(min(max(seconds, 0.0), 1.0))]

    def _silence(self, seconds: Seconds) -> tuple[int, Floats]:
        rate = self._decoder.rate
        return rate, np.zeros((round(seconds * rate), self._decoder.channels), np.float32)


def _samples(frame: av.AudioFrame) -> Floats:
    """A frame as (time, channel), with full scale at 1."""
    count = frame.layout.nb_channels
    if frame.format.is_planar and count >= 8:  # PyAV miscounts the planes of these, and crashes
        frame = av.AudioResampler("flt").resample(frame)[0]
    data = frame.to_ndarray()
    data = data.T if frame.format.is_planar else data.reshape(frame.samples, count)
    kind = frame.format.packed.name
    if kind not in _FULL_SCALE:
        with np.errstate(over="ignore", invalid="ignore"):  # damaged doubles
            return data.astype(np.float32, copy=False)
    scaled = data.astype(np.float32) / np.float32(_FULL_SCALE[kind])
    return scaled - np.float32(1) if kind == "u8" else scaled
