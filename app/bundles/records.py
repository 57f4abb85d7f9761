"""What exporting and importing a case return."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from app.errors import CaseworkError

SUFFIX = ".tridentcase"
MASKED = "Masked suspect"


class BundleLocked(CaseworkError):
    """The bundle's passphrase is missing or wrong."""


class CaseExists(CaseworkError):
    """The case's name is taken. Another name will do."""


@dataclass(frozen=True)
class Exported:
    path: Path
    sha256: str
    size_bytes: int
    encrypted: bool
    involved: tuple[str, ...]  # the suspects whose names, references and templates it holds
    masked: int  # the other suspects in its rankings
    notes: tuple[str, ...]  # always show them


@dataclass(frozen=True)
class Origin:
    """Where an imported case came from."""

    bundle_sha256: str
    case: str  # its name there
    exported_at: datetime
    exported_by: str  # empty if nobody was named
    chain_head: str  # of the exporting workspace's log
    imported_at: datetime
    records: dict[int, int]  # each search's number here, and its number there
    damages: int = 0  # that verifying the exporting workspace found


@dataclass(frozen=True)
class Imported:
    case: str
    origin: Origin
    searches: int
    comparisons: int
    evidence_files: int
    involved: tuple[str, ...]  # stored with the case, and not in the gallery
    notes: tuple[str, ...]  # always show them
