"""A second voice that speaks only once, at the start or the end, as an interviewer may.

Merging groups relies on people taking turns, so it takes such a turn for an odd passage of the
main voice. Here the turn must begin or end at a pause, and so few cuts are tried that a weaker
difference can be trusted.
"""

import numpy as np

from models.diarisation.readings import CELL_S, Readings
from models.diarisation.tally import Tally
from models.voiceprint import unit

_LEAST_TURN_S, _LEAST_PAUSE_S = 1.25, 0.3
_SHORT_S = 0.15  # over the turn's seconds: a few words always sound a little odd
_SURELY_ALIKE = 0.66  # the mean of GE2E's and the timbre network's cosines; it spares most asking
_TIMBRE_SHARE = 0.2  # of the final likeness; the rest is the second opinion's
# Two voices lie under this likeness. A telephone line makes everyone more alike. The levels fit
# the bundled weights, so measure again when those change.
_ALIKE, _ALIKE_BY_TELEPHONE = 0.22, 0.43


def lone_turn(block: Readings) -> np.ndarray | None:
    """Each cell's voice, 0 or 1, if the block has such a turn."""
    cuts = [np.arange(block.length) >= round(cut / CELL_S) for cut in _cuts(block)]
    if not (cuts and block.second_opinion):
        return None
    cosines = [_cosines(block, cut.astype(int)) for cut in cuts]
    lesser_s = [min(cut.sum(), (~cut).sum()) * CELL_S for cut in cuts]
    oddest = int(np.argmin(np.sum(cosines, axis=1) + _SHORT_S / np.array(lesser_s)))
    labels, (ge2e, timbre) = cuts[oddest].astype(int), cosines[oddest]
    if (ge2e + timbre) / 2 > _SURELY_ALIKE:
        return None
    likeness = (1 - _TIMBRE_SHARE) * block.second_opinion(labels) + _TIMBRE_SHARE * timbre
    return labels if likeness < (_ALIKE_BY_TELEPHONE if block.narrowband else _ALIKE) else None


def _cuts(block: Readings) -> np.ndarray:
    """The seconds of speech before each pause at which the speaker could change."""
    starts, ends = np.array(block.ranges).T
    before, total = block.pauses(), (ends - starts).sum()
    long_enough = np.minimum(before, total - before) >= _LEAST_TURN_S
    return before[long_enough & (starts[1:] - ends[:-1] >= _LEAST_PAUSE_S)]


def _cosines(block: Readings, labels: np.ndarray) -> tuple[float, float]:
    """Between the two sides, by GE2E and by the timbre network."""
    timbres = np.array([block.timbres[labels == k].sum(axis=0, dtype=np.float32) for k in (0, 1)])
    ge2e, timbre = (
        float(np.dot(*unit(sums))) for sums in (Tally.of(block, labels, 2).heard, timbres)
    )
    return ge2e, timbre
