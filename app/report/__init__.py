"""The PDF report on a case. docs/report.md describes its pages."""

from pathlib import Path

from app.issued_reports import ReportOptions
from app.job import Job
from app.report.contents import gather
from app.report.document import render
from app.report.saving import check_target, save
from app.workspace import Workspace

__all__ = ["write_report"]


def write_report(
    workspace: Workspace,
    case: str,
    path: Path,
    job: Job | None = None,
    search_id: int | None = None,
    options: ReportOptions | None = None,
) -> None:
    """Report the case, or one search of it. If this fails or is cancelled, `path` is as it was."""
    job = job or Job()
    check_target(path)
    save(render(gather(workspace, case, job, search_id), job), path)
