"""How much each of a voiceprint's parts counts in a score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Blend:
    """Three weights are those of the timbre embeddings: general, plain and recovered.

    A negative one counts a likeness against a suspect, since a converter lends that timbre.
    """

    genuine: Sequence[float] = (0.5, 0.15, 0.35)
    converted: Sequence[float] = (0.0, 0.0, 1.0)  # by a converter that leaks the speaker's timbre
    strong: Sequence[float] = (0.0, 0.0, 0.0)  # by one that doesn't
    pronunciation: Sequence[float] = (0.0, 1.0, 1.0)  # its weight in those three cases
    restored: Sequence[float] = (0.4, 0.05, 0.15)  # after a changer has been undone
    unrestored: Sequence[float] = (0.0, 0.0, 0.4)  # added to that, in case the shift is misjudged
    offsets: Sequence[float] = (-1.0, 0.0, 1.0)  # semitones tried around the estimated shift
    shared_surroundings: float = 0.2  # the most that a score loses for a shared room or line

    def __post_init__(self) -> None:
        weights = self.genuine, self.converted, self.strong, self.pronunciation, self.restored
        if any(len(values) != 3 for values in (*weights, self.unrestored)) or not self.offsets:
            raise ValueError("a blend has three weights in each list, and one or more offsets")

    def who_spoke(self, disguise: float, leak: float) -> list[float]:
        """Four weights, given the probability of disguise and that its converter leaks."""
        shares = np.array([1 - disguise, disguise * leak, disguise * (1 - leak)])
        cases = np.column_stack([[self.genuine, self.converted, self.strong], self.pronunciation])
        return (shares @ cases).tolist()

    @property
    def sounds_like(self) -> list[float]:
        general, plain, _ = self.genuine
        total = general + plain or 1.0
        return [general / total, plain / total, 0.0]
