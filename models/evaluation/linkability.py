"""Per-speaker linkability (Dufour et al., 2026): who is easy to find, and whether they stay so."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from models.evaluation.figures import groups
from models.trials.lists import Entry
from models.trials.scores import Trials

LENGTHS = (1, 3, 5)  # the numbers of probes that are pooled
FACTORS = ("engine", "converter", "length")
LEAST_SPEAKERS = 4  # fewer have no meaningful quartiles

_SMALLEST_GALLERY = 20
_DRAWS = 5


@dataclass(frozen=True)
class Scenario:
    """How often each speaker ranks first, for one engine, converter and number of probes."""

    engine: str
    converter: str
    length: int
    rates: dict[str, float]  # of each speaker who has that many probes

    @property
    def mean(self) -> float:
        return float(np.mean(list(self.rates.values())))

    @property
    def quartiles(self) -> tuple[float, float]:
        first, third = np.quantile(list(self.rates.values()), [0.25, 0.75])
        return float(first), float(third)

    @property
    def easy(self) -> frozenset[str]:
        third = self.quartiles[1]
        return frozenset(name for name, rate in self.rates.items() if rate > third)

    @property
    def hard(self) -> frozenset[str]:
        first = self.quartiles[0]
        return frozenset(name for name, rate in self.rates.items() if rate <= first)


@dataclass(frozen=True)
class Overlap:
    """The Jaccard similarity of sets, over the pairs of scenarios that differ in one factor."""

    factor: str
    speakers: str  # "easy" or "hard"
    pairs: int
    mean: float
    deviation: float


def gallery_sizes(largest: int) -> list[int]:
    sizes = [largest]
    while sizes[-1] // 2 >= _SMALLEST_GALLERY:
        sizes.append(sizes[-1] // 2)
    return sizes


def speaker_rates(trials: Trials, length: int) -> dict[str, float]:
    """Each speaker's top-1, over every gallery size and draw. A tie is a failure.

    Pooled probes get the mean of their scores, which ranks suspects as their mean vector would.
    """
    sizes, is_target = gallery_sizes(len(trials.suspects)), trials.is_target
    rates = {}
    for column, speaker in enumerate(trials.suspects):
        rows = sorted(np.flatnonzero(is_target[:, column]), key=lambda r: trials.probes[r].path)
        if len(rows) < length:
            continue
        # A speaker meets the same galleries in every scenario, so that only the scenario differs.
        seed = zlib.crc32(speaker.encode(errors="replace"))
        galleries, pools = np.random.default_rng(seed).spawn(2)
        others = np.delete(np.arange(len(trials.suspects)), column)
        linked = []
        for size in np.repeat(sizes, _DRAWS):
            chosen = pools.permutation(rows)[: len(rows) // length * length].reshape(-1, length)
            pooled = trials.scores[chosen].mean(axis=1)
            rivals = pooled[:, galleries.choice(others, size - 1, replace=False)]
            linked.append(pooled[:, column] > rivals.max(axis=1, initial=-np.inf))
        rates[speaker] = float(np.mean(linked))
    return rates


def scenarios(engines: Mapping[str, Trials], converter: Callable[[Entry], str]) -> list[Scenario]:
    """Every engine, converter and length for which enough speakers have the probes."""
    return [
        Scenario(engine, name, length, rates)
        for engine, trials in engines.items()
        for name, keep in groups(trials, converter).items()
        for length in LENGTHS
        if len(rates := speaker_rates(trials.where(keep), length)) >= LEAST_SPEAKERS
    ]


def jaccard(first: frozenset[str], second: frozenset[str]) -> float | None:
    return len(first & second) / len(first | second) if first | second else None


def overlaps(found: Sequence[Scenario]) -> list[Overlap]:
    """Sets are compared over the speakers whom both scenarios rate."""
    values: dict[tuple[str, str], list[float]] = {
        (factor, kind): [] for factor in FACTORS for kind in ("easy", "hard")
    }
    for first, second in combinations(found, 2):
        differing = [f for f in FACTORS if getattr(first, f) != getattr(second, f)]
        common = first.rates.keys() & second.rates.keys()
        if len(differing) != 1 or len(common) < LEAST_SPEAKERS:
            continue
        for kind in ("easy", "hard"):
            value = jaccard(getattr(first, kind) & common, getattr(second, kind) & common)
            if value is not None:
                values[differing[0], kind].append(value)
    return [
        Overlap(factor, kind, len(pairs), float(np.mean(pairs)), float(np.std(pairs)))
        for (factor, kind), pairs in values.items()
        if pairs
    ]


def always_and_ever(found: Sequence[Scenario], kind: str) -> tuple[list[str], list[str]]:
    """The speakers who are "easy" or "hard" in every scenario, and in at least one."""
    sets = [getattr(scenario, kind) for scenario in found]
    return sorted(frozenset.intersection(*sets)), sorted(frozenset.union(*sets))
