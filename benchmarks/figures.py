"""What a benchmark is given, how it times, and what it answers."""

import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Setup:
    work: Path  # fixtures that are built here serve later runs too
    sizes: Mapping[str, int]


@dataclass(frozen=True)
class Figure:
    """Trident's amount beside another from the same run. Less is better in both."""

    what: str
    ours: float
    beside: str
    theirs: float
    at_most: float | None = None  # the goal for ours / theirs
    times_as_fast: float | None = None  # or the goal for theirs / ours
    unit: str = "s"

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    @property
    def met(self) -> bool:
        if self.times_as_fast is not None:
            return 1 / self.ratio >= self.times_as_fast
        return self.at_most is None or self.ratio <= self.at_most


class Unavailable(Exception):
    """The benchmark can't run here. The message says what to install."""


def in_turns(
    *steps: Callable[[], object], rounds: int, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """Each step's median seconds. They take turns after a warm-up, and so share any noise."""
    spans: list[list[float]] = [[] for _ in steps]
    for _ in range(1 + rounds):
        for step, taken in zip(steps, spans, strict=True):
            started = clock()
            step()
            taken.append(clock() - started)
    return [statistics.median(taken[1:]) for taken in spans]
