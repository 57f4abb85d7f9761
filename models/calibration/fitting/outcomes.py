"""The outcomes of simulated decisions, each made by a fit that left out its caller."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.calibration.calibration import MEASURED_AT, Calibration, Rates
from models.calibration.conditions import KEYS, LEAST_CALLS
from models.calibration.fitting.simulation import SimulatedSearches
from models.calibration.impostors import per_search_rates
from models.calibration.labelled_pairs import LabelledPairs, distinct
from models.calibration.pairs import Searches
from models.trials.metrics import within_top


@dataclass(frozen=True, eq=False)
class SearchOutcomes:
    simulated: SimulatedSearches
    lead: np.ndarray  # (search, nominal rate): the chance that the tracked suspect is the lead

    @classmethod
    def of(cls, simulated: SimulatedSearches, folds: Sequence[Calibration]) -> "SearchOutcomes":
        lead = np.zeros((len(simulated.better), len(MEASURED_AT)), np.float32)
        for fold, calibration in enumerate(folds):
            rows = simulated.trials.held_out(fold) & (simulated.better == 0)
            lead[rows] = calibration.leads(simulated.searches[rows], MEASURED_AT)
        # A caller who ties for first place is the lead only by chance. Among tied impostors, the
        # lead is false whichever of them wins.
        tied = np.where(simulated.trials.same, simulated.tied, 0)
        return cls(simulated, lead / (1 + tied[:, None]))


def search_rates(
    absent: SearchOutcomes, strangers: np.ndarray, present: SearchOutcomes, enrolled: np.ndarray
) -> Rates:
    """False leads in the rows `strangers` of `absent`, and misses in `enrolled` of `present`."""
    rates = _counted(absent.simulated.size, absent.simulated.trials.labels[strangers])
    rates = replace(rates, false_lead=absent.lead[strangers].mean(axis=0).tolist())
    if not enrolled.any():
        return rates
    standing = present.simulated.better[enrolled], present.simulated.tied[enrolled]
    return replace(
        rates,
        miss=(1 - present.lead[enrolled].mean(axis=0)).tolist(),
        top1=float(within_top(1, *standing).mean()),
        top5=float(within_top(5, *standing).mean()),
    )


def imitated_rates(imitated: SearchOutcomes) -> Rates | None:
    """Rates in which a false lead means the imitated person. None with too few such calls."""
    rates = _counted(imitated.simulated.size, imitated.simulated.trials.labels)
    if rates.calls < LEAST_CALLS:
        return None
    return replace(rates, false_lead=imitated.lead.mean(axis=0).tolist())


@dataclass(frozen=True, eq=False)
class PairOutcomes:
    """The outcomes of single comparisons, each decided as one of `size` that share the rate."""

    size: int
    trials: LabelledPairs
    searcher: np.ndarray  # the speaker who is searched for: the suspect, or the caller
    found: np.ndarray  # (trial, nominal rate): whether it is a hit or a link

    @classmethod
    def in_archive(
        cls, size: int, trials: LabelledPairs, folds: Sequence[Calibration]
    ) -> "PairOutcomes":
        found = np.zeros((len(trials.known_speaker), len(MEASURED_AT)), bool)
        for fold, calibration in enumerate(folds):
            rows = trials.held_out(fold)
            searches = Searches.one_to_one(trials.pairs[rows])
            found[rows] = calibration.leads(searches, per_search_rates(size, MEASURED_AT))
        return cls(size, trials, trials.known_speaker, found)

    @classmethod
    def among_calls(
        cls, size: int, trials: LabelledPairs, folds: Sequence[Calibration]
    ) -> "PairOutcomes":
        found = np.zeros((len(trials.known_speaker), len(MEASURED_AT)), bool)
        for fold, calibration in enumerate(folds):
            rows = trials.held_out(fold)
            found[rows] = calibration.links(trials.pairs[rows], per_search_rates(size, MEASURED_AT))
        return cls(size, trials, trials.caller, found)

    def rates(self, chosen: np.ndarray) -> Rates | None:
        """The rates of the `chosen` trials.

        None if none of them compares two different speakers. A false lead is any hit among `size`
        comparisons of one searcher with strangers.
        """
        same, strangers = chosen & self.trials.same, chosen & ~self.trials.same
        if not strangers.any():
            return None
        _, searcher, counts = np.unique(
            self.searcher[strangers], return_inverse=True, return_counts=True
        )
        each = np.array([np.bincount(searcher, hits) for hits in self.found[strangers].T]) / counts
        return replace(
            _counted(self.size, self.trials.labels[strangers]),
            false_lead=np.average(1 - (1 - each) ** self.size, axis=1, weights=counts).tolist(),
            miss=(1 - self.found[same].mean(axis=0)).tolist() if same.any() else None,
        )


def by_condition(trials: LabelledPairs, chosen: np.ndarray) -> dict[str, np.ndarray]:
    """Masks of the chosen trials, for the conditions that have enough calls to state a figure."""
    codes = trials.pairs.codes
    masks = {KEYS[code]: chosen & (codes == code) for code in np.unique(codes)}
    calls = trials.labels["index"]
    return {key: mask for key, mask in masks.items() if distinct(calls[mask]) >= LEAST_CALLS}


def _counted(size: int, labels: np.ndarray) -> Rates:
    return Rates(size, distinct(labels["index"]), distinct(labels["speaker"]), ())
