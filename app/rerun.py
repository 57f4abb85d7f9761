"""Make a stored search again from its evidence files, and say whether it gives the same result."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from app.job import Job
from app.records import Search
from app.workspace import Workspace


class Finding(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    IMPOSSIBLE = "impossible"


class Obstacle(StrEnum):
    MODEL = "model"
    CALIBRATION = "calibration"
    EVIDENCE = "evidence"
    ERASED = "erased"
    GALLERY = "gallery"


@dataclass(frozen=True)
class Rerun:
    search: Search  # as it is stored
    finding: Finding
    sentence: str  # the finding in plain words
    differences: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # what wasn't checked, and what has changed around the search
    obstacle: Obstacle | None = None
    largest_score_change: float | None = None


def rerun_search(
    workspace: Workspace,
    search_id: int,
    job: Job | None = None,
    *,
    model_folder: Path | None = None,
    calibration_file: Path | None = None,
    examiner: str = "",
) -> Rerun:
    raise NotImplementedError
