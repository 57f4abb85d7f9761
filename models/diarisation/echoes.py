"""One person heard on two legs at once: through two microphones, or as an echo."""

from collections.abc import Sequence

import numpy as np

from models.diarisation.readings import CELL_S, Readings
from models.diarisation.timeline import seconds_in
from models.selection import overlap
from models.units import Floats, Range
from models.voiceprint import unit

_LEAST_SHARED = 0.5  # of the lesser voice's time
_COMPARED_S = 60
_ALIKE, _SAME_WORDS = 0.4, 0.3  # cosines


def is_echo(
    leg: Sequence[Readings],
    ranges: Sequence[Range],
    other_leg: Sequence[Readings],
    other_ranges: Sequence[Range],
) -> bool:
    """Whether two voices are alike and say the same at the same time.

    Likeness alone would join two similar people who talk over each other, and lose one of them.
    The readings also waver with the words, and do so in step only if the words are the same.
    """
    shared = overlap(ranges, other_ranges)
    if seconds_in(shared) < _LEAST_SHARED * min(seconds_in(ranges), seconds_in(other_ranges)):
        return False
    times = np.concatenate([np.arange(start, end, CELL_S) for start, end in shared])
    times = times[: round(_COMPARED_S / CELL_S)]
    alike, in_step = _likeness(_cells_at(leg, times), _cells_at(other_leg, times))
    return alike > _ALIKE and in_step > _SAME_WORDS


def _likeness(ours: Floats, theirs: Floats) -> tuple[float, float]:
    voices = [cells.mean(axis=0) for cells in (ours, theirs)]
    words = [unit((cells - cells.mean(axis=0)).ravel()) for cells in (ours, theirs)]
    return float(unit(voices[0]) @ unit(voices[1])), float(words[0] @ words[1])


def _cells_at(leg: Sequence[Readings], times: np.ndarray) -> Floats:
    """(time, dimension), for rising times of the recording that lie in the leg's speech."""
    found = []
    owners = np.searchsorted([block.ranges[0][0] for block in leg], times, "right") - 1
    for owner in np.unique(owners):
        block = leg[owner]
        passed = np.cumsum([0, *(end - start for start, end in block.ranges)]).repeat(2)[1:-1]
        cells = np.interp(times[owners == owner], np.ravel(block.ranges), passed) / CELL_S
        found.append(block.cells()[cells.astype(int).clip(max=block.length - 1)])
    return np.concatenate(found)
