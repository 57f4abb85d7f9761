"""From the recordings that a list names to pieces of training speech."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
from tqdm import tqdm

from models.audio.channels import to_signal
from models.audio.decode import decode
from models.diarisation.vad import SpeechDetector
from models.errors import AudioError
from models.training.speech.lists import PathsByLabel, Row
from models.training.speech.shard import Label, Piece
from models.units import SAMPLE_RATE, Floats

LEFT_FILES, LEFT_SECONDS = "files left out", "seconds left out"

_LEAST_TAKE_S = 1.0
_TAKE = 240 * SAMPLE_RATE  # a longer session goes on in another take, which bounds the memory

speech_detector = cache(SpeechDetector)


def sounds(clips: Mapping[Label, Iterable[Path]]) -> Iterator[Piece]:
    """The samples of each clip, pauses included. An unreadable one is reported and skipped."""
    for label, paths in clips.items():
        for path in paths:
            try:
                yield label, to_signal(decode(path, str(path))).samples
            except AudioError as error:
                tqdm.write(f"Skipped: {error}")


def takes(
    clips: PathsByLabel, limit_s: float, detector: SpeechDetector, tally: Counter | None = None
) -> Iterator[Piece]:
    """The speech of each label's clips, joined, so that one-word clips make a usable take.

    No more of a label's clips are opened once `limit_s` have been read. `tally` counts those, and
    estimates their seconds from the label's others.
    """
    for label, paths in clips.items():
        joined: list[Floats] = []
        unread, count, length = iter(paths), 0, 0
        for _, samples in sounds({label: unread}):
            joined.append(samples)
            count, length = count + 1, length + len(samples)
            if length > limit_s * SAMPLE_RATE:
                break
            if sum(map(len, joined)) > _TAKE:
                yield from _take(label, joined, detector)
                joined = []
        yield from _take(label, joined, detector)
        if tally is not None and (left := sum(1 for _ in unread)):
            tally[LEFT_FILES] += left
            tally[LEFT_SECONDS] += round(left * length / count / SAMPLE_RATE)


def _take(label: Label, joined: Sequence[Floats], detector: SpeechDetector) -> Iterator[Piece]:
    if joined and (speech := detector.find(np.concatenate(joined))).seconds >= _LEAST_TAKE_S:
        yield label, speech.samples


def sessions(rows: Iterable[Row]) -> Iterator[PathsByLabel]:
    """Each run of rows that share a session."""
    for label, own in groupby(rows, lambda row: row.session_label):
        yield {label: [Path(row.path) for row in own]}


def each_sound(rows: Iterable[Row]) -> Iterator[Piece]:
    return (piece for row in rows for piece in sounds({row.label: [Path(row.path)]}))
