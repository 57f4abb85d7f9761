"""Getting an issued report back from the workspace."""

import hashlib
from pathlib import Path

from app.cases import existing_case
from app.errors import CaseworkError, WorkspaceError
from app.output.exports import REPORT, Export
from app.workspace import Workspace
from database.erasure import report_copies
from database.queries import reports
from database.tables.cases import ReportCopyRow


def kept_reports(workspace: Workspace, case: str) -> list[int]:
    """The numbers of the case's reports that can be saved again."""
    with workspace.store.reading() as session:
        kept = report_copies.kept(session, existing_case(session, case).id)
        return [report.number for report, _ in kept]


def save_report(
    workspace: Workspace, case: str, number: int, path: Path, *, overwrite: bool = False
) -> str:
    """Write an issued report again, byte for byte. Returns its SHA-256."""
    with workspace.store.reading() as session:
        case = existing_case(session, case).name
        report = next((r for r in reports.list_reports(session, case) if r.number == number), None)
        if report is None:
            raise CaseworkError(f"The case {case} has no report {number}. List its reports.")
        copy = session.get(ReportCopyRow, report.id)
        pdf = copy.pdf if copy else None
    name = f"Report {number} of {case}"
    if pdf is None:
        raise CaseworkError(
            f"{name} isn't kept here: it came from another workspace, or from a version that kept "
            "no copies. Ask whoever has it, and check its SHA-256."
        )
    if not pdf:
        raise CaseworkError(f"{name} was erased with something that it held. Write a new report.")
    if hashlib.sha256(pdf).hexdigest() != report.sha256:
        raise WorkspaceError(
            f"{name} has changed since it was issued. Restore the workspace from a backup."
        )
    export = Export(workspace, REPORT, case, path, overwrite)
    return export.write(pdf, "copy of PDF report", report=number)
