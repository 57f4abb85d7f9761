"""What one run measures."""

from dataclasses import dataclass
from pathlib import Path

from models.protection.strength import DEFAULT_STRENGTH, Strength

# The tables' lines that can be left out. The strengths' own lines are always measured.
NOISE, GENERATOR, OTHER_CLIP, WORDS = "noise", "generator", "other-clip", "words"
MP3, OPUS, GSM = "mp3", "opus", "gsm"
LINES = (NOISE, GENERATOR, OTHER_CLIP, MP3, OPUS, GSM, WORDS)


@dataclass(frozen=True)
class Plan:
    work: Path
    cloners: tuple[str, ...]  # of our own
    commands: dict[str, str]  # other converters' command lines, by name
    strengths: tuple[Strength, ...]
    lines: tuple[str, ...]
    training: Path | None  # the list that two of our cloners learn from
    cloner_steps: int

    @property
    def usual(self) -> Strength:
        """The strength that noise is matched to, and that the other lines use."""
        return DEFAULT_STRENGTH if DEFAULT_STRENGTH in self.strengths else self.strengths[0]
