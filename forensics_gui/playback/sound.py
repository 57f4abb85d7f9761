"""A recording made ready to draw and to play."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from app.intake import Source
from app.intake.listening import likely_formats, load_channels
from app.records import Recording
from app.workspace import Workspace
from models.errors import AudioError
from models.units import SAMPLE_RATE, Floats, Range, Seconds

_COLUMNS = 4096  # more than a screen is wide
_PEAK = 0.9
_STEP = 16  # bins of one level of the pyramid in a bin of the next
_FINEST = 256  # samples in a bin of the first level
_AT_ONCE = 1024 * _FINEST

_in_use: "WeakValueDictionary[Hashable, Sound]" = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class Sound:
    samples: Floats  # (time,), the signal that the engine hears, at a level fit for listening
    peaks: Floats  # (column,), the greatest magnitude in each of equal stretches
    pyramid: tuple[Floats, ...] = ()  # (2, bin): the least and greatest sample, in ever wider bins
    channel_count: int = 1  # of its file
    # Each widget gets its own `Sound`, by which the player knows it. This keeps the cached one.
    original: "Sound | None" = field(default=None, repr=False)

    @property
    def duration_s(self) -> Seconds:
        return len(self.samples) / SAMPLE_RATE

    def envelope(self, stretch: Range, columns: int) -> tuple[Floats, Floats]:
        """The least and the greatest sample in each column, from the widest bins that fit."""
        edges = np.linspace(*stretch, columns + 1) * SAMPLE_RATE
        low = high = self.samples
        width = 1
        for number, level in enumerate(self.pyramid):
            if _FINEST * _STEP**number <= edges[1] - edges[0]:
                (low, high), width = level, _FINEST * _STEP**number
        places = (edges // width).astype(np.int64).clip(0, len(low) - 1)
        starts, ends, stop = places[:-1], places[1:], places[-1] + 1
        # Each column reaches into the next, so that a close view is an unbroken line.
        least = np.minimum(np.minimum.reduceat(low[:stop], starts), low[ends])
        greatest = np.maximum(np.maximum.reduceat(high[:stop], starts), high[ends])
        return least.astype(np.float32), greatest.astype(np.float32)


def load_sound(
    workspace: Workspace, recording: Recording, channels: Sequence[int] | None = None
) -> Sound:
    """Decode these channels, by default the voice's own. Widgets share the decoded samples."""
    if channels is None:
        channels = [recording.channel] if recording.channel else []
    key = (workspace.folder, recording.sha256, recording.selection.raw, tuple(channels))
    if (sound := _in_use.get(key)) is None:
        sound = _in_use[key] = to_sound(*load_channels(workspace, recording, channels))
    return replace(sound, original=sound)


def looks_like_sound(source: Source) -> bool:
    """Whether a file without a header seems to be audio, so that its format should be asked."""
    try:
        return isinstance(source, Path) and bool(likely_formats(source))
    except AudioError:  # it has gone since it was read
        return False


def at_one_level(*clips: Floats) -> list[Sound]:
    """The clips as sounds with one shared gain, so that a change of level is still heard."""
    peak = max(float(np.abs(clip).max()) for clip in clips)
    return [to_sound(clip.copy(), peak=peak) for clip in clips]


def to_sound(samples: Floats, channel_count: int = 1, peak: float = 0.0) -> Sound:
    """Normalise the samples in place, since they may be hours long, and index their peaks.

    The gain is set as if they reached at least `peak`.
    """
    pieces = [samples[start : start + _AT_ONCE] for start in range(0, len(samples), _AT_ONCE)]
    level = np.hstack([_binned(piece, piece, _FINEST) for piece in pieces])
    peak = max(float(np.abs(level).max()), peak, 1e-3)  # limits the gain on silence
    gain = np.float32(_PEAK / peak)
    for piece in pieces:
        piece *= gain
    pyramid = [level * gain]
    while pyramid[-1].shape[1] > _COLUMNS:
        pyramid.append(_binned(pyramid[-1][0], pyramid[-1][1], _STEP))
    fine = np.abs(pyramid[0]).max(axis=0) if len(pyramid) > 1 else samples
    return Sound(samples, peaks_of(fine, min(_COLUMNS, len(fine))), tuple(pyramid), channel_count)


def peaks_of(samples: Floats, columns: int) -> Floats:
    """The greatest magnitude in each of `columns` equal stretches."""
    starts = np.arange(columns, dtype=np.int64) * len(samples) // columns
    return np.maximum(np.maximum.reduceat(samples, starts), -np.minimum.reduceat(samples, starts))


def _binned(low: Floats, high: Floats, width: int) -> Floats:
    starts = np.arange(0, len(low), width)
    least = np.minimum.reduceat(low, starts, dtype=np.float32)
    return np.stack([least, np.maximum.reduceat(high, starts, dtype=np.float32)])
