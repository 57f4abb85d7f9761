"""Letting FFmpeg recognise a file, without taking its guesses or letting it open anything else."""

import io
import itertools

import av
from av.container import InputContainer

from models.audio.source import View
from models.units import Seconds

# Playlists, scripts and references need a protocol to reach another file or a URL, and get none.
_NOTHING_ELSE = {"protocol_whitelist": "none"}
_LOOK_FURTHER = {"probesize": str(256 * 1024**2), "analyzeduration": str(3600 * av.time_base)}
_PLAIN_WAV = b"WAVEfmt \x10\0\0\0\x01\0"
# These have no header, but only a few marked bits at the start of each frame.
_FRAME_STREAMS = ("aac", "ac3", "dts", "eac3", "loas", "mp3")
# Nor have these, and any bytes decode in them. FFmpeg takes silence in A-law for GSM, and a steady
# offset for karaoke graphics.
_UNPROVABLE = ("amrnb", "amrwb", "cdg", "gsm")
_LEAST_PROBE, _MOST_PROBE = 2048, 2 * 1024**2  # bytes
_LARGEST_FRAME = 4096  # bytes


def open_container(
    file: View, demuxer: str | None = None, options: dict[str, str] | None = None
) -> InputContainer:
    """Raises `av.FFmpegError`."""
    options = (options or {}) | _NOTHING_ELSE
    # Large packets decode five times as fast. Only PCM gets them, because in a compressed WAV file
    # one damaged packet would then lose more sound.
    if file.at(8, len(_PLAIN_WAV)) == _PLAIN_WAV:
        options |= {"max_size": "16384", "max_probe_packets": "1"}
    container = av.open(View(file), "r", demuxer, options, metadata_errors="replace")
    heard = [each.codec_context is None or each.rate for each in container.streams.audio]
    if container.streams.video and not (heard and all(heard)):
        container.close()  # FFmpeg has seen only the first seconds, and the sound may start later
        return av.open(View(file), "r", demuxer, options | _LOOK_FURTHER, metadata_errors="replace")
    return container


def recognised(file: View) -> InputContainer | None:
    """The file's container, not yet read from, or None if FFmpeg finds none that holds up."""
    try:
        container = open_container(file)
        if format_of(container) in _FRAME_STREAMS:
            with container:
                return open_container(file) if _mostly_decodes(container) else None
    except av.FFmpegError:
        return None
    if format_of(container) in _UNPROVABLE or _is_a_guess(file):
        container.close()
        return None
    return container


def format_of(container: InputContainer) -> str:
    return container.format.name.partition(",")[0]


def estimated_duration(container: InputContainer, size: int) -> Seconds:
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


def _is_a_guess(file: View) -> bool:
    """Whether FFmpeg only settled for a format, as for a game's sound given two fitting bytes.

    PyAV doesn't pass on FFmpeg's score. But FFmpeg stops probing as soon as it is confident, and
    settles for less only when it has read all that it may.
    """
    limit = min(4 * max(file.size, _LEAST_PROBE), _MOST_PROBE)
    probed = io.BytesIO(file.at(0, limit).ljust(limit, b"\0"))
    only_probe = {"formatprobesize": str(limit), "format_whitelist": "none"}
    try:
        av.open(probed, "r", None, only_probe, buffer_size=_LEAST_PROBE)
    except av.FFmpegError:
        return probed.tell() >= limit
    return False


def _mostly_decodes(container: InputContainer) -> bool:
    """In a real frame stream most frames decode, unlike in other bytes that look like one."""
    stream = next(iter(container.streams.audio), None)
    if not stream or not stream.codec_context or stream.codec_context.codec.canonical_name == "mp1":
        return False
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
    return sound > 0.6 * read
