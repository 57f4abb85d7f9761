"""How much a protected copy may differ from its original. Nothing here imports torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Strength:
    name: str
    summary: str  # for the analyst
    limit_db: float  # no frequency is raised or lowered by more
    steps: int = 40  # of the refinement
    semitones: float = 0.7  # by which the formants are lowered before it
    likeness: float = 0.6  # to the original, at which it leaves the encoder's embedding


STRENGTHS = {
    strength.name: strength
    for strength in (
        Strength("light", "The smallest change to the sound, and the least protection", 3.0),
        Strength("standard", "A slight change of tone", 5.0),
        Strength("strong", "The most protection, and a change that may be heard", 8.0),
    )
}
DEFAULT_STRENGTH = STRENGTHS["standard"]
