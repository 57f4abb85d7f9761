"""Recognising one person on two legs at once: through two microphones, or as an echo."""

from collections.abc import Sequence

import numpy as np

from models.diarisation.embeddings import SEGMENT_S, BlockEmbeddings
from models.diarisation.timeline import seconds_in
from models.selection import overlap
from models.units import Floats, Range
from models.voiceprint import unit

_LEAST_OVERLAP = 0.5  # as a share of the shorter voice's time
_COMPARED_S = 60  # the most shared time that is compared
# The least cosines of the mean embeddings, and of their variation.
_SAME_SPEAKER, _SAME_WORDS = 0.4, 0.3


def is_echo(
    leg: Sequence[BlockEmbeddings],
    ranges: Sequence[Range],
    other_leg: Sequence[BlockEmbeddings],
    other_ranges: Sequence[Range],
) -> bool:
    """Whether two voices sound alike, and say the same words at the same time.

    Similarity alone would join two similar people who talk over each other, and lose one of them.
    Embeddings also vary with the words, so they vary in step only if the words are the same.
    """
    shared = overlap(ranges, other_ranges)
    if seconds_in(shared) < _LEAST_OVERLAP * min(seconds_in(ranges), seconds_in(other_ranges)):
        return False
    times = np.concatenate([np.arange(start, end, SEGMENT_S) for start, end in shared])
    times = times[: round(_COMPARED_S / SEGMENT_S)]
    both = _embeddings_at(leg, times), _embeddings_at(other_leg, times)
    speakers = [unit(own.mean(axis=0)) for own in both]
    words = [unit((own - own.mean(axis=0)).ravel()) for own in both]
    return float(np.dot(*speakers)) > _SAME_SPEAKER and float(np.dot(*words)) > _SAME_WORDS


def _embeddings_at(leg: Sequence[BlockEmbeddings], times: np.ndarray) -> Floats:
    """(time, dimension). `times` are in the recording, in order, and within the leg's speech."""
    found = []
    block_of_time = np.searchsorted([block.ranges[0][0] for block in leg], times, "right") - 1
    for index in np.unique(block_of_time):
        block = leg[index]
        speech_s = np.cumsum([0, *(end - start for start, end in block.ranges)]).repeat(2)[1:-1]
        seconds = np.interp(times[block_of_time == index], np.ravel(block.ranges), speech_s)
        found.append(block.by_ge2e[(seconds / SEGMENT_S).astype(int).clip(max=block.length - 1)])
    return np.concatenate(found)
