"""Backing a workspace up, and restoring it."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from app.job import Job
from app.workspace import Workspace


@dataclass(frozen=True)
class Backup:
    folder: Path
    made_at: datetime
    sha256: str  # of its list of files, which holds the hash of each
    evidence_files: int
    size_bytes: int
    encrypted: bool


@dataclass(frozen=True)
class Restored:
    folder: Path
    backup: Backup
    set_aside: Path | None  # where the workspace that stood there now is


def back_up(
    workspace: Workspace, folder: Path, job: Job | None = None, *, examiner: str = ""
) -> Backup:
    raise NotImplementedError


def describe_backup(folder: Path) -> Backup:
    raise NotImplementedError


def restore(
    backup: Path,
    folder: Path,
    job: Job | None = None,
    *,
    passphrase: str | None = None,
    set_aside: bool = False,
    examiner: str = "",
) -> Restored:
    raise NotImplementedError
