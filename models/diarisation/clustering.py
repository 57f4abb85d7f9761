"""Dividing one leg among its speakers, by agglomerative clustering with resegmentation.

The segments start in too many clusters. Then two steps alternate until all clusters differ: each
segment moves to the cluster that fits it best, and the two most similar clusters are merged.
"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from models.diarisation.embeddings import SEGMENT_S, BlockEmbeddings
from models.diarisation.lone_turns import lone_turn
from models.diarisation.merging import ClusterStatistics
from models.diarisation.timeline import divide, snapped
from models.selection import merged
from models.units import Floats, Range
from models.voiceprint import unit

_CHANGE_COST, _CHANGE_COST_AT_PAUSE = 0.45, 0.05  # in the units of `_scores`
_SNAP_S = 0.25  # a change of speaker this near a pause is moved onto it
_RUN, _RUN_STRIDE = 4, 2  # segments: the first clusters are found among runs of this length
# A block starts with a cluster for every 4 s, and at most 16.
_FIRST_CLUSTER_S, _MOST_FIRST_CLUSTERS = 4, 16
# Each block keeps extra clusters until all are linked, or a speaker who says little would be lost.
_SPARE_CLUSTERS = 5

_Blocks = Sequence[BlockEmbeddings]
_Labels = list[np.ndarray]  # for each block, the cluster of each segment


def find_voices(blocks: _Blocks, count: int | None = None) -> list[tuple[Range, ...]]:
    """Each voice's ranges, which between them cover the speech. `count` asks for that many."""
    labels = [_first_clusters(block, count) for block in blocks]
    if len(blocks) > 1:
        spare = (count or 0) + _SPARE_CLUSTERS
        labels = [_agglomerate([b], [own], spare)[0] for b, own in zip(blocks, labels, strict=True)]
        labels = _link_blocks(blocks, labels, 2 * spare)
    labels = _agglomerate(blocks, labels, count or 1, count or math.inf)
    if count is None and len(blocks) == 1 and _cluster_count(labels) == 1:
        labels = labels if (split := lone_turn(blocks[0])) is None else [split]
    voices: list[list[Range]] = [[] for _ in range(_cluster_count(labels))]
    for block, own in zip(blocks, labels, strict=True):
        changes = np.flatnonzero(np.diff(own)) + 1
        turns = divide(block.ranges, snapped(changes * SEGMENT_S, block.pauses(), _SNAP_S))
        for cluster, turn in zip(own[np.r_[0, changes]], turns, strict=True):
            voices[cluster] += turn
    return [merged(ranges) for ranges in voices if ranges]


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


def _agglomerate(blocks: _Blocks, labels: _Labels, least: int, most: float = math.inf) -> _Labels:
    """Resegment and merge until the clusters differ, and there are `least` to `most` of them."""
    while _cluster_count(labels) > 1:
        resegmented = _resegment(blocks, labels)
        if _cluster_count(resegmented) >= least:
            labels = resegmented
        count = _cluster_count(labels)
        if count == 1:
            break
        pairs = zip(blocks, labels, strict=True)
        first, *rest = (ClusterStatistics.of(block, own, count) for block, own in pairs)
        statistics = sum(rest, first)
        new_labels, same = statistics.next_merge()
        if not statistics.spurious.any():
            if count <= least:
                break
            if count == 2 <= most and len(blocks) == 1 and (rescore := blocks[0].rescore):
                same = same and statistics.confirms_last_merge(partial(rescore, labels[0]))
            if count <= most and not same:
                break
        labels = [new_labels[own] for own in labels]
    return labels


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
            new_labels, same = so_far.next_merge()
            if not same:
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
    """(segment, cluster): the similarity to each centroid, summed over the two networks."""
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
