"""A calibration's cross-validated figures for the groups of calls that the lists label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.calibration.calibration import Rates
from models.calibration.fitting.outcomes import PairOutcomes, SearchOutcomes, search_rates
from models.calibration.fitting.pool import ALL_REFERENCES
from models.calibration.trials import Trials, distinct
from models.trials.metrics import cllr, cllr_min


@dataclass(frozen=True)
class Check:
    """Of one list's probes of one labelled condition. Lists of rates are by size."""

    source: str
    condition: str
    disguised: bool
    fitted: bool  # False for disguise that the engine can't hear: no rate is promised there
    among_peers: list[Rates]
    among_strangers: list[Rates]
    all_references: list[Rates]  # among peers, where every suspect has all that the list gives
    imitating: int  # calls that imitate a suspect of the list
    imitated_lead: list[list[float]]  # (size, nominal rate): how often that suspect is the lead
    archive: list[Rates]  # a suspect's search of so many archived calls
    links: list[Rates]  # a call's comparison with so many others
    ratio_share: float  # of its comparisons, those that get a likelihood ratio
    cllr: float | None  # of those
    cllr_min: float | None


@dataclass(frozen=True, eq=False)
class Evidence:
    """Every cross-validated outcome."""

    absent: Sequence[SearchOutcomes]  # by gallery size
    present: Sequence[SearchOutcomes]
    imitated: Sequence[SearchOutcomes]
    archive: Sequence[PairOutcomes]
    links: Sequence[PairOutcomes]
    trials: Trials  # every call against every suspect of its list
    log10: np.ndarray  # their ratios
    given: np.ndarray

    def check(self, source: str, condition: str, group: int) -> Check:
        def members(trials: Trials) -> np.ndarray:
            return trials.labels["group"] == group

        def searches(mixed: bool, variant: int | None = None) -> list[Rates]:
            def chosen(outcomes: SearchOutcomes) -> np.ndarray:
                trials = outcomes.rehearsal.trials
                rows = members(trials) & (outcomes.rehearsal.mixed == mixed)
                return rows if variant is None else rows & (trials.variant == variant)

            both = zip(self.absent, self.present, strict=True)
            return [search_rates(a, chosen(a), p, chosen(p)) for a, p in both]

        def pairs(outcomes: Sequence[PairOutcomes]) -> list[Rates]:
            return [rates for o in outcomes if (rates := o.rates(members(o.trials)))]

        imitating = self.imitated[0].rehearsal.trials
        leads = [o.lead[members(o.rehearsal.trials)] for o in self.imitated]
        compared = members(self.trials) & (self.trials.variant == ALL_REFERENCES)
        given = compared & self.given
        log10, same = self.log10[given], self.trials.same[given]
        return Check(
            source=source,
            condition=condition,
            disguised=bool(self.trials.disguised[compared].any()),
            fitted=bool(self.trials.labels["usable"][compared].all()),
            among_peers=searches(mixed=False),
            among_strangers=searches(mixed=True),
            all_references=searches(mixed=False, variant=ALL_REFERENCES),
            imitating=distinct(imitating.labels["index"][members(imitating)]),
            imitated_lead=[lead.mean(axis=0).tolist() for lead in leads if len(lead)],
            archive=pairs(self.archive),
            links=pairs(self.links),
            ratio_share=float(given.sum() / max(1, compared.sum())),
            cllr=cllr(log10, same),
            cllr_min=cllr_min(log10, same),
        )
