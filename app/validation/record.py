"""What a validation found."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from models.calibration import Calibration
from models.calibration.conditions import LEAST_SPEAKERS
from models.calibration.fitting.borrowing import LEAST_IMITATIONS
from models.calibration.fitting.fit import Check
from models.evaluation.curves import Cdfs, Curves
from models.evaluation.figures import Cost, Figures
from models.model import Model
from models.trials.corpus import LeftOut

_CONSEQUENCE = (
    "it may more often take the imitated person for the caller when a disguise isn't heard."
)
_NO_DISGUISE = (
    "These recordings hold too few disguised calls. The new calibration gives no lead for any "
    f"disguised call, and {_CONSEQUENCE}"
)
_NO_IMITATION = (
    "These recordings hold too few calls that imitate one of their speakers. The new calibration "
    f"hasn't learnt to tell them, so {_CONSEQUENCE}"
)
_BORROWED = (
    f"These recordings hold fewer than {LEAST_IMITATIONS} imitations of their speakers, or "
    f"imitations by fewer than {LEAST_SPEAKERS}. So disguised calls, and the guard for the "
    "imitated person, keep the calibration that came with Trident's model."
)
_ADAPTED = (
    "The model was adapted to a converter. So disguised calls, and the guard for the imitated "
    "person, keep the calibration that came with it."
)


def caution_for(model: Model, calibration: Calibration | None) -> str:
    """What a newly fitted calibration lacks for disguised calls. Empty if nothing."""
    if calibration is None or not model.hears_disguise:
        return ""
    if calibration.adapted:
        return _ADAPTED
    if calibration.for_disguised:
        return _BORROWED
    if calibration.guard.likeness is None:
        return _NO_DISGUISE
    return "" if calibration.guard.suspicion else _NO_IMITATION


@dataclass(frozen=True)
class Group:
    """All the probes, or those of one condition."""

    name: str
    figures: Figures  # with the Cllr of the calibration in use
    curves: Curves  # with the likelihood ratios of the calibration in use
    new_cost: Cost | None  # of the new calibration, cross-validated by speaker
    new_ratios: Cdfs | None


@dataclass(frozen=True)
class Validation:
    source: Path
    made: datetime
    model: Model
    suspects: int
    references: int
    overall: Group
    conditions: tuple[Group, ...]
    calibration: Calibration | None  # fitted to these recordings, for the lab to adopt
    checks: tuple[Check, ...]  # its rates for whole searches, cross-validated by speaker
    no_calibration: str  # why there is none; empty if there is one
    notes: tuple[str, ...]  # how references were chosen, and what qualifies the figures
    left_out: tuple[LeftOut, ...]

    @property
    def caution(self) -> str:
        return caution_for(self.model, self.calibration)

    @property
    def groups(self) -> tuple[Group, ...]:
        """The rows of a table: each condition, if there are several, and then all the probes."""
        return (*self.conditions, self.overall) if len(self.conditions) > 1 else (self.overall,)
