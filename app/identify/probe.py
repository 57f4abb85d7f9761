"""The probe: the questioned voice that a search looks for in the gallery."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from app.intake import Intake
from app.shared_audio.voices import TrimmedVoice
from models.voiceprint import Voiceprint, pool


@dataclass(frozen=True)
class Probe:
    """One person's speech: a voice in one file, or several voices to be pooled."""

    label: str
    parts: Sequence[TrimmedVoice]
    warnings: Sequence[str] = ()

    @classmethod
    def of(cls, label: str, parts: Sequence[Intake]) -> "Probe":
        return cls(label, [TrimmedVoice(each) for each in parts])

    @cached_property
    def inputs(self) -> Sequence[TrimmedVoice]:
        """The parts with enough speech. Without any, the wholly shared ones, or else the first."""
        wholly_shared = [each for each in self.parts if each.wholly_shared]
        return [each for each in self.parts if each.voiceprint] or wholly_shared or self.parts[:1]

    @cached_property
    def intakes(self) -> Sequence[Intake]:
        return [each.intake for each in self.inputs]

    @cached_property
    def voiceprints(self) -> list[Voiceprint]:
        return [each.voiceprint for each in self.inputs if each.voiceprint]

    @cached_property
    def voiceprint(self) -> Voiceprint | None:
        return pool(self.voiceprints) if self.voiceprints else None
