"""Matching the frames of a conversion with those of the recording that it was made from."""

import numpy as np
from torch import Tensor
from torch.nn import functional as F

_SLACK = 10  # frames that may be missing at either end
_DETOUR = 0.1  # the cost of holding or skipping a frame


def align(frames: Tensor, source: Tensor) -> tuple[np.ndarray, np.ndarray]:
    """By dynamic time warping: each frame's place in the source, and their cosine."""
    cosines = (F.normalize(frames) @ F.normalize(source).T).numpy()
    totals = np.full(2 + len(source), -np.inf, np.float32)  # two cells of padding come first
    totals[2 : 2 + _SLACK] = 0
    steps = np.zeros(cosines.shape, np.int8)
    for row, cosine in enumerate(cosines):
        options = np.stack([totals[2:] - _DETOUR, totals[1:-1], totals[:-2] - _DETOUR])
        steps[row] = options.argmax(axis=0)
        totals[2:] = options.max(axis=0) + cosine
    ending = totals[2:][-_SLACK:]
    place = len(source) - len(ending) + int(ending.argmax())
    path = np.zeros(len(frames), int)
    for row in reversed(range(len(frames))):
        path[row], place = place, max(place - int(steps[row, place]), 0)
    return path, cosines[np.arange(len(frames)), path]
