"""Where a known person may be speaking, and whether a cluster is their own voice.

Their reference only proposes a cluster. The call's own sound then decides which speech it gets.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from models.diarisation.embeddings import BlockEmbeddings
from models.diarisation.merging import ClusterStatistics
from models.units import Floats
from models.voiceprint import unit

_RUN, _SEED = 5, 10  # segments: likeness is averaged over a run, and the likest begin the cluster
# These were chosen on built calls of the tuning speakers. A likeness is a mean of two cosines.
_LEAST_LIKENESS = 0.6
_LEAST_LEAD = 0.2  # in likeness over every other cluster, so that the person has no voice yet
_MOST_LOG_ODDS = 1.5  # that the cluster is one speaker with another


@dataclass(frozen=True, eq=False)
class KnownVoice:
    """The embeddings of a known person's reference."""

    centroid: Floats  # each network's unit mean, joined
    statistics: ClusterStatistics  # of one cluster

    @classmethod
    def of(cls, block: BlockEmbeddings) -> "KnownVoice":
        centroid = np.hstack([unit(own.sum(axis=0)) for own in block.by_network()])
        return cls(centroid, ClusterStatistics.of(block, np.zeros(block.length, int), 1))

    def seed(self, blocks: Sequence[BlockEmbeddings]) -> list[np.ndarray]:
        """For each block, (segment,): true for the few segments that are most like the person."""
        scores = [uniform_filter1d(np.hstack(b.by_network()) @ self.centroid, _RUN) for b in blocks]
        least = np.sort(np.concatenate(scores))[-_SEED:][0]
        return [own >= least for own in scores]

    def owns_last(self, clusters: ClusterStatistics) -> bool:
        """Whether the last cluster is this person, and no other is."""
        own = self.statistics
        likeness = (
            unit(clusters.by_trident) @ unit(own.by_trident[0])
            + unit(clusters.by_ge2e) @ unit(own.by_ge2e[0])
        ) / 2
        return bool(
            likeness[-1] > max(_LEAST_LIKENESS, likeness[:-1].max() + _LEAST_LEAD)
            and clusters.log_odds()[-1, :-1].max() < _MOST_LOG_ODDS
            and not clusters.spurious.any()
        )
