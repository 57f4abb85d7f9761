"""Comparisons whose true speakers are known: the trials to which a calibration is fitted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.calibration.pairs import Pairs

FOLDS = 5

# What its list says of a call. Speakers are numbered.
LABEL = np.dtype(
    [
        ("index", np.int32),  # the call's own number
        ("speaker", np.int32),
        ("imitated", np.int32),  # the speaker whom a conversion imitates, or −1
        ("source", np.int16),  # the number of its list
        ("group", np.int16),  # the number of its list and labelled condition together
        ("disguised", bool),
        ("usable", bool),  # False if it is disguised and the engine can't detect disguise
    ]
)


@dataclass(frozen=True, eq=False)
class LabelledPairs:
    """Pairs with their true speakers. Every array has one entry for each trial."""

    pairs: Pairs
    labels: np.ndarray  # of `LABEL`, for the call
    known_speaker: np.ndarray  # the speaker of the other side
    reference_limit: np.ndarray  # the most references that the other side was given
    # False if the other side was drawn first from the recordings most like the call: see `pool`.
    mixed: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["LabelledPairs"]) -> "LabelledPairs":
        pairs, *arrays = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(Pairs.joined(pairs), *map(np.concatenate, arrays))

    def __getitem__(self, index: np.ndarray) -> "LabelledPairs":
        return LabelledPairs(*(each[index] for each in vars(self).values()))

    @property
    def caller(self) -> np.ndarray:
        return self.labels["speaker"]

    @property
    def disguised(self) -> np.ndarray:
        return self.labels["disguised"]

    @property
    def same(self) -> np.ndarray:
        return self.caller == self.known_speaker

    @property
    def imitated(self) -> np.ndarray:
        """Whether the known speaker is the one whom the call imitates."""
        return (self.labels["imitated"] == self.known_speaker) & ~self.same

    @property
    def detected_correctly(self) -> np.ndarray:
        """Whether the engine agrees with the list on whether the call is disguised."""
        return self.disguised == self.pairs.call["disguised"]

    def held_out(self, fold: int) -> np.ndarray:
        """The trials on which a fold's fit is tested: those whose caller is in the fold."""
        return self.caller % FOLDS == fold

    def training_rows(self, fold: int | None) -> np.ndarray:
        """The trials that a fold's fit may use: those with none of its speakers on either side."""
        if fold is None:
            return self.labels["usable"]
        return self.labels["usable"] & ~self.held_out(fold) & (self.known_speaker % FOLDS != fold)


def distinct(numbers: np.ndarray) -> int:
    """How many different values some small whole numbers take."""
    return int(np.count_nonzero(np.bincount(numbers)))


def speaker_pairs(trials: LabelledPairs) -> int:
    """How many different unordered pairs of speakers the trials compare."""
    low, high = np.sort([trials.caller, trials.known_speaker], axis=0).astype(np.int64)
    return len(np.unique(low << 32 | high))
