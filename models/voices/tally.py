"""Whether two groups of speech are one voice."""

from dataclasses import dataclass

import numpy as np

from models.speech import LEAST_SPEECH_S
from models.units import Floats
from models.voiceprint import unit
from models.voices.readings import CELL_S, Readings

# Two groups are one voice above a cosine that starts at _ALIKE, and falls where they say less.
_ALIKE, _MOST_ALIKE = 0.86, 0.72  # the second caps it, however long the call
_SHORT_S = 1.15  # over the lesser group's seconds: a few words give only a rough voice
_NO_TURNS = 0.15  # if they never take turns, since one speaker's sessions differ too
_TAKING_TURNS = 5  # changes from one to the other
# The longer one person speaks, the odder their oddest half minute, so a small group beside a long
# one must differ more: the cap falls by _ODD each time the long one grows by a factor of e.
_ODD, _LONG_S = 0.1, 120
_CROWD = 0.03  # beyond two groups, since most calls have two parties


@dataclass(frozen=True, eq=False)
class Tally:
    """What is known of each group of speech. All of it adds up when groups are merged."""

    heard: Floats  # (group, dimension)
    seconds: np.ndarray  # (group,)
    changes: np.ndarray  # (group, group): how often one follows the other, either way

    @classmethod
    def of(cls, block: Readings, labels: np.ndarray, count: int) -> "Tally":
        follows = np.bincount(labels[:-1] * count + labels[1:], minlength=count**2)
        follows = follows.reshape(count, count)
        seconds = np.bincount(labels, minlength=count) * CELL_S
        return cls(block.heard_in(labels, count), seconds, follows + follows.T)

    @property
    def scraps(self) -> np.ndarray:
        """Which groups are too short, or too scattered, to be searched."""
        return (self.seconds < LEAST_SPEECH_S + 1.5 * CELL_S) | ~self.heard.any(axis=1)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.heard + other.heard, self.seconds + other.seconds, self.changes + other.changes
        )

    def regrouped(self, groups: np.ndarray, count: int) -> "Tally":
        """With group k counted under `groups[k]`."""
        into = (groups == np.arange(count)[:, None]).astype(np.float32)
        return Tally(into @ self.heard, into @ self.seconds, into @ self.changes @ into.T)

    def closest(self) -> tuple[np.ndarray, bool]:
        """The groups' numbers if the likeliest pair is merged, and whether it is one voice."""
        voices, count = unit(self.heard), len(self.seconds)
        lesser = np.minimum.outer(self.seconds, self.seconds)
        turns = ((self.changes - 1) / (_TAKING_TURNS - 1)).clip(0, 1)
        needed = _ALIKE - _SHORT_S / lesser - _NO_TURNS * (1 - turns)
        excess = np.maximum.outer(self.seconds, self.seconds) / np.maximum(4 * lesser, _LONG_S)
        needed = needed.clip(max=_MOST_ALIKE - _ODD * np.log(excess.clip(min=1)))
        needed -= _CROWD * (count > 2)
        margins = voices @ voices.T - needed
        margins[self.scraps] = voices[self.scraps] @ voices.T + 4  # first, to the nearest
        np.fill_diagonal(margins, -np.inf)
        dropped, kept = np.unravel_index(margins.argmax(), margins.shape)
        groups = np.arange(count)
        groups[dropped] = kept
        return np.unique(groups, return_inverse=True)[1], bool(margins[dropped, kept] > 0)
