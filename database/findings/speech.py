"""Which moments of a file a voice is, and whether two such voices are one."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

Speech: TypeAlias = list[Any]  # of [channel, start, end], with channel 0 if it wasn't recorded

_NEARLY_ALL = 0.75  # another engine, or a corrected edge, moves less of a voice than the rest


def speech_of(channel: int | None, ranges: Iterable[Any]) -> Speech:
    return [[channel or 0, start, end] for start, end in ranges]


def seconds(speech: Speech) -> float:
    return float(sum(end - start for _, start, end in speech))


def shared(first: Speech, second: Speech) -> float:
    """The seconds that both have."""
    if first == second or not (first and second):
        return seconds(first) if second else 0.0
    ours, theirs = np.array(first).T[:, :, None], np.array(second).T[:, None, :]
    together = (ours[0] == theirs[0]) | (ours[0] * theirs[0] == 0)
    lengths = np.minimum(ours[2], theirs[2]) - np.maximum(ours[1], theirs[1])
    return float(lengths[together & (lengths > 0)].sum())


def within(part: Speech, whole: Speech) -> bool:
    return shared(part, whole) >= _NEARLY_ALL * seconds(part)


def same(first: Speech, second: Speech) -> bool:
    """Whether what was found or heard in one holds for the other."""
    return within(first, second) and within(second, first)
