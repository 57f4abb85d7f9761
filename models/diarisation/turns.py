"""From what was heard along a leg to the ranges of each of its voices.

The speech is first cut into too many groups. Then, in turn, every cell goes to the group that it
sounds like, and the two groups that are most alike become one, until those left all differ.
"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from models.diarisation.lone_turns import lone_turn
from models.diarisation.readings import CELL_S, Readings
from models.diarisation.tally import Tally
from models.diarisation.timeline import divide, snapped
from models.selection import merged
from models.units import Floats, Range
from models.voiceprint import unit

_CHANGE_COST, _CHANGE_COST_AT_PAUSE = 0.45, 0.05  # in both networks' cosines, summed over cells
_SNAP_S = 0.25  # a change this near a pause is put on it
_PIECE, _PIECE_STRIDE = 4, 2  # cells: what the first groups are made of
_FIRST_GROUP_S, _MOST_FIRST_GROUPS = 4, 16  # in a block
_SPARE_GROUPS = 5  # kept until all blocks are in, so that one who says little in each is not lost

_Labels = list[np.ndarray]  # for each block, the group of each cell


def find_voices(blocks: Sequence[Readings], count: int | None = None) -> list[tuple[Range, ...]]:
    """Each voice's ranges, which between them cover the speech. `count` asks for that many."""
    labels = [_first_groups(block, count) for block in blocks]
    if len(blocks) > 1:
        spare = (count or 0) + _SPARE_GROUPS
        labels = [_settled([b], [own], spare)[0] for b, own in zip(blocks, labels, strict=True)]
        labels = _linked(blocks, labels, 2 * spare)
    labels = _settled(blocks, labels, count or 1, count or math.inf)
    if count is None and len(blocks) == 1 and _groups(labels) == 1:
        labels = labels if (apart := lone_turn(blocks[0])) is None else [apart]
    voices: list[list[Range]] = [[] for _ in range(_groups(labels))]
    for block, own in zip(blocks, labels, strict=True):
        changes = np.flatnonzero(np.diff(own)) + 1
        turns = divide(block.ranges, snapped(changes * CELL_S, block.pauses(), _SNAP_S))
        for who, turn in zip(own[np.r_[0, changes]], turns, strict=True):
            voices[who] += turn
    return [merged(ranges) for ranges in voices if ranges]


def _first_groups(block: Readings, count: int | None) -> np.ndarray:
    if block.length <= _PIECE:
        return np.zeros(block.length, int)
    sounds = block.sounds()
    spans = np.arange(0, block.length, _PIECE_STRIDE)[:, None] + np.arange(_PIECE)
    pieces = [unit(cells.take(spans, axis=0, mode="clip").sum(axis=1)) for cells in sounds]
    natural = min(1 + int(block.length * CELL_S / _FIRST_GROUP_S), _MOST_FIRST_GROUPS)
    tree = linkage(np.hstack(pieces), "ward")
    groups = fcluster(tree, max(natural, 2, 2 * (count or 0)), "maxclust")
    members = groups == np.unique(groups)[:, None]
    scores = _scores(sounds, [members @ own for own in pieces])
    # A search can drop a group, and then there might be fewer than the analyst asked for.
    return _renumbered([scores.argmax(axis=1) if count else _best_path(scores, block.pauses())])[0]


def _settled(
    blocks: Sequence[Readings], labels: _Labels, least: int, most: float = math.inf
) -> _Labels:
    while _groups(labels) > 1:
        better = _reassigned(blocks, labels)
        if _groups(better) >= least:
            labels = better
        groups = _groups(labels)
        if groups == 1:
            break
        first, *rest = (Tally.of(b, own, groups) for b, own in zip(blocks, labels, strict=True))
        tally = sum(rest, first)
        merging, alike = tally.closest()
        if not tally.scraps.any():
            if groups <= least:
                break
            if groups == 2 <= most and len(blocks) == 1 and (ask := blocks[0].second_opinion):
                alike = alike and tally.two_alike(partial(ask, labels[0]))
            if groups <= most and not alike:
                break
        labels = [merging[own] for own in labels]
    return labels


def _linked(blocks: Sequence[Readings], labels: _Labels, least: int) -> _Labels:
    """Number the blocks' groups alike. Each meets only the voices so far, so time stays linear."""
    known: Tally | None = None
    count, numbers, firsts = 0, np.zeros(0, int), []
    for block, own in zip(blocks, labels, strict=True):
        firsts.append(len(numbers))
        before, count = count, count + _groups([own])
        numbers = np.r_[numbers, before:count]
        tally = Tally.of(block, own + before, count)
        known = tally + known.regrouped(np.arange(before), count) if known else tally
        while count > least:
            merging, alike = known.closest()
            if not alike:
                break
            count -= 1
            known, numbers = known.regrouped(merging, count), merging[numbers]
    return [numbers[first + own] for first, own in zip(firsts, labels, strict=True)]


def _reassigned(blocks: Sequence[Readings], labels: _Labels) -> _Labels:
    every = np.arange(_groups(labels))[:, None]
    sums = [
        [(own == every) @ cells for cells in block.sounds()]
        for block, own in zip(blocks, labels, strict=True)
    ]
    centres = [np.sum(parts, axis=0) for parts in zip(*sums, strict=True)]
    return _renumbered([_best_path(_scores(b.sounds(), centres), b.pauses()) for b in blocks])


def _scores(sounds: Sequence[Floats], centres: Sequence[Floats]) -> Floats:
    """(cell, group), summed over the networks."""
    return np.hstack(sounds) @ np.hstack([unit(own) for own in centres]).T


def _best_path(scores: Floats, pauses: np.ndarray) -> np.ndarray:
    """Viterbi's search through (cell, group), where a change of group has a cost."""
    costs = np.full(len(scores), _CHANGE_COST, np.float32)
    costs.put(np.round(pauses / CELL_S).astype(int), _CHANGE_COST_AT_PAUSE, mode="clip")
    totals = scores.copy()
    for cell in range(1, len(totals)):
        before = totals[cell - 1]
        totals[cell] += np.maximum(before - before.max(), -costs[cell])
    best = totals.argmax(axis=1)
    behind = totals.max(axis=1, keepdims=True) - totals
    path = best.copy()
    for cell in range(len(totals) - 1, 0, -1):
        if behind[cell - 1, path[cell]] <= costs[cell]:
            path[cell - 1] = path[cell]
    return path


def _groups(labels: _Labels) -> int:
    return 1 + max(int(own.max()) for own in labels)


def _renumbered(labels: _Labels) -> _Labels:
    used = np.unique(np.concatenate(labels))
    return [np.searchsorted(used, own) for own in labels]
