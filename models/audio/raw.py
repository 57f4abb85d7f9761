"""Headerless audio, as telephone systems store it: reading it, and telling its likely format."""

import io
from collections.abc import Iterator

import numpy as np
import soundfile
import soxr

from models.audio.source import Source, View, check_duration, name_of, opened
from models.errors import AudioError
from models.selection import RawFormat
from models.units import SAMPLE_RATE, Floats, Seconds

# FFmpeg's name for the codec, libsndfile's, and the bytes in a sample
_CODINGS = {
    "mulaw": ("pcm_mulaw", "ULAW", 1),
    "alaw": ("pcm_alaw", "ALAW", 1),
    "gsm": ("gsm", "GSM610", 33 / 160),
    "s16le": ("pcm_s16le", "PCM_16", 2),
    "s16be": ("pcm_s16be", "PCM_16", 2),
    "u8": ("pcm_u8", "PCM_U8", 1),
    "s8": ("pcm_s8", "PCM_S8", 1),
}
_PIECE = 1 << 16  # samples
_SILENT, _MOST_SKIPPED = 0.01, 100  # a preview skips up to so many pieces of this peak-to-peak
_GSM_FRAME, _GSM_MARK = 33, 0xD  # bytes, and the four bits that start each frame
_FRAME_BYTES, _FRAMES, _ORDER = 512, 200, 8
_RANDOM_BITS = 7.7  # per byte: data that is this hard to predict isn't sound


class RawReader:
    def __init__(self, file: View, name: str, raw: RawFormat) -> None:
        self._file, self._raw = file, raw
        self.codec, _, width = _CODINGS[raw.encoding]
        if raw.encoding == "gsm" and not is_gsm(file, 0.5):
            raise AudioError(f"{name} is not headerless GSM 6.10. Try another raw format.")
        check_duration(file.size / width / raw.channels / raw.rate, name)
        frame = _GSM_FRAME if raw.encoding == "gsm" else int(width) * raw.channels
        self._length = file.size - file.size % frame
        self.cut_short = self._length < file.size

    def pieces(self) -> Iterator[Floats]:
        """(time, channel), at the file's own rate."""
        count = round(self._length / _CODINGS[self._raw.encoding][2]) // self._raw.channels
        with _sound(View(self._file), self._raw) as sound:
            for start in range(0, count, _PIECE):
                yield sound.read(min(_PIECE, count - start), "float32", always_2d=True)


def _sound(file: View | io.BytesIO, raw: RawFormat) -> soundfile.SoundFile:
    endian = {"s16le": "LITTLE", "s16be": "BIG"}.get(raw.encoding)
    subtype = _CODINGS[raw.encoding][1]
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
        for index, piece in enumerate(RawReader(file, name, raw).pieces()):
            may_skip = index < _MOST_SKIPPED
            if may_skip and len(samples) and np.ptp(samples) < _SILENT and len(piece) == _PIECE:
                samples = samples[:0]
            samples = np.concatenate([samples, piece[:, 0]])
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


def bits_per_byte(file: View) -> dict[str, float]:
    """What a linear predictor would need to store the file, read in each sample encoding.

    Sound is predictable only in its true encoding. A nearly constant file gives no entries.
    """
    count = file.size // _FRAME_BYTES
    places = range(0, count, max(1, count // _FRAMES))
    frames = [file.at(place * _FRAME_BYTES, _FRAME_BYTES) for place in places]
    data = b"".join(frame for frame in frames if len(set(frame)) > 16)
    return {e: _bits(data, e) for e in _CODINGS if e != "gsm"} if data else {}


def _bits(data: bytes, encoding: str) -> float:
    def read(content: bytes) -> np.ndarray:
        with _sound(io.BytesIO(content), RawFormat(encoding)) as sound:
            return sound.read()

    width = int(_CODINGS[encoding][2])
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
