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


def remember_case(folder: Path, case: Case) -> None:
    settings().setValue(_key(folder), _token(case))


def last_case(folder: Path, cases: Sequence[Case]) -> str:
    """The remembered case, or else the first of `cases`, which is the newest."""
    token = settings().value(_key(folder))
    names = [case.name for case in cases if _token(case) == token]
    return next(iter(names), cases[0].name if cases else DEFAULT_CASE)


def _key(folder: Path) -> str:
    return f"last_case/{sha256(bytes(folder)).hexdigest()[:16]}"


def _token(case: Case) -> str:
    return sha256(case.opened_at.isoformat().encode()).hexdigest()[:16]
