"""A case as one file, for another workspace. docs/bundles.md describes the format."""

from pathlib import Path

from app.bundles.records import SUFFIX, BundleLocked, CaseExists, Exported, Imported, Origin
from app.job import Job
from app.workspace import Workspace

__all__ = ["SUFFIX", "BundleLocked", "CaseExists", "case_origin", "export_case", "import_case"]


def export_case(
    workspace: Workspace,
    case: str,
    path: Path,
    job: Job | None = None,
    *,
    passphrase: str | None = None,
    plain: bool = False,
    examiner: str = "",
) -> Exported:
    raise NotImplementedError


def import_case(
    workspace: Workspace,
    path: Path,
    job: Job | None = None,
    *,
    name: str | None = None,
    passphrase: str | None = None,
    examiner: str = "",
) -> Imported:
    raise NotImplementedError


def case_origin(workspace: Workspace, case: str) -> Origin | None:
    return None
