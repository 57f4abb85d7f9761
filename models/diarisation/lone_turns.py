"""Finding a second speaker who speaks only once, at the start or the end, as an interviewer may.

Clustering relies on people taking turns, so it mistakes such a turn for an unusual passage of the
main speaker. Here the turn must begin or end at a pause. That leaves few cuts to try, so a smaller
difference can be trusted. The best cut is rescored: its two sides are compared again by the Trident
network's plain voice.
"""

import numpy as np

from models.diarisation.embeddings import SEGMENT_S, BlockEmbeddings
from models.diarisation.merging import ClusterStatistics
from models.voiceprint import unit

_LEAST_TURN_S, _LEAST_PAUSE_S = 1.25, 0.3
_SHORT_PENALTY_S = 0.15  # divided by the turn's seconds: a few words always differ a little
# One speaker, if the mean of GE2E's and the frame encoder's cosines is above this.
_NO_RESCORING_ABOVE = 0.66
_FRAME_ENCODER_WEIGHT = 0.2  # in the final score; the rescored cosine has the rest
# A final score under the threshold means two speakers. A telephone line raises everyone's scores.
# The thresholds fit the bundled weights: measure again if those change.
_THRESHOLD, _NARROWBAND_THRESHOLD = 0.22, 0.43


def lone_turn(block: BlockEmbeddings) -> np.ndarray | None:
    """Each segment's cluster, 0 or 1, or None if the block has no such turn."""
    splits = [np.arange(block.length) >= round(cut / SEGMENT_S) for cut in _cuts(block)]
    if not (splits and block.rescore):
        return None
    cosines = [_cosines(block, split.astype(int)) for split in splits]
    turn_s = np.array([min(split.sum(), (~split).sum()) * SEGMENT_S for split in splits])
    best = int(np.argmin(np.sum(cosines, axis=1) + _SHORT_PENALTY_S / turn_s))
    labels, (by_ge2e, by_frames) = splits[best].astype(int), cosines[best]
    if (by_ge2e + by_frames) / 2 > _NO_RESCORING_ABOVE:
        return None
    score = (1 - _FRAME_ENCODER_WEIGHT) * block.rescore(labels) + _FRAME_ENCODER_WEIGHT * by_frames
    return labels if score < (_NARROWBAND_THRESHOLD if block.narrowband else _THRESHOLD) else None


def _cuts(block: BlockEmbeddings) -> np.ndarray:
    """The seconds of speech before each pause at which the speaker could change."""
    starts, ends = np.array(block.ranges).T
    before, total = block.pauses(), (ends - starts).sum()
    long_enough = np.minimum(before, total - before) >= _LEAST_TURN_S
    return before[long_enough & (starts[1:] - ends[:-1] >= _LEAST_PAUSE_S)]


def _cosines(block: BlockEmbeddings, labels: np.ndarray) -> tuple[float, float]:
    """The two clusters' cosine by GE2E, and by the frame encoder."""
    by_ge2e = ClusterStatistics.of(block, labels, 2).exclusive
    by_frames = [block.by_frame_encoder[labels == k].sum(axis=0, dtype=np.float32) for k in (0, 1)]
    return float(np.dot(*unit(by_ge2e))), float(np.dot(*unit(np.array(by_frames))))
