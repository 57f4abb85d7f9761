"""A calibration's cross-validated figures for the groups of calls that the lists label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.calibration.calibration import Rates
from models.calibration.fitting.outcomes import PairOutcomes, SearchOutcomes, search_rates
from models.calibration.fitting.pool import ALL_REFERENCES
from models.calibration.labelled_pairs import LabelledPairs, distinct
from models.trials.metrics import cllr, cllr_min


@dataclass(frozen=True)
class Check:
    """The figures of one group: the probes of one list that have one labelled condition.

    Each list of rates has an entry for each gallery size. The field names are those of `trident
    calibrate --json`.
    """

    source: str  # the list's name
    condition: str
    disguised: bool
    fitted: bool  # False for disguise that the engine can't detect, where no rate is promised
    among_peers: list[Rates]  # in galleries filled first from the call's own list
    among_strangers: list[Rates]  # in galleries where only some suspects are from that list
    all_references: list[Rates]  # among peers, where every suspect has all that the list gives
    imitating: int  # calls that imitate a suspect of the list
    imitated_lead: list[list[float]]  # (size, nominal rate): how often that suspect is the lead
    archive: list[Rates]  # a suspect's search of so many archived calls
    links: list[Rates]  # a call's comparison with so many others
    ratio_share: float  # the share of the group's comparisons that get a likelihood ratio
    cllr: float | None  # of those comparisons
    cllr_min: float | None


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """The outcomes of all simulated decisions, each made by a fit that left out its caller."""

    absent: Sequence[SearchOutcomes]  # these three are the `Scenarios`, one for each gallery size
    present: Sequence[SearchOutcomes]
    imitated: Sequence[SearchOutcomes]
    archive: Sequence[PairOutcomes]  # one for each size of archive
    links: Sequence[PairOutcomes]
    trials: LabelledPairs  # every call against every suspect of its list
    log10: np.ndarray  # the log10 likelihood ratio of each of those trials
    given: np.ndarray  # whether casework would give that ratio

    def check(self, source: str, condition: str, group: int) -> Check:
        """The figures of the probes in `group`, an index into `TrialPool.groups`."""

        def in_group(trials: LabelledPairs) -> np.ndarray:
            return trials.labels["group"] == group

        def searches(mixed: bool, reference_limit: int | None = None) -> list[Rates]:
            def chosen(outcomes: SearchOutcomes) -> np.ndarray:
                trials = outcomes.simulated.trials
                rows = in_group(trials) & (trials.mixed == mixed)
                return (
                    rows
                    if reference_limit is None
                    else rows & (trials.reference_limit == reference_limit)
                )

            both = zip(self.absent, self.present, strict=True)
            return [search_rates(a, chosen(a), p, chosen(p)) for a, p in both]

        def pairs(outcomes: Sequence[PairOutcomes]) -> list[Rates]:
            return [rates for o in outcomes if (rates := o.rates(in_group(o.trials)))]

        imitating = self.imitated[0].simulated.trials
        leads = [o.lead[in_group(o.simulated.trials)] for o in self.imitated]
        compared = in_group(self.trials) & (self.trials.reference_limit == ALL_REFERENCES)
        given = compared & self.given
        log10, same = self.log10[given], self.trials.same[given]
        return Check(
            source=source,
            condition=condition,
            disguised=bool(self.trials.disguised[compared].any()),
            fitted=bool(self.trials.labels["usable"][compared].all()),
            among_peers=searches(mixed=False),
            among_strangers=searches(mixed=True),
            all_references=searches(mixed=False, reference_limit=ALL_REFERENCES),
            imitating=distinct(imitating.labels["index"][in_group(imitating)]),
            imitated_lead=[lead.mean(axis=0).tolist() for lead in leads if len(lead)],
            archive=pairs(self.archive),
            links=pairs(self.links),
            ratio_share=float(given.sum() / max(1, compared.sum())),
            cllr=cllr(log10, same),
            cllr_min=cllr_min(log10, same),
        )
