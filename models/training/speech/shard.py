"""Training speech packed for random access: one file of samples, and an index of takes."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from models.drafts import replacing
from models.signal.speech import LEVEL_DBFS, at_level
from models.units import SAMPLE_RATE, Floats, Seconds

GENUINE, SYNTHETIC = "genuine", "synthetic"
_FULL_SCALE = 32767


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


class Shard:
    def __init__(self, path: Path) -> None:
        self._path = path
        rows = json.loads(path.with_suffix(".json").read_text("utf-8"))
        self.takes = [Take(Label(**row["label"]), row["start"], row["length"]) for row in rows]
        if self.takes:  # an empty file can't be mapped
            self._samples = np.asarray(np.memmap(path.with_suffix(".pcm"), "<i2", "r"))

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """A spawned worker maps the file again, and isn't sent a copy of all the audio."""
        return Shard, (self._path,)

    @staticmethod
    def exists(path: Path) -> bool:
        return path.with_suffix(".json").exists()

    @staticmethod
    def write(path: Path, speech: Iterable[tuple[Label, Floats]]) -> None:
        """The index is written last, so a shard that was interrupted doesn't exist."""
        takes, start = [], 0
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.with_suffix(".pcm").open("wb") as file:
            for label, samples in speech:
                scaled = at_level(samples, LEVEL_DBFS).clip(-1, 1) * _FULL_SCALE
                file.write(scaled.round().astype("<i2").tobytes())
                takes.append(asdict(Take(label, start, len(samples))))
                start += len(samples)
        with replacing(path.with_suffix(".json")) as draft:
            draft.write_text(json.dumps(takes), "utf-8")

    def read(self, take: Take) -> Floats:
        return self._samples[take.start : take.start + take.length] / np.float32(_FULL_SCALE)

    def crop(self, take: Take, length: int, random: np.random.Generator) -> Floats:
        """A random stretch of `length` samples; a shorter take is repeated."""
        if take.length <= length:
            return np.resize(np.roll(self.read(take), random.integers(take.length)), length)
        start = take.start + int(random.integers(take.length - length + 1))
        return self.read(Take(take.label, start, length))
