"""Headerless audio, as telephone systems store it: reading it, and telling its likely format."""

import io
import math
from collections.abc import Iterator
from typing import NamedTuple

import av
import numpy as np
import soundfile
import soxr

from models.audio.blocks import to_blocks
from models.audio.containers import open_container
from models.audio.source import Source, View, check_duration, name_of, opened
from models.audio.tracks import ContainerTrack
from models.errors import AudioError
from models.selection import ENCODINGS, SAMPLE_ENCODINGS, RawFormat
from models.units import SAMPLE_RATE, Floats, Seconds


class _Coding(NamedTuple):
    codec: str  # FFmpeg's name
    bits: float  # for each sample
    subtype: str = ""  # libsndfile's name, if that decodes it
    demuxer: str = ""  # or else FFmpeg's,
    header: bytes = b""  # which may need this in front,
    options: dict[str, str] | None = None  # or these


def _g726(demuxer: str, bits: int) -> _Coding:
    return _Coding(f"adpcm_{demuxer}", bits, demuxer=demuxer, options={"code_size": str(bits)})


_CODINGS = {
    "mulaw": _Coding("pcm_mulaw", 8, "ULAW"),
    "alaw": _Coding("pcm_alaw", 8, "ALAW"),
    "s16le": _Coding("pcm_s16le", 16, "PCM_16"),
    "s16be": _Coding("pcm_s16be", 16, "PCM_16"),
    "u8": _Coding("pcm_u8", 8, "PCM_U8"),
    "s8": _Coding("pcm_s8", 8, "PCM_S8"),
    "gsm": _Coding("gsm", 1.65, "GSM610"),
    "vox": _Coding("adpcm_ima_oki", 4, "VOX_ADPCM"),
    "g722": _Coding("adpcm_g722", 4, demuxer="g722"),
    "g723_1": _Coding("g723_1", 0.8, demuxer="g723_1"),
    **{kind: _g726(kind, 4) for kind in ("g726", "g726le")},
    **{f"{kind}-{8 * n}": _g726(kind, n) for kind in ("g726", "g726le") for n in (2, 3, 5)},
    "g728": _Coding("g728", 2, demuxer="g728"),
    "g729": _Coding("g729", 1, demuxer="g729"),
    "g729d": _Coding("g729", 0.8, demuxer="g729", options={"bit_rate": "6400"}),
    "ilbc-20": _Coding("ilbc", 1.9, demuxer="ilbc", header=b"#!iLBC20\n"),
    "ilbc-30": _Coding("ilbc", 5 / 3, demuxer="ilbc", header=b"#!iLBC30\n"),
    "amr-nb": _Coding("amr_nb", 1.6, demuxer="amrnb"),  # at its highest bit rate
    "amr-wb": _Coding("amr_wb", 1.525, demuxer="amrwb"),
}
_PIECE = 1 << 16  # samples
_SILENT, _MOST_SKIPPED = 0.01, 100  # a preview skips up to so many pieces of this peak-to-peak
_GSM_FRAME, _GSM_MARK = 33, 0xD  # bytes, and the four bits that start each frame
_FRAME_BYTES, _FRAMES, _ORDER = 512, 200, 8
_RANDOM_BITS = 7.7  # per byte: data that is this hard to predict isn't sound
_CODED_BITS = 6.5  # per byte: what a codec writes is no more predictable than this
_CLEARLY_FEWER_BITS = 0.3  # per byte: another encoding fits this much better


class RawTrack:
    def __init__(self, file: View, name: str, raw: RawFormat) -> None:
        self._file, self._raw, self._coding = file, raw, _CODINGS[raw.encoding]
        self.codec, self.rate, self.channels = self._coding.codec, raw.rate, raw.channels
        self.damaged = False
        words = ENCODINGS[raw.encoding]
        self._misfit = AudioError(f"{name} is not headerless {words}. Try another raw format.")
        if raw.encoding == "gsm" and not is_gsm(file, 0.5):
            raise self._misfit
        check_duration(8 * file.size / self._coding.bits / raw.channels / raw.rate, name)

    def pieces(self) -> Iterator[tuple[int, Floats]]:
        pieces = self._by_libsndfile() if self._coding.subtype else self._by_ffmpeg()
        return ((self.rate, piece) for piece in pieces)

    def _by_libsndfile(self) -> Iterator[Floats]:
        bits, size = self._coding.bits * self.channels, self._file.size
        frame = _GSM_FRAME if self._raw.encoding == "gsm" else math.ceil(bits / 8)
        self.damaged = size % frame > 0
        count = round(8 * (size - size % frame) / bits)
        with _sound(View(self._file), self._raw) as sound:
            for start in range(0, count, _PIECE):
                yield sound.read(min(_PIECE, count - start), "float32", always_2d=True)

    def _by_ffmpeg(self) -> Iterator[Floats]:
        file, coding = self._file, self._coding
        if coding.header:
            file = View(io.BytesIO(coding.header + file.at(0, -1)))
        try:
            container = open_container(file, coding.demuxer, coding.options)
        except av.FFmpegError:
            raise self._misfit from None
        with container:
            track = ContainerTrack(container, 0)
            yield from (piece for _, piece in track.pieces())
            self.damaged = track.damaged


