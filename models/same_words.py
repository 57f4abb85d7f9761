"""What a score loses when a call and a reference say the same words.

The same words make two strangers' pronunciation alike, by about as much as their scripts are. That
much is taken off the score, but only where the scripts are more alike than chance or one speaker's
habits would make them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.units import Floats, Seconds

_CHANCE = 0.09  # about one in twenty unrelated scripts has this cosine
# One speaker's scripts grow alike as they lengthen. The allowance for that is at most the first
# number, and half of it for a call of so many seconds.
_HABITS, _HABITS_S = 0.3, 300.0
_RAMP = 0.04  # the loss sets in over this range of cosines, so that no score jumps


@dataclass(frozen=True, eq=False)
class SameWords:
    """Each array has a row for each recording of a voiceprint."""

    queries: Floats  # these give the cosine of the recording's script with a template's
    least: Floats  # the cosine from which the words count as the same
    weights: Floats  # of the recording's pronunciation in the score

    @classmethod
    def of(cls, query: Floats, seconds: Seconds, weight: float) -> "SameWords":
        least = _CHANCE + _HABITS * seconds / (seconds + _HABITS_S)
        return cls(query[None], *np.array([[least], [weight]], np.float32))

    @classmethod
    def pooled(cls, recordings: Sequence["SameWords"], shares: np.ndarray) -> "SameWords":
        """A pooled query is scaled up to its usual length, and so are these weights."""
        queries = np.concatenate([each.queries for each in recordings])
        weights = np.concatenate([e.weights * s for e, s in zip(recordings, shares, strict=True)])
        weights *= weights.sum() / max(np.linalg.norm(weights @ queries), 1e-12)
        least = np.concatenate([each.least for each in recordings])
        return cls(queries, least, weights.astype(np.float32))

    def losses(self, templates: Floats) -> Floats:
        """(template,): never negative."""
        cosines = templates @ self.queries.T
        return (cosines * ((cosines - self.least) / _RAMP).clip(0, 1)) @ self.weights
