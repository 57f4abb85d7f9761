"""What protecting one voice gives. Nothing here imports torch."""

from dataclasses import dataclass

from models.protection.voice_filter import VoiceFilter
from models.units import Floats


@dataclass(frozen=True, eq=False)
class CloneCheck:
    """Trident's own small cloner speaks one sentence in this voice, before and after.

    A likeness is a cosine with the original speech: 1 for the same, and about 0 for a stranger.
    """

    before: float  # the likeness of a clone made from the original
    after: float  # and of one made from the protected copy
    accepted_from: float  # a likeness of this or more passes for the speaker
    copy: float  # the likeness of the protected copy itself
    clone_before: Floats  # at `SAMPLE_RATE`, for listening
    clone_after: Floats

    @property
    def passed_before(self) -> bool:
        """If not even a clone of the original passes for the speaker, the check proves nothing."""
        return self.before >= self.accepted_from

    @property
    def still_passes(self) -> bool:
        return self.after >= self.accepted_from

    @property
    def stopped(self) -> bool:
        """Protection turned a clone that passes into one that doesn't."""
        return self.passed_before and not self.still_passes


@dataclass(frozen=True, eq=False)
class FittedFilter:
    filter: VoiceFilter
    check: CloneCheck
