"""What rehearsed decisions came to, each made by a calibration that hadn't met its caller."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.calibration.calibration import MEASURED_AT, Calibration, Rates
from models.calibration.conditions import KEYS, LEAST_CALLS
from models.calibration.fitting.rehearsal import Rehearsal
from models.calibration.impostors import each_of
from models.calibration.pairs import Searches
from models.calibration.trials import Trials, distinct
from models.trials.metrics import within_top


@dataclass(frozen=True, eq=False)
class SearchOutcomes:
    rehearsal: Rehearsal
    lead: np.ndarray  # (search, nominal rate): the chance that the followed suspect is the lead

    @classmethod
    def of(cls, rehearsal: Rehearsal, folds: Sequence[Calibration]) -> "SearchOutcomes":
        lead = np.zeros((len(rehearsal.mixed), len(MEASURED_AT)), np.float32)
        for fold, calibration in enumerate(folds):
            rows = rehearsal.trials.held_out(fold) & (rehearsal.better == 0)
            lead[rows] = calibration.leads(rehearsal.searches[rows], MEASURED_AT)
        # Someone is the best impostor, however a tie falls.
        tied = np.where(rehearsal.trials.same, rehearsal.tied, 0)
        return cls(rehearsal, lead / (1 + tied[:, None]))


def search_rates(
    absent: SearchOutcomes, strangers: np.ndarray, present: SearchOutcomes, enrolled: np.ndarray
) -> Rates:
    """The rates of the searches that the two masks choose."""
    rates = _counted(absent.rehearsal.size, absent.rehearsal.trials.labels[strangers])
    rates = replace(rates, false_lead=absent.lead[strangers].mean(axis=0).tolist())
    if not enrolled.any():
        return rates
    standing = present.rehearsal.better[enrolled], present.rehearsal.tied[enrolled]
    return replace(
        rates,
        miss=(1 - present.lead[enrolled].mean(axis=0)).tolist(),
        top1=float(within_top(1, *standing).mean()),
        top5=float(within_top(5, *standing).mean()),
    )


def imitated_rates(imitated: SearchOutcomes) -> Rates | None:
    """Here a false lead is the imitated person. None with too few such calls."""
    rates = _counted(imitated.rehearsal.size, imitated.rehearsal.trials.labels)
    if rates.calls < LEAST_CALLS:
        return None
    return replace(rates, false_lead=imitated.lead.mean(axis=0).tolist())


@dataclass(frozen=True, eq=False)
class PairOutcomes:
    """Comparisons that are each one of `size` in a search."""

    size: int
    trials: Trials
    searcher: np.ndarray  # a number for whoever searches
    found: np.ndarray  # (trial, nominal rate)

    @classmethod
    def in_archive(cls, size: int, trials: Trials, folds: Sequence[Calibration]) -> "PairOutcomes":
        found = np.zeros((len(trials.known), len(MEASURED_AT)), bool)
        for fold, calibration in enumerate(folds):
            rows = trials.held_out(fold)
            searches = Searches.one_to_one(trials.pairs[rows])
            found[rows] = calibration.leads(searches, each_of(size, MEASURED_AT))
        return cls(size, trials, trials.known, found)

    @classmethod
    def among_calls(cls, size: int, trials: Trials, folds: Sequence[Calibration]) -> "PairOutcomes":
        found = np.zeros((len(trials.known), len(MEASURED_AT)), bool)
        for fold, calibration in enumerate(folds):
            rows = trials.held_out(fold)
            found[rows] = calibration.links(trials.pairs[rows], each_of(size, MEASURED_AT))
        return cls(size, trials, trials.caller, found)

    def rates(self, chosen: np.ndarray) -> Rates | None:
        """A false lead is any hit among `size` comparisons drawn from a searcher's strangers."""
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


def by_condition(trials: Trials, chosen: np.ndarray) -> dict[str, np.ndarray]:
    """Masks of the chosen trials, for the conditions that have enough calls to state a figure."""
    codes = trials.pairs.codes
    masks = {KEYS[code]: chosen & (codes == code) for code in np.unique(codes)}
    calls = trials.labels["index"]
    return {key: mask for key, mask in masks.items() if distinct(calls[mask]) >= LEAST_CALLS}


def _counted(size: int, labels: np.ndarray) -> Rates:
    return Rates(size, distinct(labels["index"]), distinct(labels["speaker"]), ())
