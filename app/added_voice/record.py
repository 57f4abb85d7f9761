"""What adding a speaker model made, and what it changed."""

from dataclasses import dataclass

from models.calibration.fitting.checks import Check
from models.engines.added_voice import AddedVoice
from models.evaluation.figures import Figures
from models.model import Model
from models.trials.corpus import LeftOut


@dataclass(frozen=True)
class Change:
    """The probes of one condition. All that was fitted is cross-validated by speaker."""

    condition: str
    before: Figures  # Trident without an added voice
    alone: Figures  # the speaker model by itself
    after: Figures
    # Of whole searches, each under a calibration that was fitted to these recordings. None if no
    # probe could be used.
    leads_before: Check | None
    leads_after: Check | None


@dataclass(frozen=True)
class Addition:
    model: Model  # the new one, in its folder
    base: Model
    voice: AddedVoice
    source: str  # the name of the labelled recordings
    suspects: int
    changes: tuple[Change, ...]
    notes: tuple[str, ...]
    left_out: tuple[LeftOut, ...]
