"""Which report this is, what it replaces, and its entry in the register and the audit log."""

import hashlib
from typing import Any

from app.cases.issued_reports import STORED, IssuedReport, ReportOptions, list_reports
from app.errors import CaseworkError
from app.names import clean_name, clean_note
from app.output.exports import Export, withdrawn
from app.report.contents import Contents, Issue
from app.workspace import Workspace
from database import audit
from database.queries import cases, reports
from database.tables.cases import ReportCopyRow, ReportRow

_KIND = "PDF report"


def next_issue(
    workspace: Workspace, case: str, search_id: int | None, options: ReportOptions
) -> Issue:
    earlier = list_reports(workspace, case)
    number = max((each.number for each in earlier), default=0) + 1
    issue = Issue(
        None if options.draft or workspace.read_only else number,
        clean_name(options.reviewer, "reviewer") if options.reviewer.strip() else "",
        clean_note(options.amendment),
        search_id,
        earlier,
        options.draft,
    )
    if issue.amendment and issue.replaces is None:
        subject = f"the case {case}" if search_id is None else f"search {search_id}"
        raise CaseworkError(
            f"No report on {subject} has been issued, so there is nothing to amend. "
            "Leave out the reason."
        )
    return issue


def check_reviewer(contents: Contents) -> None:
    reviewer = contents.issue.reviewer
    if reviewer.casefold() in {name.casefold() for name in contents.examiners}:
        raise CaseworkError(
            f"{reviewer} is an examiner of this work, and so can't be its reviewer. "
            "Name someone else, or write the report unreviewed."
        )


def write_and_register(
    export: Export, contents: Contents, pdf: bytes, texts_for_erasure: list[str]
) -> tuple[str, IssuedReport | None]:
    """Write the file and, unless it is a draft, register it and keep a copy."""
    issue, sha256 = contents.issue, hashlib.sha256(pdf).hexdigest()
    if issue.number is None:
        return export.write(pdf, f"draft {_KIND}"), None
    issued = IssuedReport(
        issue.number,
        issue.search_id,
        contents.written_at,
        issue.reviewer,
        issue.amendment,
        issue.replaces.number if issue.replaces else None,
        sha256,
        len(contents.searches),
        len(contents.comparisons),
    )
    workspace, case = export.workspace, contents.case.name
    copy = ReportCopyRow(pdf=pdf, quoted=texts_for_erasure)
    export.target.write(
        pdf,
        lambda _: _register(workspace, case, issued, copy),
        lambda _: _withdraw(workspace, case, issued.number),
    )
    return sha256, issued


def _register(workspace: Workspace, name: str, issued: IssuedReport, copy: ReportCopyRow) -> None:
    with workspace.store.writing() as session:
        case = cases.case_named(session, name)
        if case is None or any(
            r.number >= issued.number for r in reports.list_reports(session, name)
        ):
            raise CaseworkError(
                f"The case {name} or its reports changed meanwhile. Write this report again."
            )
        row = ReportRow(case_id=case.id, **{name: getattr(issued, name) for name in STORED})
        session.insert(row)
        copy.report_id = row.id
        session.add(copy)
        about: dict[str, Any] = {"case_id": case.id, "report": issued.number}
        audit.record(session, audit.Action.EXPORT, what=_KIND, sha256=issued.sha256, **about)
        if issued.reviewer:
            audit.record(session, audit.Action.REPORT_REVIEW, examiner=issued.reviewer, **about)
        if issued.replaces:
            audit.record(session, audit.Action.AMENDMENT, replaces=issued.replaces, **about)


def _withdraw(workspace: Workspace, case: str, number: int) -> None:
    """Unregister a report that couldn't be saved, or the next one would claim to replace it."""
    with workspace.store.writing() as session:
        (row,) = (each for each in reports.list_reports(session, case) if each.number == number)
        what = withdrawn(_KIND)
        audit.record(
            session, audit.Action.EXPORT, case_id=row.case_id, what=what, report=row.number
        )
        session.delete(session.get_one(ReportCopyRow, row.id))
        session.flush()
        session.delete(row)
