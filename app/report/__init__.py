"""The PDF report on a case. docs/guide.md describes its pages."""

from collections.abc import Collection
from dataclasses import replace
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
from app.report.contents.texts import texts_for_erasure
from app.report.contents.voices import measure_pairs, pictured_pairs
from app.report.document import render
from app.report.issuing import check_reviewer, next_issue, write_and_register
from app.report.sections.custody import damage_sentences
from app.report.sections.summary.page import WITHHELD
from app.workspace import Workspace
from database.errors import WorkspaceError

__all__ = ["preview_report", "write_report"]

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
    annex: bool = False,
) -> WrittenReport:
    """Write the report on a case, or on one search. On failure or cancel, `path` is unchanged.

    The `annex` holds every search, with its ranking and hashes.
    """
    job, options = job or Job(), options or ReportOptions()
    export = Export(workspace, REPORT, find_case(workspace, case).name, path, overwrite)
    export.target.check_early()
    pdf, contents, sources = _compose(workspace, case, search_id, options, annex, job)
    warnings = [*damage_sentences(contents), *[_UNLOGGED] * workspace.read_only]
    warnings += [WITHHELD] * contents.casework.withheld
    return WrittenReport(
        *write_and_register(export, contents, pdf, texts_for_erasure(sources)), tuple(warnings)
    )


def preview_report(
    workspace: Workspace,
    case: str,
    job: Job | None = None,
    *,
    annex: bool = False,
    side_by_side: bool = False,
) -> bytes:
    """A draft of the case's report as a PDF in memory. Nothing is written, issued or logged."""
    options = ReportOptions(draft=True, side_by_side=side_by_side)
    return _compose(workspace, case, None, options, annex, job or Job())[0]


def _compose(
    workspace: Workspace,
    case: str,
    search_id: int | None,
    options: ReportOptions,
    annex: bool,
    job: Job,
) -> tuple[bytes, Contents, Contents]:
    """The PDF, what it was made from, and the texts by which an erasure finds it."""
    issue = next_issue(workspace, case, search_id, options)
    contents = _read(workspace, case, issue, options.include, job.part(0, 3))
    check_reviewer(contents)
    asked = contents.casework.findings if options.side_by_side else ()
    # The pairs are part of the contents, so that masking covers them and an erasure finds them.
    contents = replace(contents, pictured=pictured_pairs(workspace, case, asked, job))
    profiles = measure_pairs(workspace, contents.pictured, job.part(1, 3))
    shown, sources = masked(workspace, contents, options.include)
    # Without a finding to tell, or on one search, the searches themselves are the report.
    annex = annex or search_id is not None or not contents.casework.findings
    pdf = render(replace(shown, annex=annex, profiles=profiles), job.part(2, 3))
    return pdf, contents, sources


def _read(
    workspace: Workspace, case: str, issue: Issue, include: Collection[str], job: Job
) -> Contents:
    try:
        return gather(workspace, case, issue, include, job)
    except (Cancelled, *EXPECTED):
        raise
    except Exception as error:
        # An edited or removed row can cause any exception. With no damage, the bug is ours.
        damages = verify(workspace, job, evidence=False).damages
        if not damages:
            raise
        raise WorkspaceError(
            f"The case can't be reported, because the workspace is damaged. {damages[0].text} "
            "`trident verify` lists the damage. Restore the workspace from a backup."
        ) from error
