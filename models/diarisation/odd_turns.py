"""The turns of one voice that sound least like the rest of it, wherever they stand.

Clustering must not split a single speaker, so it can miss an interviewer's short questions. These
turns are only proposals, made cheaply: about half of clean telephone clips have one.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np

from models.diarisation.embeddings import SEGMENT_S, BlockEmbeddings
from models.diarisation.merging import ClusterStatistics
from models.signal.speech import LEAST_SPEECH_S
from models.units import Range
from models.voiceprint import unit

_LEAST_PAUSE_S = 0.25
_LONGEST_TURN_S = 8.0  # unless it has no pause
_ODD_BELOW = 0.84  # the mean of GE2E's and the frame encoder's cosines, with the penalty
_SHORT_PENALTY_S = 0.1  # divided by the turn's seconds: a few words always differ a little
_MOST_TURNS = 12
_REST, _TURN, _TAKEN = range(3)


def odd_turns(blocks: Sequence[BlockEmbeddings]) -> list[tuple[Range, ...]]:
    """Each turn's ranges, oddest first. Together they hold at most half of the speech."""
    found = sorted(each for block in blocks for each in islice(_odd_in(block), _MOST_TURNS))
    return [ranges for _, ranges in found[:_MOST_TURNS]]


def _odd_in(block: BlockEmbeddings) -> Iterator[tuple[float, tuple[Range, ...]]]:
    """Take the oddest turn out, with its likeness to the rest, and judge the others without it."""
    spoken = np.r_[0, np.cumsum([end - start for start, end in block.ranges])]
    middles = (np.arange(block.length) + 0.5) * SEGMENT_S
    labels, spare_s = np.full(block.length, _REST), spoken[-1] / 2
    turns = [
        (block.ranges[first:last], seconds, (spoken[first] <= middles) & (middles < spoken[last]))
        for first, last, unbroken in _between_pauses(block.ranges)
        if (seconds := float(spoken[last] - spoken[first])) >= LEAST_SPEECH_S
        and (unbroken or seconds <= _LONGEST_TURN_S)
    ]
    while turns := [t for t in turns if t[1] <= spare_s and (labels[t[2]] == _REST).all()]:
        likeness = [
            _likeness(block, np.where(segments, _TURN, labels)) + _SHORT_PENALTY_S / seconds
            for _, seconds, segments in turns
        ]
        if min(likeness) > _ODD_BELOW:
            return
        ranges, seconds, segments = turns[int(np.argmin(likeness))]
        yield min(likeness), ranges
        labels[segments], spare_s = _TAKEN, spare_s - seconds


def _between_pauses(ranges: Sequence[Range]) -> Iterator[tuple[int, int, bool]]:
    """Each slice of the ranges that has a pause at both ends, and whether it has none within."""
    pauses = (k for k in range(1, len(ranges)) if ranges[k][0] - ranges[k - 1][1] >= _LEAST_PAUSE_S)
    for (before, first), (after, last) in combinations(enumerate([0, *pauses, len(ranges)]), 2):
        yield first, last, after == before + 1


def _likeness(block: BlockEmbeddings, labels: np.ndarray) -> float:
    sides = [_REST, _TURN]
    by_ge2e = ClusterStatistics.of(block, labels, _TAKEN + 1).exclusive[sides]
    by_frames = [block.by_frame_encoder[labels == k].sum(axis=0, dtype=np.float32) for k in sides]
    return float(np.dot(*unit(by_ge2e)) + np.dot(*unit(np.array(by_frames)))) / 2
