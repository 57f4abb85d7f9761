"""Which two clusters to merge next, and whether they are one speaker.

A weighted sum turns what is known of a pair into the log-odds that it is one speaker.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.diarisation.embeddings import SEGMENT_S, BlockEmbeddings
from models.signal.speech import LEAST_SPEECH_S
from models.units import Floats
from models.voiceprint import unit

# Each piece of evidence's weight in the log-odds. They suit the bundled networks: if those change,
# refit them with tools/fit_merging.py.
WEIGHTS = {
    "constant": -12.6,
    "trident": 9.6,
    "ge2e": 9.0,
    "brevity": 6.5,
    "share": -4.2,
    "narrowband": -1.1,
    "contrast": 3.0,
    "last pair": -0.2,
    "few changes": 1.8,
    "third party": 0.7,
}
_AMPLE_S = 15  # more speech than this embeds no better
_FEW_CHANGES, _MANY_CHANGES = 3, 5  # of speaker
# The rest are set by hand. A long monologue has more odd passages, so _MONOLOGUE is added each time
# the larger cluster grows by a factor of e beyond both _MONOLOGUE_S and four times the smaller.
_MONOLOGUE, _MONOLOGUE_S = 0.7, 120
# In a long call, both parties' breaths and hesitations form a cluster of many very short turns.
_MANY_TURNS, _SHORT_TURN_S = 10, 0.8
# An embedding that also heard a neighbouring turn makes two speakers seem alike. It still counts
# this much, or a cluster of very short turns would have none.
_BLURRED_WEIGHT = 0.05


@dataclass(frozen=True, eq=False)
class ClusterStatistics:
    """Sums over each cluster, so merging two clusters adds their rows."""

    by_ge2e: Floats  # (cluster, dimension)
    by_trident: Floats  # (cluster, dimension)
    seconds: np.ndarray  # (cluster,)
    changes: np.ndarray  # (cluster, cluster): how often one follows the other, in either order
    narrowband: bool = False

    @classmethod
    def of(cls, block: BlockEmbeddings, labels: np.ndarray, count: int) -> "ClusterStatistics":
        follows = np.bincount(labels[:-1] * count + labels[1:], minlength=count**2)
        follows = follows.reshape(count, count)
        members = (labels == np.arange(count)[:, None]).astype(np.float32)
        around = np.pad(labels, 1, "edge")
        inner = np.where((around[:-2] == labels) & (around[2:] == labels), 1, _BLURRED_WEIGHT)
        return cls(
            block.exclusive_sums(labels, count) + _BLURRED_WEIGHT * members @ block.by_ge2e,
            (members * inner).astype(np.float32) @ block.by_trident.astype(np.float32),
            members.sum(axis=1) * SEGMENT_S,
            follows + follows.T,
            block.narrowband,
        )

    @property
    def spurious(self) -> np.ndarray:
        """Which clusters can't be a voice.

        A cluster is spurious if it is too short to search with, or if it is one of three or more
        and consists of many very short turns.
        """
        turns = (self.changes.sum(axis=1) - self.changes.diagonal()) / 2
        fragmented = (turns >= _MANY_TURNS) & (self.seconds < _SHORT_TURN_S * turns)
        return (self.seconds < LEAST_SPEECH_S + 1.5 * SEGMENT_S) | (fragmented & (len(turns) > 2))

    def __add__(self, other: "ClusterStatistics") -> "ClusterStatistics":
        return ClusterStatistics(
            self.by_ge2e + other.by_ge2e,
            self.by_trident + other.by_trident,
            self.seconds + other.seconds,
            self.changes + other.changes,
            self.narrowband and other.narrowband,
        )

    def relabelled(self, labels: np.ndarray, count: int) -> "ClusterStatistics":
        """The statistics of `count` clusters, where old cluster k has become `labels[k]`."""
        into = (labels == np.arange(count)[:, None]).astype(np.float32)
        return ClusterStatistics(
            into @ self.by_ge2e,
            into @ self.by_trident,
            into @ self.seconds,
            into @ self.changes @ into.T,
            self.narrowband,
        )

    def log_odds(self) -> np.ndarray:
        """(cluster, cluster): that the two are one speaker."""
        smaller, larger = self._lengths()
        monologue = larger / np.maximum(4 * smaller, _MONOLOGUE_S)
        weighed = sum(WEIGHTS[name] * each for name, each in self._of_pairs().items())
        return weighed + _MONOLOGUE * np.log(monologue.clip(min=1))

    def next_merge(self) -> tuple[np.ndarray, float]:
        """Each cluster's label once the best pair is merged, and that pair's log-odds.

        A spurious cluster joins its nearest before any other pair is merged, and beyond doubt.
        """
        dropped, kept = self._best_pair
        labels = np.arange(len(self.seconds))
        labels[dropped] = kept
        odds = np.inf if self.spurious.any() else float(self.log_odds()[dropped, kept])
        return np.unique(labels, return_inverse=True)[1], odds

    def prior(self) -> float:
        """What the call as a whole adds to the log-odds of the next merge."""
        return sum(WEIGHTS[name] * each for name, each in self._of_call().items())

    def evidence(self) -> dict[str, float]:
        """All that `WEIGHTS` weigh, for the next merge."""
        of_pair = {name: float(each[self._best_pair]) for name, each in self._of_pairs().items()}
        return of_pair | self._of_call()

    @cached_property
    def _best_pair(self) -> tuple[int, int]:
        log_odds, spurious = self.log_odds(), self.spurious
        np.fill_diagonal(log_odds, -np.inf)
        if spurious.any():
            log_odds[~spurious] = -np.inf
        return divmod(int(log_odds.argmax()), len(log_odds))

    def _lengths(self) -> tuple[np.ndarray, np.ndarray]:
        """(cluster, cluster): the seconds of the smaller, and of the larger."""
        seconds = self.seconds.clip(min=SEGMENT_S)
        return np.minimum.outer(seconds, seconds), np.maximum.outer(seconds, seconds)

    def _of_pairs(self) -> dict[str, np.ndarray]:
        """Evidence as (cluster, cluster)."""
        smaller, larger = self._lengths()
        return {
            "constant": np.ones_like(smaller),
            "trident": _cosines(self.by_trident),
            "ge2e": _cosines(self.by_ge2e),
            # A few words embed poorly, which lowers their cosines.
            "brevity": np.sqrt(1 / smaller.clip(max=_AMPLE_S) + 1 / larger.clip(max=_AMPLE_S)),
            # A speaker's odd passage is a small share of the pair.
            "share": smaller / (smaller + larger),
            # A telephone line raises everyone's cosines.
            "narrowband": np.full_like(smaller, self.narrowband),
        }

    def _of_call(self) -> dict[str, float]:
        count, pair = len(self.seconds), list(self._best_pair)
        cosines, others = _cosines(self.by_trident), np.delete(np.arange(count), pair)
        contrast = 0.0
        if len(others):
            to_others = np.average(cosines[pair].mean(axis=0)[others], 0, self.seconds[others])
            contrast = float(cosines[self._best_pair] - to_others)
        few = np.interp(self.changes[self._best_pair], (_FEW_CHANGES, _MANY_CHANGES), (1, 0))
        return {
            # The other clusters show how alike two people sound in this room and on this line.
            "contrast": contrast,
            "last pair": count == 2,
            # One speaker's sessions and moods differ too, but they seldom take turns.
            "few changes": float(few) * (count == 2),
            # Most calls have two parties.
            "third party": count == 3,
        }


def _cosines(sums: Floats) -> Floats:
    return unit(sums) @ unit(sums).T
