"""Stored recordings as samples, for the waveform, the spectrogram and playback.

The decoders are imported on first use, since FFmpeg would delay the window's start.
"""

from collections.abc import Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from app.intake import source_name
from app.records import Recording
from app.workspace import Workspace
from models.selection import FROM_HEADER, RawFormat
from models.units import SAMPLE_RATE, Floats, Range

if TYPE_CHECKING:
    from models.audio.file import AudioFile

_HALF_PRECISION_FROM_S = 70 * 60  # twelve hours then take 1.4 GB; 11 bits are plenty to listen to
_WINDOW = np.hanning(384).astype(np.float32)  # 24 ms: a voice's harmonics show, and so do syllables
_FFT = 512
_FLOOR_DB, _CEILING_DB = -90.0, -15.0  # against a sine at full scale


def load_channels(
    workspace: Workspace, recording: Recording, channels: Sequence[int]
) -> tuple[Floats, int]:
    """The sum of some channels, numbered from 1, and how many the file has.

    With none given, it is the file's distinct channels together.
    """
    from models.audio.channels import to_signal
    from models.audio.decode import decode
    from models.audio.file import AudioFile

    # Decoding here is safe, since the worker has decoded the same bytes, and it may be busy.
    stored = workspace.store.evidence.source(recording.sha256, recording.name)
    with stored.open("rb") as file:
        if not channels:
            whole = decode(file, recording.name, recording.selection.raw)
            return to_signal(whole).samples, len(whole.channels)
        return _summed(AudioFile(file, recording.name, recording.selection.raw), channels)


def preview_source(workspace: Workspace, source: Path | Recording, raw: RawFormat) -> Floats:
    """The start of a file as `raw` reads it, so that the analyst can judge it."""
    from models.audio.channels import to_signal
    from models.audio.decode import Audio
    from models.audio.raw import preview
    from models.audio.reader import Reader

    name, stored = source_name(source), workspace.store.evidence.source
    path = source if isinstance(source, Path) else stored(source.sha256, name)
    with nullcontext(path) if isinstance(path, Path) else path.open("rb") as file:
        if raw.encoding != FROM_HEADER:
            return preview(file, raw, name=name)
        with closing(iter(Reader(file, name, raw))) as blocks:
            return to_signal(Audio(next(blocks), raw.rate, "")).samples


def likely_formats(file: Path) -> tuple[RawFormat, ...]:
    """The encodings in which a file without a header looks like sound, best first."""
    from models.audio import raw

    return raw.likely_formats(file)


def _summed(source: "AudioFile", channels: Sequence[int]) -> tuple[Floats, int]:
    long = source.duration_s > _HALF_PRECISION_FROM_S
    kind: type = np.float16 if long else np.float32
    samples: Floats = np.zeros(round(source.duration_s * SAMPLE_RATE), kind)
    rows, start = [channel - 1 for channel in channels], 0
    for block in source.blocks():
        summed = block[rows].sum(axis=0)
        samples[start : start + len(summed)] = summed.clip(-6e4, 6e4) if long else summed
        start += len(summed)
    return samples, source.channel_count


def spectrogram(samples: Floats, stretch: Range, columns: int) -> Floats:
    """(frequency, column), from 0 Hz to half the rate, with levels from 0 to 1.

    A column is one spectrum, taken at its middle, so an hour costs no more than a second.
    """
    middles = np.linspace(*stretch, 2 * columns + 1)[1::2] * SAMPLE_RATE
    places = middles.astype(np.int64)[:, None] + np.arange(len(_WINDOW)) - len(_WINDOW) // 2
    frames = samples.take(places, mode="clip") * _WINDOW * ((places >= 0) & (places < len(samples)))
    magnitudes = np.abs(np.fft.rfft(frames, _FFT)).T * (2 / _WINDOW.sum())
    decibels = 20 * np.log10(magnitudes + 1e-9)
    return ((decibels - _FLOOR_DB) / (_CEILING_DB - _FLOOR_DB)).clip(0, 1).astype(np.float32)
