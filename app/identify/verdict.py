"""From the calibration's decision to the outcome that a search or a comparison stores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from app.records import CalibrationInfo, Outcome
from app.records.decisions import to_stored
from app.version import VERSION
from app.workspace import Workspace
from models.calibration import Decision


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    reason: str | None = None
    warning: str | None = None
    grounds: dict[str, Any] | None = None
    imitation: bool = False  # the best score rests on the imitated timbre

    @classmethod
    def of(cls, decision: Decision, calibration: CalibrationInfo, leads: int = 1) -> "Verdict":
        """`leads` is how many of the first suspects are leads, if the first one is."""
        return cls(
            Outcome.LEAD if decision.lead else Outcome.NO_MATCH,
            reason=decision.withheld,
            warning=decision.warning,
            grounds=to_stored(decision, calibration, leads if decision.lead else 0),
            imitation=decision.imitation,
        )

    @classmethod
    def ranked(cls, decision: Decision, calibration: CalibrationInfo) -> "Verdict":
        return cls(
            Outcome.RANKED,
            warning=decision.caution,
            grounds=to_stored(decision, calibration, leads=0),
            imitation=decision.imitation,
        )

    def columns(self, workspace: Workspace, warnings: Sequence[str]) -> dict[str, Any]:
        """Those that the rows of searches and comparisons share."""
        return {
            "outcome": self.outcome,
            "reason": self.reason,
            "warnings": [*warnings, *filter(None, [self.warning, workspace.engine_notice])],
            "decision": self.grounds,
            "model_name": workspace.model.name,
            "model_sha256": workspace.model.sha256,
            "software_version": VERSION,
        }


UNCALIBRATED = Verdict(
    Outcome.RANKED, warning="The model isn't calibrated, so it gives scores but no lead."
)
