"""The sweeps' names and results. The command's help needs them, so this imports nothing slow."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from models.evaluation.figures import Rate

TITLES = {
    "codecs": "Telephone codecs",
    "noise": "White noise, by signal-to-noise ratio",
    "lowpass": "Low-pass filter",
    "mp3": "MP3",
    "seconds": "Seconds of speech",
    "pooled": "A speaker's probes searched together",
    "references": "References for each suspect",
    "gallery": "Gallery size",
    "language": "Language",
    "converters": "Converters seen and unseen in training",
    "twice": "Two conversions in a row",
    "sex": "Sex of the speaker, and of the imitated person",
}


@dataclass(frozen=True)
class Point:
    """The rates at one level of a sweep, for one condition of the probes."""

    level: str
    condition: str
    probes: int
    suspects: int
    eer: "Rate"
    top1: "Rate"
    top5: "Rate"


@dataclass(frozen=True)
class Sweep:
    name: str
    points: tuple[Point, ...]
    skipped: tuple[str, ...]  # what couldn't be measured, and why

    @property
    def title(self) -> str:
        return TITLES[self.name]
