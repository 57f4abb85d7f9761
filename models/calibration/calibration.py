"""What a calibration holds, and its decision rules. docs/decisions.md explains the method.

Casework and the simulated searches that measure its error rates both call these methods. The
dataclasses' field names are the keys of calibration.json.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from models.calibration.conditions import ADAPTED_KEYS, DISGUISED_KEYS, KEYS, Condition
from models.calibration.imitation import ImitationGuard
from models.calibration.impostors import BestImpostor, per_search_rates
from models.calibration.pairs import Pairs, Searches
from models.calibration.ratios import RatioModel, log_ratios
from models.units import Seconds
from models.voiceprint import Voiceprint

# The nominal false-lead rates at which the real error rates are measured.
MEASURED_AT = (0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
SEARCH, ARCHIVE, RECORDINGS = "search", "archive", "recordings"  # the tasks that have rates
# These are measured over all conditions, under the key "". An adapted converter's imitations are
# under `ADAPTED`.
IMITATION, LINKS = "imitation", "links"
_NEAR_SIZES = 3  # a measured gallery size stands for real ones within this factor
# A false-lead rate is stated only if one search for each call would give this many false leads. It
# is under 1 because each call is simulated against several galleries.
_LEAST_EXPECTED = 0.2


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
        """The measured false-lead rate and miss rate at this nominal rate.

        Both are None at a rate that isn't in `MEASURED_AT`. The first is also None if the rate is
        too rare for so few calls to show.
        """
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
    """The mappings are keyed by `Condition.key`, unless a comment says otherwise."""

    model: str  # SHA-256 of the weights
    sources: Sequence[str]  # the names of the lists that it was fitted on
    longest_s: Seconds  # the net speech of the longest call in those lists
    cohort_mean: Sequence[float]  # the cohort's mean template; empty without a cohort
    best_impostor: Sequence[BestImpostor]  # one for each fitted gallery size, rising from 1
    two_calls: BestImpostor  # a call against another call
    two_disguised_calls: BestImpostor | None  # None if the lists had too few such pairs
    guard: ImitationGuard
    lines: Mapping[str, RatioModel]  # the regression lines that give likelihood ratios
    # The Cllr of each condition in which ratios are given.
    validated: Mapping[str, float] = field(default_factory=dict)
    # By task, then by condition, and then one for each gallery size.
    measured: Mapping[str, Mapping[str, Sequence[Rates]]] = field(default_factory=dict)
    distributions: Mapping[str, Distributions] = field(default_factory=dict)
    # See `same_speaker_floor`; the key "" stands for any condition.
    own_floor: Mapping[str, float] = field(default_factory=dict)
    # The largest `Voiceprint.degradation` among the lists' undisguised calls.
    worst_line: float = 0.0
    # The calibration whose thresholds hold for disguised calls, if the lists had too few of them.
    for_disguised: "Calibration | None" = None
    # The one whose thresholds hold for calls by the converter that the model was adapted to.
    for_adapted: "Calibration | None" = None

    @property
    def adapted(self) -> "Calibration | None":
        """`for_adapted`, or that of the calibration which was borrowed for disguised calls."""
        return self.for_adapted or (self.for_disguised and self.for_disguised.for_adapted)

    def fitted_for(self, key: str) -> "Calibration":
        """The calibration whose thresholds hold in this condition: this one, or one within it."""
        if self.adapted and key in ADAPTED_KEYS:
            return self.adapted
        return self.for_disguised if self.for_disguised and key in DISGUISED_KEYS else self

    def thresholds(self, searches: Searches, rates: Sequence[float] | np.ndarray) -> np.ndarray:
        """(search, rate): the score that a stranger's best match exceeds at each rate."""
        # A gallery larger than any fitted counts as several independent searches of the largest.
        each = per_search_rates(max(1.0, searches.size / self.best_impostor[-1].size), rates)
        weighted = [
            share * fit.thresholds(searches, each) for fit, share in self._around(searches.size)
        ]
        thresholds, disguised = np.sum(weighted, axis=0), searches.best.call["disguised"]
        if self.for_disguised and disguised.any():
            thresholds[disguised] = self.for_disguised.thresholds(searches[disguised], rates)
        if self.for_adapted and (adapted := searches.best.call["adapted"]).any():
            thresholds[adapted] = self.for_adapted.thresholds(searches[adapted], rates)
        return thresholds

    def covers(self, size: int, code: int, rate: float) -> bool:
        """Whether the fitted data cover this gallery size, `Condition.code` and rate."""
        own = self.fitted_for(KEYS[code])
        fits = own._around(size)
        return size <= own.best_impostor[-1].size and all(f.covers(code, rate) for f, _ in fits)

    def leads(self, searches: Searches, rates: Sequence[float] | np.ndarray) -> np.ndarray:
        """(search, rate): whether the suspect who scores best is a lead."""
        passes = searches.best.score[:, None] > self.thresholds(searches, rates)
        return passes & ~(self.withholds(searches.best) | searches.best.call["screened"])[:, None]

    def withholds(self, pairs: Pairs) -> np.ndarray:
        """True for each pair that can't be a lead, however high its score.

        That is a pair whose call may imitate the suspect or is synthetic, or whose suspect was
        enrolled from a disguise, and so would match the person whom that disguise imitates.
        """
        return self.guard.may_imitate(pairs) | pairs.known["disguised"] | pairs.call["synthetic"]

    def call_thresholds(self, pairs: Pairs, rates: Sequence[float] | np.ndarray) -> np.ndarray:
        """(pair, rate): thresholds for pairs of calls. The less disguised call is `pairs.known`."""
        thresholds = self.two_calls.thresholds(Searches.one_to_one(pairs), np.asarray(rates))
        disguised, both = pairs.call["disguised"], pairs.known["disguised"]
        if self.two_disguised_calls and both.any():
            searches = Searches.one_to_one(pairs[both])
            thresholds[both] = self.two_disguised_calls.thresholds(searches, np.asarray(rates))
        if self.for_disguised and disguised.any():
            thresholds[disguised] = self.for_disguised.call_thresholds(pairs[disguised], rates)
        if self.for_adapted and (adapted := pairs.call["adapted"]).any():
            thresholds[adapted] = self.for_adapted.call_thresholds(pairs[adapted], rates)
        return thresholds

    def covers_calls(self, pairs: Pairs, rate: float) -> bool:
        """As `covers`, for a single pair of calls."""
        own = self.fitted_for(KEYS[pairs.codes[0]])
        fit = own.two_disguised_calls if pairs.known["disguised"][0] else own.two_calls
        return fit is not None and fit.covers(pairs.codes[0], rate)

    def withholds_link(self, pairs: Pairs) -> np.ndarray:
        """True for each pair of calls that can't be linked, however high its score."""
        unfitted = (each.two_disguised_calls is None for each in (self.adapted or self, self))
        withheld = pairs.known["disguised"] & np.where(pairs.call["adapted"], *unfitted)
        withheld |= self.guard.may_have_lent_voice(pairs)
        withheld |= pairs.call["screened"] | pairs.known["screened"]
        return withheld | pairs.call["synthetic"] | pairs.known["synthetic"]

    def links(self, pairs: Pairs, rates: Sequence[float] | np.ndarray) -> np.ndarray:
        """(pair, rate): whether the two calls are linked."""
        passes = pairs.score[:, None] > self.call_thresholds(pairs, rates)
        return passes & ~self.withholds_link(pairs)[:, None]

    def ratio_in_scope(self, pairs: Pairs) -> np.ndarray:
        """Whether each pair is of a kind that may get a likelihood ratio.

        The call must be clearly disguised, or clearly natural on a line no worse than those that
        were tested. The known voice must be clearly natural.
        """
        natural = ~self.guard.is_doubtful(pairs) & (pairs.call["degradation"] <= self.worst_line)
        settled = pairs.call["disguised"] | natural
        return settled & (pairs.known["disguise"] < self.guard.doubt) & ~pairs.call["synthetic"]

    def ratio_validated(self, pairs: Pairs) -> np.ndarray:
        """Whether each pair is in scope, and in a condition whose ratios passed validation."""
        return np.isin(KEYS, list(self.validated))[pairs.codes] & self.ratio_in_scope(pairs)

    def log_ratios(self, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's log10 ratio, NaN where none is given, and whether it stands at a bound."""
        found, bounded = log_ratios(self.lines, pairs)
        return np.where(
            self.ratio_validated(pairs) & ~self.guard.may_imitate(pairs), found, np.nan
        ), bounded

    def rates(self, task: str, key: str, size: int) -> Rates | None:
        """The rates measured at the gallery size nearest to `size`. None if no size is near."""
        by_size = self.measured.get(task, {}).get(key, ())
        near = [r for r in by_size if 1 / _NEAR_SIZES <= r.gallery_size / size <= _NEAR_SIZES]
        return min(near, key=lambda r: abs(math.log(r.gallery_size / size)), default=None)

    def same_speaker_floor(self, voiceprint: Voiceprint) -> float:
        """A score that nearly all same-speaker comparisons reach in this voiceprint's condition.

        A reference that scores below it against the suspect's other references gets a warning.
        """
        # A telephone clip gets the floor of the cross-band condition, which is the more lenient.
        condition = Condition.of(voiceprint, narrowband_suspect=False)
        return self.own_floor.get(condition.key, self.own_floor[""])

    def _around(self, size: int) -> list[tuple[BestImpostor, float]]:
        """The fitted sizes on either side, with weights that interpolate in log size."""
        logs = np.log([fit.size for fit in self.best_impostor])
        shares = [float(np.interp(np.log(size), logs, row)) for row in np.eye(len(logs))]
        return [pair for pair in zip(self.best_impostor, shares, strict=True) if pair[1] > 0]
