"""What a calibration holds, and its rules. docs/decisions.md explains the method.

Casework and the rehearsals that measure its rates both go through these methods.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from models.calibration.conditions import KEYS, Condition
from models.calibration.imitation import Guard
from models.calibration.impostors import BestImpostor, each_of
from models.calibration.pairs import Pairs, Searches
from models.calibration.ratios import RatioLine, log_ratios
from models.units import Seconds
from models.voiceprint import Voiceprint

MEASURED_AT = (0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
SEARCH, ARCHIVE, RECORDINGS = "search", "archive", "recordings"  # the tasks that have rates
IMITATION, LINKS = "imitation", "links"  # these are measured over all conditions, under the key ""
_NEAR_SIZES = 3  # the factor within which a measured gallery size stands for the real one
_LEAST_EXPECTED = 0.2  # false leads in one search for each call; each was rehearsed several times


@dataclass(frozen=True)
class Rates:
    """What was measured for one kind of call at one gallery size."""

    gallery_size: int
    calls: int
    speakers: int
    false_lead: Sequence[float]  # at each nominal rate of `MEASURED_AT`
    miss: Sequence[float] | None = None  # likewise; None where no caller was enrolled
    top1: float | None = None
    top5: float | None = None

    def at(self, nominal: float) -> tuple[float | None, float | None]:
        """False leads and misses. None at another rate, or one too rare for so few calls."""
        at = next((i for i, rate in enumerate(MEASURED_AT) if math.isclose(rate, nominal)), None)
        if at is None:
            return None, None
        visible = nominal * self.calls >= _LEAST_EXPECTED
        return self.false_lead[at] if visible else None, self.miss[at] if self.miss else None


@dataclass(frozen=True)
class Distributions:
    """The densities of one comparison's score in a condition."""

    scores: tuple[float, ...]  # rising
    same_speaker: tuple[float, ...]
    impostor: tuple[float, ...]


@dataclass(frozen=True)
class Calibration:
    """Mappings are by `Condition.key`, unless a comment says otherwise."""

    model: str  # SHA-256 of the weights
    sources: Sequence[str]  # what it was fitted on
    longest_s: Seconds  # the most speech in any of its calls
    cohort_mean: Sequence[float]  # of its templates; empty without a cohort
    best_impostor: Sequence[BestImpostor]  # by rising gallery size, from one suspect
    two_calls: BestImpostor  # a call against another call
    two_disguised_calls: BestImpostor | None
    guard: Guard
    lines: Mapping[str, RatioLine]
    validated: Mapping[str, float] = field(default_factory=dict)  # the Cllr where ratios are given
    measured: Mapping[str, Mapping[str, Sequence[Rates]]] = field(default_factory=dict)  # by task
    distributions: Mapping[str, Distributions] = field(default_factory=dict)
    own_floor: Mapping[str, float] = field(default_factory=dict)  # "" stands for any condition
    worst_line: float = 0.0  # the largest `Voiceprint.degradation` of its undisguised calls

    def levels(self, searches: Searches, rates: Sequence[float] | np.ndarray) -> np.ndarray:
        """The scores that strangers' searches pass at these rates: (search, rate)."""
        # A gallery larger than any fitted counts as several independent searches of the largest.
        each = each_of(max(1.0, searches.size / self.best_impostor[-1].size), rates)
        weighted = [
            share * fit.levels(searches, each) for fit, share in self._around(searches.size)
        ]
        return np.sum(weighted, axis=0)

    def covers(self, size: int, code: int, rate: float) -> bool:
        """Whether a threshold lies within the data."""
        fits = self._around(size)
        return size <= self.best_impostor[-1].size and all(f.covers(code, rate) for f, _ in fits)

    def leads(self, searches: Searches, rates: Sequence[float] | np.ndarray) -> np.ndarray:
        """(search, rate): whether the suspect who scores best is a lead."""
        passes = searches.best.score[:, None] > self.levels(searches, rates)
        return passes & ~self.bars(searches.best)[:, None]

    def bars(self, pairs: Pairs) -> np.ndarray:
        """A suspect who was enrolled from a disguise would match the person whom it imitates."""
        return self.guard.bars(pairs) | pairs.known["disguised"] | pairs.call["synthetic"]

    def call_levels(self, pairs: Pairs, rates: Sequence[float] | np.ndarray) -> np.ndarray:
        """`levels` for pairs of calls, of which the known one is the less disguised."""
        levels = self.two_calls.levels(Searches.one_to_one(pairs), np.asarray(rates))
        both = pairs.known["disguised"]
        if self.two_disguised_calls and both.any():
            searches = Searches.one_to_one(pairs[both])
            levels[both] = self.two_disguised_calls.levels(searches, np.asarray(rates))
        return levels

    def covers_calls(self, pairs: Pairs, rate: float) -> bool:
        fit = self.two_disguised_calls if pairs.known["disguised"][0] else self.two_calls
        return fit is not None and fit.covers(pairs.codes[0], rate)

    def bars_calls(self, pairs: Pairs) -> np.ndarray:
        """Two disguised calls that sound alike accuse nobody, so the guard lets them be linked."""
        both = pairs.known["disguised"]
        barred = np.where(both, self.two_disguised_calls is None, self.guard.bars(pairs))
        return barred | pairs.call["synthetic"] | pairs.known["synthetic"]

    def links(self, pairs: Pairs, rates: Sequence[float] | np.ndarray) -> np.ndarray:
        """`leads` for pairs of calls."""
        passes = pairs.score[:, None] > self.call_levels(pairs, rates)
        return passes & ~self.bars_calls(pairs)[:, None]

    def in_scope(self, pairs: Pairs) -> np.ndarray:
        """Whether a comparison is of a kind that may get a ratio.

        The call is clearly disguised, or clearly natural on a line no worse than those that were
        tested. The known voice is clearly natural.
        """
        natural = ~self.guard.doubts(pairs) & (pairs.call["degradation"] <= self.worst_line)
        settled = pairs.call["disguised"] | natural
        return settled & (pairs.known["disguise"] < self.guard.doubt) & ~pairs.call["synthetic"]

    def validates(self, pairs: Pairs) -> np.ndarray:
        return np.isin(KEYS, list(self.validated))[pairs.codes] & self.in_scope(pairs)

    def log_ratios(self, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's log10 ratio, NaN where none is given, and whether it stands at a bound."""
        found, bounded = log_ratios(self.lines, pairs)
        return np.where(self.validates(pairs) & ~self.guard.bars(pairs), found, np.nan), bounded

    def rates(self, task: str, key: str, size: int) -> Rates | None:
        """Those measured at the nearest size, if one is near."""
        by_size = self.measured.get(task, {}).get(key, ())
        near = [r for r in by_size if 1 / _NEAR_SIZES <= r.gallery_size / size <= _NEAR_SIZES]
        return min(near, key=lambda r: abs(math.log(r.gallery_size / size)), default=None)

    def unlike_own_level(self, voiceprint: Voiceprint) -> float:
        """A reference that scores below this against the suspect's others deserves a warning."""
        condition = Condition.of(voiceprint, narrowband_suspect=False)  # the more forgiving
        return self.own_floor.get(condition.key, self.own_floor[""])

    def _around(self, size: int) -> list[tuple[BestImpostor, float]]:
        """The fitted sizes on either side, with weights that interpolate in log size."""
        logs = np.log([fit.size for fit in self.best_impostor])
        shares = [float(np.interp(np.log(size), logs, row)) for row in np.eye(len(logs))]
        return [pair for pair in zip(self.best_impostor, shares, strict=True) if pair[1] > 0]
