"""The top of the first page: whose report this is, and whatever puts all of it in doubt."""

from reportlab.platypus import Flowable

from app.cases.issued_reports import NO_REASON
from app.charts.fonts import shortened
from app.outcome.numbers import and_more, counted, utc
from app.report.contents import Contents
from app.report.contents.tries import questioned
from app.report.pdf.blocks import Fact, box, facts, hash_text
from app.report.pdf.text import CELL, STRONG, Text
from app.report.sections import titles
from app.report.sections.custody import DAMAGED_THERE
from app.report.sections.titles import NOT_RECORDED, UNREVIEWED

# Texts are cut to these limits, so that the answer stays on the first page.
_LINE_COLUMNS = 80
_DAMAGED_NAMED = 3

_DAMAGED = (
    "Warning: the stored copies of these recordings are missing, or have changed since they were "
    "analysed. Restore them from a backup."
)
_BROKEN = (
    "Warning: the workspace's records or its audit log are damaged, or were changed outside "
    f"Trident. What follows may not be what was found. See “{titles.CUSTODY}”."
)


def table(contents: Contents) -> Flowable:
    details, issue = contents.details, contents.issue
    number = [", number ", _line(details.number, 40)] if details.number else []
    first, *others = contents.examiners or [NOT_RECORDED]
    rows: list[Fact] = [
        ("Laboratory", _line(contents.laboratory.name) or NOT_RECORDED),
        ("Case", Text(STRONG, _line(contents.case.name), *number)),
        ("Examiner", Text(CELL, _line(first), and_more(len(others)))),
        ("Reviewer", _line(issue.reviewer) or Text(STRONG, UNREVIEWED)),
    ]
    if details.requester or details.request:
        requester = [_line(details.requester, 40), ": " * bool(details.request)]
        asked = [*(requester if details.requester else []), _opening(details.request)]
        rows.append(("Request", Text(CELL, *asked)))
    rows += [("Material", _material(contents))]
    rows += [("Report", f"{issue.status}. Written {utc(contents.written_at)}")]
    if issue.replaces and issue.number:
        rows.append(("Why it is reissued", _opening(issue.amendment) or NO_REASON))
    if head := contents.verification.head:
        rows.append(("Audit log's head", hash_text(head.sha256)))
    return facts(rows)


def damage(contents: Contents) -> list[Flowable]:
    lines = [Text(STRONG, _BROKEN)] * bool(contents.verification.damages)
    if contents.origin and contents.origin.damages:
        lines.append(Text(STRONG, f"Warning: {DAMAGED_THERE}"))
    if contents.damaged:
        lines.append(Text(STRONG, _DAMAGED))
        lines += [Text(CELL, _line(name)) for name in contents.damaged[:_DAMAGED_NAMED]]
        if more := len(contents.damaged[_DAMAGED_NAMED:]):
            lines.append(Text(CELL, f"“{titles.CUSTODY}” lists {more:,} more."))
    return [box(lines, lead=True, alarm=True)] if lines else []


def _material(contents: Contents) -> str:
    files = {each.sha256 for result in contents.results for each in questioned(result)}
    work = titles.extent(len(contents.searches), len(contents.comparisons))
    material = f"{counted(len(files), 'recording')}, in {work}"
    if contents.issue.search_id is not None and contents.case.search_count > 1:
        material += f" of the case's {contents.case.search_count:,}"
    if voices := len(contents.casework.findings):
        material += f", with {counted(voices, 'voice')}"
    return material + (". The case was imported from another workspace" if contents.origin else "")


def _opening(text: str) -> str:
    """The start of a long text. `shortened` alone would cut its middle, as suits a name."""
    text = " ".join(text.split())
    cut = shortened(text, 5 * _LINE_COLUMNS // 2)
    return text if cut == text else cut.partition("…")[0] + "…"


def _line(text: str, columns: int = _LINE_COLUMNS) -> str:
    return shortened(text, columns)
