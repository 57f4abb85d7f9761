"""Cloners that find each sound of the words in the stolen clip, by wav2vec2's features.

Only the finding is neural. The sound comes from a source-filter vocoder, or from the clip itself.
"""

from collections.abc import Callable

import numpy as np
from scipy.signal import get_window
from torch import Tensor
from torch.nn import functional as F

from models.network.wav2vec2 import HOP
from models.signal.vocoder import analyse
from models.training.converters.mapping import frame_matching
from models.training.converters.neural import content_of
from models.units import Floats

Hear = Callable[[Floats], Tensor]  # wav2vec2's features
Speak = Callable[[Floats], Floats]  # another speaker's words, in the stolen voice

_LAG = 120  # samples by which a wav2vec2 frame lags the two vocoder frames that it stands for
_CUT_COST = 0.1  # in cosines: what a splice must gain over playing on
_SLACK = HOP // 2  # samples by which a piece may move, to keep in step with the last one's waves


def matching(hear: Hear, stolen: Floats) -> Speak:
    """As kNN-VC: the vocoder plays the mean of the clip's nearest frames."""
    target = analyse(stolen[_LAG:]), content_of(hear(stolen))
    return lambda words: frame_matching(
        words[_LAG:], content_of(hear(words)), *target, np.random.default_rng(0)
    )


def splicing(hear: Hear, stolen: Floats) -> Speak:
    """Unit selection: the nearest pieces of the clip's own waveform, joined."""
    content = F.normalize(content_of(hear(stolen)))
    return lambda words: joined(
        stolen, best_path((F.normalize(content_of(hear(words))) @ content.T).numpy())
    )


def best_path(similarity: Floats) -> list[int]:
    """For each row a column, by Viterbi's algorithm. Any step but to the next column is a cut."""
    total, origins = similarity[0], []
    for row in similarity[1:]:
        onward, cut = np.append(-np.inf, total[:-1]), total.max() - _CUT_COST
        origins.append(np.where(onward >= cut, np.arange(len(row)) - 1, total.argmax()))
        total = row + np.maximum(onward, cut)
    path = [int(total.argmax())]
    for origin in reversed(origins):
        path.append(int(origin[path[-1]]))
    return path[::-1]


def joined(samples: Floats, frames: list[int]) -> Floats:
    """Those frames in turn, overlapped and added where their waves agree best (WSOLA)."""
    padded, window = np.pad(samples, (_SLACK + _LAG, 3 * HOP)), get_window("hann", 2 * HOP)
    sound = np.zeros((len(frames) + 1) * HOP, np.float32)
    start, last = _SLACK + frames[0] * HOP, frames[0]
    for place, frame in enumerate(frames):
        if frame != last:
            near = padded[frame * HOP : (frame + 1) * HOP + 2 * _SLACK]
            start = frame * HOP + int(np.correlate(near, padded[start : start + HOP]).argmax())
        sound[place * HOP : (place + 2) * HOP] += window * padded[start : start + 2 * HOP]
        start, last = start + HOP, frame + 1
    return sound
