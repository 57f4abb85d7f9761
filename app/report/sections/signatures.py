"""The last section: earlier reports on the case, and room for signatures."""

from reportlab.platypus import Flowable, Spacer

from app.cases.issued_reports import NO_REASON, IssuedReport, successors
from app.outcome.numbers import utc
from app.report.contents import Contents
from app.report.pdf.blocks import Cell, Fact, facts, hash_text, heading, listing
from app.report.pdf.text import BODY, CELL, LABEL, NOTE, NUMBER, STRONG, Text
from app.report.sections.titles import NOT_RECORDED, UNREVIEWED, extent

_TYPED = (
    "These names are those that were typed. Trident does not check who typed them, so only a "
    "signature shows that a person stands by this report."
)


def signatures_page(contents: Contents) -> list[Flowable]:
    return [*heading("Amendments"), *_amendment(contents), *_earlier(contents), *_signed(contents)]


def _amendment(contents: Contents) -> list[Flowable]:
    issue, old = contents.issue, contents.issue.replaces
    if old is None:
        return [Text(BODY, "None. No earlier report of this scope was issued from this workspace.")]
    now = extent(len(contents.searches), len(contents.comparisons))
    rows: list[Fact] = [
        (
            "Replaces" if issue.number else "Would replace",
            [Text(STRONG, f"Report {old.number}, of {utc(old.issued_at)}"), hash_text(old.sha256)],
        ),
        ("Why", issue.amendment or NO_REASON),
        ("Extent", f"Then {extent(old.search_count, old.comparison_count)}; now {now}."),
    ]
    return [facts(rows)]


def _earlier(contents: Contents) -> list[Flowable]:
    issue = contents.issue
    if not issue.earlier:
        return []
    replaced_by = successors(issue.earlier)
    if issue.replaces and issue.number:
        replaced_by[issue.replaces.number] = issue.number
    rows = [
        [
            Text(NUMBER, str(each.number)),
            _described(each),
            Text(CELL, f"Replaced by {by}" if (by := replaced_by.get(each.number)) else "Stands"),
        ]
        for each in issue.earlier
    ]
    columns = [("No.", 26), ("Report and SHA-256", None), ("Status", 84)]
    return [*heading("Earlier reports on this case"), listing(columns, rows, {0})]


def _described(report: IssuedReport) -> list[Flowable]:
    review = ("Reviewed by ", report.reviewer) if report.reviewer else (UNREVIEWED,)
    lines = [
        Text(CELL, f"{utc(report.issued_at)}, on {report.scope}. ", *review),
        hash_text(report.sha256),
    ]
    if report.imported:
        lines.append(Text(LABEL, "It was issued from the workspace that the case came from."))
    if report.replaces:
        first, *rest = report.reason.split("\n")
        lines.append(Text(LABEL, f"It replaced {report.replaces}. ", first))
        lines += [Text(LABEL, line) for line in rest]
    return lines


def _signed(contents: Contents) -> list[Flowable]:
    reviewer = contents.issue.reviewer
    people = [("Examiner", name) for name in contents.examiners or [NOT_RECORDED]]
    people.append(("Reviewer", reviewer or UNREVIEWED))
    room = Spacer(0, 34)
    rows: list[list[Cell]] = [
        [Text(LABEL, role), Text(CELL, name), room, room] for role, name in people
    ]
    columns = [("Role", 56), ("Name", None), ("Signature", 150), ("Date", 70)]
    return [*heading("Signatures", room=130), listing(columns, rows), Text(NOTE, _TYPED)]
