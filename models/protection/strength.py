"""How much a protected copy may differ from its original. Nothing here imports torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Strength:
    name: str
    summary: str  # for the analyst
    limit_db: float  # no frequency is raised or lowered by more
    semitones: float  # by which the formants are lowered
    # The aims for the cosine between the GE2E embeddings of the copy and the original:
    cloner_cosine: float  # at most this, for the embedding that a cloner takes
    search_cosine: float  # at least this, through the back end that a search uses
    steps: int = 40  # of the refinement


STRENGTHS = {
    strength.name: strength
    for strength in (
        Strength("light", "The smallest change, and the least protection", 5.0, 0.6, 0.5, 0.82),
        Strength("standard", "A slight change of tone", 8.0, 1.0, 0.3, 0.75),
        Strength("strong", "The most protection, which may be heard", 10.0, 1.3, 0.0, 0.55),
    )
}
DEFAULT_STRENGTH = STRENGTHS["standard"]
