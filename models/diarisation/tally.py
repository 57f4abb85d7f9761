"""Whether two groups of speech are one voice."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from models.diarisation.readings import CELL_S, Readings
from models.signal.speech import LEAST_SPEECH_S
from models.units import Floats
from models.voiceprint import unit

# Two groups are one voice above a cosine that starts at _ALIKE, and falls with weaker evidence.
_ALIKE = 0.8
_SHORT_S = 0.25  # over the lesser group's seconds: a few words give only a rough voice
# One speaker's sessions and moods differ too, so groups that don't take turns must differ more:
# by _NO_TURNS, and by as much again if the lesser has only _ONE_LINE_S.
_NO_TURNS, _ONE_LINE_S = 0.15, 4
_FEW_CHANGES, _TAKING_TURNS = 3, 5  # changes from one to the other
_CROWD = 0.08  # beyond two groups, since most calls have two parties
# They are also one voice if the readings that lie wholly in each are more alike than _MOST_ALIKE.
# The longer one person speaks, the odder their oddest half minute, so a small group beside a long
# one must differ more: the cap falls by _ODD each time the long one grows by a factor of e.
_MOST_ALIKE, _ODD, _LONG_S = 0.72, 0.1, 120
# In a long call, breaths and hesitations of both parties sound alike, and add up to a "voice".
_CRUMB_S, _MANY_TURNS = 0.8, 10
# The second opinion's cosine has a threshold of its own: its start, its _SHORT_S, and what each
# change of turn adds. It fits the bundled weights, so measure again when they change.
_SURELY_ALIKE, _SECOND_OPINION = 0.85, (0.38, 0.7, 0.04)
_SMALL_FIRST_S, _APART_FIRST = 0.5, 0.1  # these two only order the merges
_BLURRED = 0.05  # the cells' weight in `heard`, for a group whose turns hold no whole reading


@dataclass(frozen=True, eq=False)
class Tally:
    """What is known of each group of speech. All of it adds up when groups are merged."""

    heard: Floats  # (group, dimension): from the readings that lie wholly in the group
    cells: Floats  # (group, dimension): blurred with the neighbours, the more so if scattered
    seconds: np.ndarray  # (group,)
    changes: np.ndarray  # (group, group): how often one follows the other, either way

    @classmethod
    def of(cls, block: Readings, labels: np.ndarray, count: int) -> "Tally":
        follows = np.bincount(labels[:-1] * count + labels[1:], minlength=count**2)
        follows = follows.reshape(count, count)
        seconds = np.bincount(labels, minlength=count) * CELL_S
        cells = (labels == np.arange(count)[:, None]) @ block.cells()
        heard = block.heard_in(labels, count) + _BLURRED * cells
        return cls(heard, cells, seconds, follows + follows.T)

    @property
    def scraps(self) -> np.ndarray:
        """Which groups are too short to be searched or, in a crowd, mere crumbs of the others."""
        turns = (self.changes.sum(axis=1) - self.changes.diagonal()) / 2
        crumbs = (turns >= _MANY_TURNS) & (self.seconds < _CRUMB_S * turns)
        return (self.seconds < LEAST_SPEECH_S + 1.5 * CELL_S) | (crumbs & (len(turns) > 2))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.heard + other.heard,
            self.cells + other.cells,
            self.seconds + other.seconds,
            self.changes + other.changes,
        )

    def regrouped(self, groups: np.ndarray, count: int) -> "Tally":
        """With group k counted under `groups[k]`."""
        into = (groups == np.arange(count)[:, None]).astype(np.float32)
        return Tally(
            into @ self.heard, into @ self.cells, into @ self.seconds, into @ self.changes @ into.T
        )

    def closest(self) -> tuple[np.ndarray, bool]:
        """The groups' numbers if the likeliest pair is merged, and whether it is one voice."""
        count, lesser = len(self.seconds), np.minimum.outer(self.seconds, self.seconds)
        clear, blurred = (unit(sums) @ unit(sums).T for sums in (self.heard, self.cells))
        cosines = (clear + blurred) / 2
        alike = (cosines > self._needed(lesser)) | (clear > self._cap(lesser))
        apart = ((_TAKING_TURNS - self.changes) / (_TAKING_TURNS - 1)).clip(0, 1)
        order = cosines + _SMALL_FIRST_S / lesser + _APART_FIRST * apart + 4 * alike
        order[self.scraps] = cosines[self.scraps] + 10  # first, to the nearest
        alike[self.scraps] = True
        np.fill_diagonal(order, -np.inf)
        dropped, kept = np.unravel_index(order.argmax(), order.shape)
        groups = np.arange(count)
        groups[dropped] = kept
        return np.unique(groups, return_inverse=True)[1], bool(alike[dropped, kept])

    def two_alike(self, second_opinion: Callable[[], float]) -> bool:
        """Whether the only two groups are one voice, asking again unless GE2E is sure."""
        lesser, changes = self.seconds.min(), min(self.changes[0, 1], _TAKING_TURNS)
        cosine = np.mean([np.dot(*unit(sums)) for sums in (self.heard, self.cells)])
        if cosine > _SURELY_ALIKE - _SHORT_S / lesser:
            return True
        start, short_s, each_change = _SECOND_OPINION
        return second_opinion() > start - short_s / lesser + each_change * changes

    def _needed(self, lesser: np.ndarray) -> np.ndarray:
        crowd = len(self.seconds) > 2
        changes = self.changes * (2 if crowd else 1)  # a third party often comes between them
        apart = np.interp(changes, [_FEW_CHANGES, _TAKING_TURNS], [1, 0])
        doubt = apart * _NO_TURNS * (1 + (_ONE_LINE_S / lesser) ** 2)
        return _ALIKE - _SHORT_S / lesser - doubt - _CROWD * crowd

    def _cap(self, lesser: np.ndarray) -> np.ndarray:
        excess = np.maximum.outer(self.seconds, self.seconds) / np.maximum(4 * lesser, _LONG_S)
        return _MOST_ALIKE - _ODD * np.log(excess.clip(min=1))
