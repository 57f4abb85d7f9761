"""Converting between a recording's time and seconds of speech, which leave out the pauses."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from models.signal.speech import Speech
from models.units import SAMPLE_RATE, Floats, Range, Seconds

_LONGEST_BLOCK_S = 300  # of speech that is held in memory and embedded at once


def seconds_in(ranges: Iterable[Range]) -> Seconds:
    return sum(end - start for start, end in ranges)


def divide(ranges: Sequence[Range], cuts: Iterable[Seconds]) -> list[tuple[Range, ...]]:
    """The ranges between each cut and the next. Cuts rise, and count seconds of speech."""
    parts: list[list[Range]] = [[]]
    coming = itertools.chain(cuts, [math.inf])
    cut, passed = next(coming), 0.0
    for start, end in ranges:
        origin, passed = start - passed, passed + end - start
        while (at := round(origin + cut, 3)) < end:
            if at > start:
                parts[-1].append((start, at))
            parts.append([])
            start, cut = max(start, at), next(coming)
        parts[-1].append((start, end))
    return [tuple(part) for part in parts]


def snapped(cuts: Iterable[Seconds], pauses: np.ndarray, reach: Seconds) -> list[Seconds]:
    """Move each cut onto its nearest pause, if that is within reach."""
    found = []
    for cut in cuts:
        nearest = pauses[np.abs(pauses - cut).argmin()] if len(pauses) else cut
        found.append(float(nearest if abs(nearest - cut) <= reach else cut))
    return found


def divide_evenly(ranges: Sequence[Range], count: int) -> list[tuple[Range, ...]]:
    return divide(ranges, np.linspace(0, seconds_in(ranges), count + 1)[1:-1].tolist())


def count_blocks(ranges: Iterable[Range]) -> int:
    return math.ceil(seconds_in(ranges) / _LONGEST_BLOCK_S)


def blocks(pieces: Iterator[Floats], ranges: Sequence[Range]) -> Iterator[Speech]:
    """Regroup the ranges' samples, from pieces of any length into equal blocks of bounded size."""
    spare = np.zeros(0, np.float32)
    for part in divide_evenly(ranges, count_blocks(ranges)):
        length = sum(round(end * SAMPLE_RATE) - round(start * SAMPLE_RATE) for start, end in part)
        held, missing = [spare], length - len(spare)
        while missing > 0 and (piece := next(pieces, None)) is not None:
            held.append(piece)
            missing -= len(piece)
        samples, spare = np.split(np.concatenate(held), [length])
        yield Speech(samples, part)
