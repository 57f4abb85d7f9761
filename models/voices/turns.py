"""From what was heard in a leg to the ranges of each of its voices."""

import numpy as np

from models.units import Range
from models.voices.readings import Readings
from models.voices.timeline import divide
from models.voiceprint import unit


def find_voices(readings: Readings, count: int | None = None) -> list[tuple[Range, ...]]:
    from scipy.cluster.vq import kmeans2

    whole = readings.voices[:, -1]
    if len(whole) < 8 and not count or len(whole) < 2 or count == 1:
        return [readings.ranges]
    centres, labels = kmeans2(whole, count or 2, minit="++", seed=0)
    if not count and unit(centres[0]) @ unit(centres[1]) > 0.75:
        return [readings.ranges]
    changes = np.flatnonzero(np.diff(labels)) + 1
    parts = divide(readings.ranges, (readings.starts[changes] + 0.4).tolist())
    who = labels[np.r_[0, changes]]
    return [sum((p for p, w in zip(parts, who, strict=True) if w == k), ()) for k in set(who)]


def is_echo(first: Readings, a: tuple[Range, ...], second: Readings, b: tuple[Range, ...]) -> bool:
    return False
