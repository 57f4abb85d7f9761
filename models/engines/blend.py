"""How much each of a voiceprint's parts counts in a score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Blend:
    """The weights of a score. A model's settings store them under these names.

    Unless a comment says otherwise, a triple weighs the three timbre embeddings: GE2E's, the plain
    voice and the recovered voice. A negative weight counts a likeness against the suspect, since
    that timbre came from the converter.
    """

    genuine: Sequence[float] = (0.5, 0.15, 0.35)  # for an undisguised call
    converted: Sequence[float] = (0.0, 0.0, 1.0)  # if the converter leaks the speaker's timbre
    strong: Sequence[float] = (0.0, 0.0, 0.0)  # if the converter leaks none
    pronunciation: Sequence[float] = (0.0, 1.0, 1.0)  # its one weight in each of those three cases
    restored: Sequence[float] = (0.4, 0.05, 0.15)  # for speech whose voice changer has been undone
    # Added for the speech as recorded, in case the changer's shift was misjudged.
    unrestored: Sequence[float] = (0.0, 0.0, 0.4)
    offsets: Sequence[float] = (-1.0, 0.0, 1.0)  # semitones tried around the estimated shift
    shared_surroundings: float = 0.2  # the most that a score loses for a shared room or line

    def __post_init__(self) -> None:
        weights = self.genuine, self.converted, self.strong, self.pronunciation, self.restored
        if any(len(values) != 3 for values in (*weights, self.unrestored)) or not self.offsets:
            raise ValueError("a blend has three weights in each list, and one or more offsets")

    def who_spoke(self, disguise: float, leak: float) -> list[float]:
        """Weights for the three timbre embeddings and the pronunciation.

        `disguise` is the probability of disguise, and `leak` that of the converter leaking timbre.
        """
        shares = np.array([1 - disguise, disguise * leak, disguise * (1 - leak)])
        cases = np.column_stack([[self.genuine, self.converted, self.strong], self.pronunciation])
        return (shares @ cases).tolist()

    @property
    def sounds_like(self) -> list[float]:
        """Timbre weights for whom the call sounds like. The recovered voice has no part in it."""
        general, plain, _ = self.genuine
        total = general + plain or 1.0
        return [general / total, plain / total, 0.0]
