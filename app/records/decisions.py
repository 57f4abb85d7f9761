"""What was decided about one voice, in the form that searches, comparisons and hits all store."""

from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import groupby
from typing import Any, Self

from app.records import CalibrationInfo, Outcome
from models import calibration
from models.calibration import Distributions, Ratio, Threshold


@dataclass(frozen=True)
class Decision:
    """The fields from `calibration` on keep their defaults unless a calibration was applied."""

    outcome: Outcome
    reason: str | None = None  # why it couldn't be assessed, or why a passing score is no lead
    warning: str | None = None  # stored among the result's other warnings
    calibration: CalibrationInfo | None = None
    threshold: Threshold | None = None
    ratios: tuple[Ratio, ...] = ()  # by rank
    leads: int = 0  # how many of the first ranks are leads
    impostor_cdf: tuple[tuple[float, float], ...] = ()
    distributions: Distributions | None = None
    imitation: bool = False  # the call may imitate the first suspect; not stored

    def to_json(self) -> dict[str, Any] | None:
        """The calibration's figures. A result has columns of its own for the outcome and reason."""
        if not (self.calibration and self.threshold):
            return None
        adopted_at = self.calibration.adopted_at and self.calibration.adopted_at.isoformat()
        return {
            "calibration": asdict(self.calibration) | {"adopted_at": adopted_at},
            "threshold": asdict(self.threshold),
            # Equal ratios are stored as runs, since most of a long ranking has the lowest one.
            "ratios": [[len(list(run)), asdict(ratio)] for ratio, run in groupby(self.ratios)],
            "leads": self.leads,
            "impostor_cdf": [list(point) for point in self.impostor_cdf],
            "distributions": self.distributions and dict(vars(self.distributions)),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any] | None, outcome: str, reason: str | None) -> Self:
        if stored is None:
            return cls(Outcome(outcome), reason)
        info, curves = stored["calibration"], stored["distributions"]
        adopted_at = info["adopted_at"] and datetime.fromisoformat(info["adopted_at"])
        return cls(
            Outcome(outcome),
            reason,
            calibration=CalibrationInfo(info["name"], info["sha256"], adopted_at),
            threshold=Threshold(**stored["threshold"]),
            ratios=tuple(each for n, ratio in stored["ratios"] for each in [Ratio(**ratio)] * n),
            leads=stored["leads"],
            impostor_cdf=tuple((score, share) for score, share in stored["impostor_cdf"]),
            distributions=curves and Distributions(**{k: tuple(v) for k, v in curves.items()}),
        )


def calibrated(
    found: calibration.Decision, by: CalibrationInfo, closed_set: bool = False
) -> Decision:
    """The decision that follows from a calibration's answer. A closed set gives no lead."""
    lead, cdf = found.lead and not closed_set, found.impostor_cdf
    return Decision(
        outcome=Outcome.RANKED if closed_set else Outcome.LEAD if lead else Outcome.NO_MATCH,
        reason=None if closed_set else found.withheld,
        warning=found.caution if closed_set else found.warning,
        calibration=by,
        threshold=found.threshold,
        ratios=found.ratios,
        leads=1 + found.further_leads if lead else 0,
        impostor_cdf=tuple(zip(cdf.scores, cdf.probabilities, strict=True)),
        distributions=found.distributions,
        imitation=found.imitation,
    )
