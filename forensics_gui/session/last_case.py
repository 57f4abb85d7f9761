"""Which case was last open in each workspace.

The settings are neither encrypted nor erased, so they hold a hash of the time when the case was
opened, and never its name.
"""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from app.names import DEFAULT_CASE
from app.records import Case
from forensics_gui.preferences import settings


def remember_case(folder: Path, case: Case | None) -> None:
    settings().setValue(_key(folder), _token(case) if case else "")


def last_case(folder: Path, cases: Sequence[Case]) -> str:
    """The remembered case, or Unfiled if it has gone. At first it is the newest of `cases`."""
    token = settings().value(_key(folder))
    return next((case.name for case in cases if token in (None, _token(case))), DEFAULT_CASE)


def _key(folder: Path) -> str:
    return f"last_case/{sha256(bytes(folder)).hexdigest()[:16]}"


def _token(case: Case) -> str:
    return sha256(case.opened_at.isoformat().encode()).hexdigest()[:16]
