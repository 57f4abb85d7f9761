"""Which two clusters to merge next, and whether they are one speaker.

A logistic regression turns what is known of a pair into the log-odds that it is one speaker.
"""

from dataclasses import dataclass

import numpy as np

from models.diarisation.embeddings import SEGMENT_S, BlockEmbeddings
from models.signal.speech import LEAST_SPEECH_S
from models.units import Floats
from models.voiceprint import unit

# The weights were fitted, and then adjusted, on built calls of the tuning speakers and on real
# meetings (docs/data/voices.md). They suit the bundled networks: measure again if those change.
_CONSTANT, _TRIDENT, _GE2E = -12.6, 9.6, 9.0  # the last two weigh each network's cosine
_BREVITY, _AMPLE_S = 6.5, 15  # a few words embed poorly, which lowers their cosines
_SHARE = -4.2  # of the smaller cluster in the pair: a speaker's odd passage is a small share
_NARROWBAND = -1.1  # a telephone line raises everyone's cosines
# The rest are set by hand. A long monologue has more odd passages, so _MONOLOGUE is added each time
# the larger cluster grows by a factor of e beyond both _MONOLOGUE_S and four times the smaller.
_MONOLOGUE, _MONOLOGUE_S = 0.7, 120
_CHANGES, _MONOLOGUE_PRIORS = (3, 5), (1.6, -0.2)  # the prior at so many changes of speaker
_TWO_PARTY_PRIOR = 1.3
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
        seconds = self.seconds.clip(min=SEGMENT_S)
        smaller, larger = np.minimum.outer(seconds, seconds), np.maximum.outer(seconds, seconds)
        noise = 1 / seconds.clip(max=_AMPLE_S)
        monologue = larger / np.maximum(4 * smaller, _MONOLOGUE_S)
        return (
            _CONSTANT
            + _TRIDENT * unit(self.by_trident) @ unit(self.by_trident).T
            + _GE2E * unit(self.by_ge2e) @ unit(self.by_ge2e).T
            + _BREVITY * np.sqrt(np.add.outer(noise, noise))
            + _SHARE * smaller / (smaller + larger)
            + _NARROWBAND * self.narrowband
            + _MONOLOGUE * np.log(monologue.clip(min=1))
        )

    def next_merge(self) -> tuple[np.ndarray, float]:
        """Each cluster's label once the best pair is merged, and that pair's log-odds.

        A spurious cluster joins its nearest before any other pair is merged, and beyond doubt.
        """
        log_odds, spurious = self.log_odds(), self.spurious
        np.fill_diagonal(log_odds, -np.inf)
        if spurious.any():
            log_odds[~spurious] = -np.inf
        dropped, kept = np.unravel_index(log_odds.argmax(), log_odds.shape)
        labels = np.arange(len(log_odds))
        labels[dropped] = kept
        odds = np.inf if spurious.any() else float(log_odds[dropped, kept])
        return np.unique(labels, return_inverse=True)[1], odds

    def prior(self) -> float:
        """The log-odds of one speaker fewer than there are clusters, before any sound is compared.

        One speaker's sessions and moods differ too, but they seldom take turns. And most calls have
        two parties.
        """
        if len(self.seconds) != 2:
            return _TWO_PARTY_PRIOR * (len(self.seconds) == 3)
        return float(np.interp(self.changes[0, 1], _CHANGES, _MONOLOGUE_PRIORS))
