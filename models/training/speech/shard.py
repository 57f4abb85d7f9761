"""Training speech packed for random access. A shard is several files with one stem:

| Suffix | Holds |
| --- | --- |
| `.s16` | The samples of all takes |
| `.takes` | Each take's place and label, as a line of JSON |
| `.index` | A `_RECORD` for each take, which is all that memory holds of it |
| `.names` | The names that the records refer to, as lines of JSON |
| `.progress`, then `.done` | How much of those files is complete, and the writer's notes |
"""

import json
import os
import shutil
import struct
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from models.drafts import replacing
from models.signal.speech import LEVEL_DBFS, at_level
from models.training.speech.table import Table
from models.units import SAMPLE_RATE, Floats, Seconds

GENUINE, SYNTHETIC = "genuine", "synthetic"
LAYOUT = 2  # raise it when a shard's files change, or the parts in which it is made

_FULL_SCALE = 32767
_SAMPLE = np.dtype("<i2")
_SAMPLES, _TAKES, _INDEX, _NAMES = ".s16", ".takes", ".index", ".names"
_PROGRESS, _DONE = ".progress", ".done"
# `method` is the `session` of converted speech, and empty for genuine speech.
_COLUMNS = ("offset", "length", "speaker", "family", "imitated", "method")
_RECORD = struct.Struct("<q5i")
_RECORD_TYPE = np.dtype(list(zip(_COLUMNS, ["<i8", *["<i4"] * 5], strict=True)))


@dataclass(frozen=True)
class Label:
    speaker: str  # who spoke, also behind a conversion
    family: str = GENUINE  # the converter's family, or `GENUINE` or `SYNTHETIC`
    imitated: str = ""  # the conversion's target, where known
    session: str = ""  # for a list's converted audio, the converter's name
    pitch: float = 0.0  # semitones by which a voice changer moved the pitch
    formants: float = 0.0  # and the formants
    utterance: str = ""  # shared by a recording and the takes that were made from it
    line: str = ""  # what we sent it through: see `models.signal.lines`


Piece = tuple[Label, Floats]


@dataclass(frozen=True)
class Take:
    """A stretch of a shard: speech with one label, and with its pauses removed."""

    label: Label
    start: int  # samples
    length: int

    @property
    def seconds(self) -> Seconds:
        return self.length / SAMPLE_RATE


Takes = Table[Take]


def seconds_of(takes: Takes) -> Seconds:
    return int(takes.column("length").sum(dtype=np.int64)) / SAMPLE_RATE


def longest_of(takes: Takes) -> Take:
    return takes[takes.column("length").argmax()]


class Shard:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.notes: dict[str, Any] = json.loads(path.with_suffix(_DONE).read_bytes())["notes"]
        records = np.fromfile(path.with_suffix(_INDEX), _RECORD_TYPE)
        self.takes: Takes = Table(
            {name: records[name] for name in _COLUMNS},
            _names(path),
            partial(_take_at, path.with_suffix(_TAKES)),
            np.arange(len(records), dtype=np.int32),
        )

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """A spawned worker opens the files again, and isn't sent a copy of the index."""
        return Shard, (self.path,)

    @staticmethod
    def exists(path: Path) -> bool:
        return path.with_suffix(_DONE).exists()

    @staticmethod
    def begun(folder: Path, pattern: str) -> bool:
        """Whether a shard or a part whose files match has speech that a rerun would keep."""
        return any(path.suffix in (_PROGRESS, _DONE) for path in folder.rglob(pattern))

    @staticmethod
    def write(path: Path, speech: Iterable[Piece]) -> None:
        """All at once: a shard that was interrupted doesn't exist, and begins again."""
        with ShardWriter(path) as writer:
            for piece in speech:
                writer.add(piece)
            writer.finish()

    def read(self, take: Take) -> Floats:
        # The file isn't mapped, or every page ever read would count towards the process's memory.
        offset = take.start * _SAMPLE.itemsize
        samples = np.fromfile(self.path.with_suffix(_SAMPLES), _SAMPLE, take.length, offset=offset)
        return samples.astype(np.float32) / np.float32(_FULL_SCALE)

    def crop(self, take: Take, length: int, random: np.random.Generator) -> Floats:
        """A random stretch of `length` samples; a shorter take is repeated."""
        if take.length <= length:
            return np.resize(np.roll(self.read(take), random.integers(take.length)), length)
        start = take.start + int(random.integers(take.length - length + 1))
        return self.read(Take(take.label, start, length))


class ShardWriter:
    """Appends to a shard. After an interruption it goes on from the last `save` and its `notes`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        progress = path.with_suffix(_PROGRESS)
        saved = json.loads(progress.read_bytes()) if progress.exists() else {}
        self.notes: dict[str, Any] = saved.get("notes", {})
        self._closing = ExitStack()
        self._files = {
            suffix: self._closing.enter_context(path.with_suffix(suffix).open("ab"))
            for suffix in (_SAMPLES, _TAKES, _INDEX, _NAMES)
        }
        for suffix, file in self._files.items():
            file.seek(file.truncate(saved.get(suffix, 0)))
        self._names = {name: index for index, name in enumerate(_names(path))}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def add(self, piece: Piece) -> None:
        label, samples = piece
        self.index(Take(label, self._end, len(samples)))
        scaled = at_level(samples, LEVEL_DBFS).clip(-1, 1) * _FULL_SCALE
        self._files[_SAMPLES].write(scaled.round().astype(_SAMPLE).tobytes())

    def append(self, other: Shard) -> None:
        for take in other.takes:
            self.index(replace(take, start=self._end + take.start))
        with other.path.with_suffix(_SAMPLES).open("rb") as samples:
            shutil.copyfileobj(samples, self._files[_SAMPLES])

    def index(self, take: Take) -> None:
        """Enter a take, without writing its samples."""
        label, lines = take.label, self._files[_TAKES]
        method = "" if label.family == GENUINE else label.session
        names = map(self._number, (label.speaker, label.family, label.imitated, method))
        self._files[_INDEX].write(_RECORD.pack(lines.tell(), take.length, *names))
        lines.write(_line([take.start, take.length, *vars(label).values()]))

    def save(self) -> None:
        self._note(_PROGRESS)

    def finish(self) -> None:
        self._note(_DONE)
        self._path.with_suffix(_PROGRESS).unlink(missing_ok=True)

    @property
    def _end(self) -> int:
        return self._files[_SAMPLES].tell() // _SAMPLE.itemsize

    def _number(self, name: str) -> int:
        if name not in self._names:
            self._names[name] = len(self._names)
            self._files[_NAMES].write(_line(name))
        return self._names[name]

    def _note(self, suffix: str) -> None:
        """The files reach the disk first, so the note never counts what a power cut has lost."""
        for file in self._files.values():
            file.flush()
            os.fsync(file.fileno())
        sizes = {name: file.tell() for name, file in self._files.items()}
        with replacing(self._path.with_suffix(suffix)) as draft:
            draft.write_bytes(_line(sizes | {"notes": self.notes}))


def _line(value: object) -> bytes:
    return f"{json.dumps(value)}\n".encode()


def _names(path: Path) -> list[str]:
    return [json.loads(line) for line in path.with_suffix(_NAMES).read_bytes().splitlines()]


def _take_at(path: Path, offset: int) -> Take:
    with path.open("rb") as file:
        file.seek(offset)
        start, length, *label = json.loads(file.readline())
    return Take(Label(*label), start, length)
