"""Dividing one leg among its speakers, by agglomerative clustering with resegmentation.

The segments start in too many clusters. Then two steps alternate: each segment moves to the cluster
that fits it best, and the two most similar clusters are merged. The likeliest step is kept.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from models.diarisation.embeddings import SEGMENT_S, BlockEmbeddings
from models.diarisation.known_people import KnownVoice
from models.diarisation.merging import ClusterStatistics
from models.diarisation.timeline import divide, snapped
from models.selection import merged
from models.units import Floats, Range
from models.voiceprint import unit

_CHANGE_COST, _CHANGE_COST_AT_PAUSE = 0.6, 0.07  # in the units of `_scores`
_SNAP_S = 0.25  # a change of speaker this near a pause is moved onto it
_RUN, _RUN_STRIDE = 4, 2  # segments: the first clusters are found among runs of this length
# A block starts with a cluster for every 2.5 s, and at most 16.
_FIRST_CLUSTER_S, _MOST_FIRST_CLUSTERS = 2.5, 16
# Each block keeps extra clusters until all are linked, or a speaker who says little would be lost.
_SPARE_CLUSTERS = 5

_Blocks = Sequence[BlockEmbeddings]
_Labels = list[np.ndarray]  # for each block, the cluster of each segment


def find_voices(
    blocks: _Blocks, count: int | None = None, known: Sequence[KnownVoice] = ()
) -> list[tuple[Range, ...]]:
    """Each voice's ranges, which between them cover the speech.

    `count` asks for that many. Otherwise each of the `known` people can add a voice.
    """
    labels = _linked_clusters(blocks, count)
    labels = _merged_to(blocks, labels, count) if count else _likeliest(blocks, labels)
    for person in () if count else known:
        labels = _with_person(blocks, labels, person)
    voices: list[list[Range]] = [[] for _ in range(_cluster_count(labels))]
    for block, own in zip(blocks, labels, strict=True):
        changes = np.flatnonzero(np.diff(own)) + 1
        turns = divide(block.ranges, snapped(changes * SEGMENT_S, block.pauses(), _SNAP_S))
        for cluster, turn in zip(own[np.r_[0, changes]], turns, strict=True):
            voices[cluster] += turn
    return [merged(ranges) for ranges in voices if ranges]


def every_step(blocks: _Blocks) -> Iterator[tuple[_Labels, ClusterStatistics]]:
    """The clusters before each merge, down to one. The number of voices is chosen among these."""
    return _steps(blocks, _linked_clusters(blocks, None), 1)


def _linked_clusters(blocks: _Blocks, count: int | None) -> _Labels:
    """The clusters that merging starts from, numbered across the blocks."""
    labels = [_first_clusters(block, count) for block in blocks]
    if len(blocks) == 1:
        return labels
    spare = (count or 0) + _SPARE_CLUSTERS
    labels = [_merged_to([b], [own], spare)[0] for b, own in zip(blocks, labels, strict=True)]
    return _link_blocks(blocks, labels, 2 * spare)


def _first_clusters(block: BlockEmbeddings, count: int | None) -> np.ndarray:
    """Each segment's first cluster, by Ward's method. There are more clusters than speakers."""
    if block.length <= _RUN:
        return np.zeros(block.length, int)
    embeddings = block.by_network()
    segments = np.arange(0, block.length, _RUN_STRIDE)[:, None] + np.arange(_RUN)
    runs = [unit(own.take(segments, axis=0, mode="clip").sum(axis=1)) for own in embeddings]
    by_length = min(1 + int(block.length * SEGMENT_S / _FIRST_CLUSTER_S), _MOST_FIRST_CLUSTERS)
    tree = linkage(np.hstack(runs), "ward")
    clusters = fcluster(tree, max(by_length, 2, 2 * (count or 0)), "maxclust")
    members = clusters == np.unique(clusters)[:, None]
    scores = _scores(embeddings, [members @ own for own in runs])
    # Viterbi decoding can empty a cluster, which might leave fewer than the analyst asked for.
    return _renumbered([scores.argmax(axis=1) if count else _viterbi(scores, block.pauses())])[0]


def _likeliest(blocks: _Blocks, labels: _Labels) -> _Labels:
    """Merge down to one cluster, and return the step that the merges' log-odds favour most.

    All the merges count together, because two clusters that each mix several people are alike.
    """
    best, lead = labels, 0.0  # the log-odds of the current step over the best so far
    for step, statistics in _steps(blocks, labels, 1):
        if lead >= 0:
            best, lead = step, 0.0
        if len(statistics.seconds) > 1:
            lead += statistics.next_merge()[1] + statistics.prior()
    return best


def _with_person(blocks: _Blocks, labels: _Labels, person: KnownVoice) -> _Labels:
    """Grow a cluster from the speech most like the person. Unless it is theirs, change nothing."""
    count, pairs = _cluster_count(labels), zip(person.seed(blocks), labels, strict=True)
    grown = _renumbered([np.where(seed, count, own) for seed, own in pairs])
    grown = _resegment(blocks, _resegment(blocks, grown))
    added = _cluster_count(grown) > count and person.owns_last(_statistics(blocks, grown))
    return grown if added else labels


def _merged_to(blocks: _Blocks, labels: _Labels, count: int) -> _Labels:
    *_, (last, _) = _steps(blocks, labels, count)
    return last


def _steps(
    blocks: _Blocks, labels: _Labels, least: int
) -> Iterator[tuple[_Labels, ClusterStatistics]]:
    """Resegment and merge in turn, until `least` clusters are left and none is spurious."""
    while True:
        if _cluster_count(labels) > 1:
            resegmented = _resegment(blocks, labels)
            labels = resegmented if _cluster_count(resegmented) >= least else labels
        count, statistics = _cluster_count(labels), _statistics(blocks, labels)
        yield labels, statistics
        if count == 1 or (count <= least and not statistics.spurious.any()):
            return
        new_labels, _ = statistics.next_merge()
        labels = [new_labels[own] for own in labels]


def _statistics(blocks: _Blocks, labels: _Labels) -> ClusterStatistics:
    count, pairs = _cluster_count(labels), zip(blocks, labels, strict=True)
    first, *rest = (ClusterStatistics.of(block, own, count) for block, own in pairs)
    return sum(rest, first)


def _link_blocks(blocks: _Blocks, labels: _Labels, least: int) -> _Labels:
    """Give a speaker the same label in every block.

    Each block is compared only with the clusters merged so far, so the time grows linearly.
    """
    so_far: ClusterStatistics | None = None
    count, offsets = 0, []
    linked = np.zeros(0, int)  # the shared label of each cluster of each block, end to end
    for block, own in zip(blocks, labels, strict=True):
        offsets.append(len(linked))
        before, count = count, count + _cluster_count([own])
        linked = np.r_[linked, before:count]
        added = ClusterStatistics.of(block, own + before, count)
        so_far = added + so_far.relabelled(np.arange(before), count) if so_far else added
        while count > least:
            new_labels, log_odds = so_far.next_merge()
            if log_odds < 0:
                break
            count -= 1
            so_far, linked = so_far.relabelled(new_labels, count), new_labels[linked]
    return [linked[offset + own] for offset, own in zip(offsets, labels, strict=True)]


def _resegment(blocks: _Blocks, labels: _Labels) -> _Labels:
    """Move each segment to the cluster whose centroid fits it best."""
    clusters = np.arange(_cluster_count(labels))[:, None]
    sums = [
        [(own == clusters) @ embeddings for embeddings in block.by_network()]
        for block, own in zip(blocks, labels, strict=True)
    ]
    centroids = [np.sum(parts, axis=0) for parts in zip(*sums, strict=True)]
    return _renumbered([_viterbi(_scores(b.by_network(), centroids), b.pauses()) for b in blocks])


def _scores(embeddings: Sequence[Floats], centroids: Sequence[Floats]) -> Floats:
    """(segment, cluster): the similarity to each centroid, summed over the networks."""
    return np.hstack(embeddings) @ np.hstack([unit(own) for own in centroids]).T


def _viterbi(scores: Floats, pauses: np.ndarray) -> np.ndarray:
    """The best path through (segment, cluster), where each change of cluster has a cost."""
    costs = np.full(len(scores), _CHANGE_COST, np.float32)
    costs.put(np.round(pauses / SEGMENT_S).astype(int), _CHANGE_COST_AT_PAUSE, mode="clip")
    totals = scores.copy()
    for segment in range(1, len(totals)):
        before = totals[segment - 1]
        totals[segment] += np.maximum(before - before.max(), -costs[segment])
    path = totals.argmax(axis=1)
    behind = totals.max(axis=1, keepdims=True) - totals
    for segment in range(len(totals) - 1, 0, -1):
        if behind[segment - 1, path[segment]] <= costs[segment]:
            path[segment - 1] = path[segment]
    return path


def _cluster_count(labels: _Labels) -> int:
    return 1 + max(int(own.max()) for own in labels)


def _renumbered(labels: _Labels) -> _Labels:
    """The same clusters, numbered from 0 without gaps."""
    used = np.unique(np.concatenate(labels))
    return [np.searchsorted(used, own) for own in labels]
