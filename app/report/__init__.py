"""The PDF report on a case. docs/report.md describes its pages."""

from pathlib import Path

from app.audit.verify import verify
from app.cases import find_case
from app.cases.issued_reports import ReportOptions, WrittenReport
from app.errors import EXPECTED, Cancelled
from app.job import Job
from app.output.exports import REPORT, Export
from app.report.contents import Contents, Issue
from app.report.contents.gathering import gather
from app.report.contents.masking import masked
from app.report.contents.quoted import quoted
from app.report.document import render
from app.report.issuing import check_reviewer, hand_out, next_issue
from app.report.sections.custody import damage_sentences
from app.workspace import Workspace
from database.errors import WorkspaceError

__all__ = ["write_report"]

_UNLOGGED = "The workspace is read-only, so the report has no number and isn't in the audit log."


def write_report(
    workspace: Workspace,
    case: str,
    path: Path,
    job: Job | None = None,
    search_id: int | None = None,
    options: ReportOptions | None = None,
    *,
    overwrite: bool = False,
) -> WrittenReport:
    """Report the case, or one search of it. If this fails or is cancelled, `path` is as it was."""
    job = job or Job()
    export = Export(workspace, REPORT, find_case(workspace, case).name, path, overwrite)
    export.target.check_early()
    issue = next_issue(workspace, case, search_id, options or ReportOptions())
    contents = _read(workspace, case, issue, job.part(0, 2))
    check_reviewer(contents)
    shown, sources = masked(workspace, contents, options.include if options else ())
    pdf = render(shown, job.part(1, 2))
    warnings = [*damage_sentences(contents), *[_UNLOGGED] * workspace.read_only]
    return WrittenReport(*hand_out(export, contents, pdf, quoted(sources)), tuple(warnings))


def _read(workspace: Workspace, case: str, issue: Issue, job: Job) -> Contents:
    try:
        return gather(workspace, case, job, issue.search_id, issue)
    except (Cancelled, *EXPECTED):
        raise
    except Exception as error:
        # A row that was edited or removed can fail in any way. Without one, the fault is ours.
        damages = verify(workspace, job, evidence=False).damages
        if not damages:
            raise
        raise WorkspaceError(
            f"The case can't be reported, because the workspace is damaged. {damages[0].text} "
            "`trident verify` lists the damage. Restore the workspace from a backup."
        ) from error
