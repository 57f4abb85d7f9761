"""Which two clusters to merge next, and whether they are one speaker.

Each cluster has two sums of GE2E embeddings. The *exclusive* sum has only embeddings that heard
nothing but that cluster. The sum *by segment* covers all of the cluster's speech, but near a change
of speaker it holds some of the neighbour's. A pair's cosine is the mean of those of the two sums.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from models.diarisation.embeddings import SEGMENT_S, BlockEmbeddings
from models.signal.speech import LEAST_SPEECH_S
from models.units import Floats
from models.voiceprint import unit

# Two clusters are one speaker if their cosine is above a threshold. It starts at _THRESHOLD, and
# the penalties lower it where a split would rest on weak evidence.
_THRESHOLD = 0.8
_SHORT_PENALTY_S = 0.25  # divided by the smaller cluster's seconds: a few words embed poorly
# One speaker's sessions and moods differ too, so clusters that don't take turns must differ more.
# This penalty doubles if the smaller cluster lasts only _ONE_SENTENCE_S.
_NO_TURNS_PENALTY, _ONE_SENTENCE_S = 0.15, 4
# The penalty is full up to _FEW_CHANGES changes between the two, and falls to 0 at _TAKING_TURNS.
_FEW_CHANGES, _TAKING_TURNS = 3, 5
_THIRD_SPEAKER_PENALTY = 0.08  # most calls have two parties
# Two clusters are also one speaker if the cosine of their exclusive sums alone is above
# _EXCLUSIVE_THRESHOLD. A long monologue has unusual passages, so that threshold falls by
# _MONOLOGUE_PENALTY each time the larger cluster grows by a factor of e beyond both _MONOLOGUE_S
# and four times the smaller one.
_EXCLUSIVE_THRESHOLD, _MONOLOGUE_PENALTY, _MONOLOGUE_S = 0.72, 0.1, 120
# In a long call, both parties' breaths and hesitations form a cluster of many very short turns.
_MANY_TURNS, _SHORT_TURN_S = 10, 0.8
# Before the last two clusters are merged, they are rescored: compared again by the Trident
# network's plain voice. That is skipped if GE2E's cosine is above this.
_NO_RESCORING_ABOVE = 0.85
# The rescored cosine's threshold falls for a short cluster, and rises with each change between the
# two. These values fit the bundled weights: measure again if those change.
_RESCORED_THRESHOLD, _RESCORED_SHORT_PENALTY_S, _RESCORED_PER_CHANGE = 0.38, 0.7, 0.04
# Pairs with a small cluster, and pairs that take no turns, are merged earlier.
_SMALL_PRIORITY_S, _NO_TURNS_PRIORITY = 0.5, 0.1
# This much of the sum by segment is added to the exclusive sum, which would otherwise be empty for
# a cluster of very short turns.
_BY_SEGMENT_WEIGHT = 0.05


@dataclass(frozen=True, eq=False)
class ClusterStatistics:
    """Sums over each cluster, so merging two clusters adds their rows. Embeddings are GE2E's."""

    exclusive: Floats  # (cluster, dimension)
    by_segment: Floats  # (cluster, dimension)
    seconds: np.ndarray  # (cluster,)
    changes: np.ndarray  # (cluster, cluster): how often one follows the other, in either order

    @classmethod
    def of(cls, block: BlockEmbeddings, labels: np.ndarray, count: int) -> "ClusterStatistics":
        follows = np.bincount(labels[:-1] * count + labels[1:], minlength=count**2)
        follows = follows.reshape(count, count)
        seconds = np.bincount(labels, minlength=count) * SEGMENT_S
        by_segment = (labels == np.arange(count)[:, None]) @ block.by_ge2e
        exclusive = block.exclusive_sums(labels, count) + _BY_SEGMENT_WEIGHT * by_segment
        return cls(exclusive, by_segment, seconds, follows + follows.T)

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
            self.exclusive + other.exclusive,
            self.by_segment + other.by_segment,
            self.seconds + other.seconds,
            self.changes + other.changes,
        )

    def relabelled(self, labels: np.ndarray, count: int) -> "ClusterStatistics":
        """The statistics of `count` clusters, where old cluster k has become `labels[k]`."""
        into = (labels == np.arange(count)[:, None]).astype(np.float32)
        return ClusterStatistics(
            into @ self.exclusive,
            into @ self.by_segment,
            into @ self.seconds,
            into @ self.changes @ into.T,
        )

    def next_merge(self) -> tuple[np.ndarray, bool]:
        """Each cluster's label once the best pair is merged, and whether that is one speaker."""
        count, smaller_s = len(self.seconds), np.minimum.outer(self.seconds, self.seconds)
        exclusive, by_segment = (
            unit(sums) @ unit(sums).T for sums in (self.exclusive, self.by_segment)
        )
        cosines = (exclusive + by_segment) / 2
        same = cosines > self._threshold(smaller_s)
        same |= exclusive > self._exclusive_threshold(smaller_s)
        no_turns = ((_TAKING_TURNS - self.changes) / (_TAKING_TURNS - 1)).clip(0, 1)
        # The 4 here and the 10 below only need to outweigh the other terms: pairs that are one
        # speaker are merged before pairs that aren't.
        priority = (
            cosines + _SMALL_PRIORITY_S / smaller_s + _NO_TURNS_PRIORITY * no_turns + 4 * same
        )
        # A spurious cluster joins its nearest cluster before any other pair is merged.
        priority[self.spurious] = cosines[self.spurious] + 10
        same[self.spurious] = True
        np.fill_diagonal(priority, -np.inf)
        dropped, kept = np.unravel_index(priority.argmax(), priority.shape)
        labels = np.arange(count)
        labels[dropped] = kept
        return np.unique(labels, return_inverse=True)[1], bool(same[dropped, kept])

    def confirms_last_merge(self, rescore: Callable[[], float]) -> bool:
        """Whether the last two clusters are one speaker.

        `rescore` gives the cosine of their plain voices, and is called only if GE2E isn't sure.
        """
        smaller_s, changes = self.seconds.min(), min(self.changes[0, 1], _TAKING_TURNS)
        cosine = np.mean([np.dot(*unit(sums)) for sums in (self.exclusive, self.by_segment)])
        if cosine > _NO_RESCORING_ABOVE - _SHORT_PENALTY_S / smaller_s:
            return True
        threshold = _RESCORED_THRESHOLD - _RESCORED_SHORT_PENALTY_S / smaller_s
        return rescore() > threshold + _RESCORED_PER_CHANGE * changes

    def _threshold(self, smaller_s: np.ndarray) -> np.ndarray:
        has_third = len(self.seconds) > 2
        changes = self.changes * (2 if has_third else 1)  # a third party often speaks between them
        no_turns = np.interp(changes, [_FEW_CHANGES, _TAKING_TURNS], [1, 0])
        penalty = no_turns * _NO_TURNS_PENALTY * (1 + (_ONE_SENTENCE_S / smaller_s) ** 2)
        return (
            _THRESHOLD - _SHORT_PENALTY_S / smaller_s - penalty - _THIRD_SPEAKER_PENALTY * has_third
        )

    def _exclusive_threshold(self, smaller_s: np.ndarray) -> np.ndarray:
        larger_s = np.maximum.outer(self.seconds, self.seconds)
        excess = larger_s / np.maximum(4 * smaller_s, _MONOLOGUE_S)
        return _EXCLUSIVE_THRESHOLD - _MONOLOGUE_PENALTY * np.log(excess.clip(min=1))