def _sound(file: View | io.BytesIO, raw: RawFormat) -> soundfile.SoundFile:
    endian = {"s16le": "LITTLE", "s16be": "BIG"}.get(raw.encoding)
    subtype = _CODINGS[raw.encoding].subtype
    return soundfile.SoundFile(file, "r", raw.rate, raw.channels, subtype, endian, "RAW")


def is_gsm(file: View, share: float = 0.95) -> bool:
    """Whether the frames are marked as GSM's are, and the bytes between them are not."""
    data = np.frombuffer(file.at(0, 200 * _GSM_FRAME), np.uint8)
    marked = data >> 4 == _GSM_MARK
    enough = len(data) >= 10 * _GSM_FRAME
    return bool(enough and marked[::_GSM_FRAME].mean() >= share and marked.mean() < 0.3)


def preview(
    source: Source, raw: RawFormat, seconds: Seconds = 10, name: str | None = None
) -> Floats:
    """The first channel as (time,) at `SAMPLE_RATE`. A long silence at the start is skipped."""
    name, wanted = name_of(source, name), round(seconds * raw.rate)
    samples = np.zeros(0, np.float32)
    with opened(source, name) as file:
        blocks = to_blocks(RawTrack(file, name, raw).pieces(), raw.rate)
        pieces = (b[0, at : at + _PIECE] for b in blocks for at in range(0, b.shape[1], _PIECE))
        for index, piece in enumerate(pieces):
            may_skip = index < _MOST_SKIPPED
            if may_skip and len(samples) and np.ptp(samples) < _SILENT and len(piece) == _PIECE:
                samples = samples[:0]
            samples = np.concatenate([samples, piece])
            if len(samples) >= wanted and (not may_skip or np.ptp(samples) >= _SILENT):
                break
    return soxr.resample(samples[:wanted], raw.rate, SAMPLE_RATE)


def likely_formats(source: Source, name: str | None = None) -> tuple[RawFormat, ...]:
    """The encodings in which the bytes look like sound, best first. The rate can't be told."""
    with opened(source, name_of(source, name)) as file:
        if is_gsm(file):
            return (RawFormat("gsm"),)
        costs = bits_per_byte(file)
    return tuple(
        RawFormat(e) for e in sorted(costs, key=costs.__getitem__) if costs[e] < _RANDOM_BITS
    )


def better_encoding(file: View, encoding: str) -> str | None:
    """An encoding of plain samples that fits the bytes clearly better than this one."""
    costs = {} if encoding == "gsm" else bits_per_byte(file)
    best = min(costs, key=costs.__getitem__, default=None)
    limit = costs.get(encoding, _CODED_BITS) - _CLEARLY_FEWER_BITS
    return best if best and costs[best] < limit else None


def bits_per_byte(file: View) -> dict[str, float]:
    """What a linear predictor would need to store the file, read in each sample encoding.

    Sound is predictable only in its true encoding. A nearly constant file gives no entries.
    """
    count = file.size // _FRAME_BYTES
    places = range(0, count, max(1, count // _FRAMES))
    frames = [file.at(place * _FRAME_BYTES, _FRAME_BYTES) for place in places]
    data = b"".join(frame for frame in frames if len(set(frame)) > 16)
    return {e: _bits(data, e) for e in SAMPLE_ENCODINGS} if data else {}


def _bits(data: bytes, encoding: str) -> float:
    def read(content: bytes) -> np.ndarray:
        with _sound(io.BytesIO(content), RawFormat(encoding)) as sound:
            return sound.read()

    width = int(_CODINGS[encoding].bits) // 8
    frames = read(data).reshape(-1, _FRAME_BYTES // width)
    levels = np.unique(read(bytes(range(256)))) if width == 1 else np.array([0, 2.0**-15])
    steps = np.interp(frames, levels, np.gradient(levels))  # between neighbouring codes
    centred = frames - frames.mean(axis=1, keepdims=True)
    windows = np.lib.stride_tricks.sliding_window_view(centred, _ORDER + 1, axis=1)
    covariance = windows.mT @ windows / windows.shape[1] + 1e-12 * np.eye(_ORDER + 1)
    residual = 1 / np.linalg.inv(covariance)[:, -1, -1]
    variance = residual + np.mean(steps**2, axis=1) / 12
    bits = 0.5 * np.log2(2 * np.pi * np.e * variance) - np.log2(steps).mean(axis=1)
    return float(bits.mean() / width)
