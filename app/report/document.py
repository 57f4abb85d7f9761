"""Puts the sections of a case report in order, and renders them."""

from reportlab.platypus import Flowable

from app.job import Job
from app.records import Search
from app.report.contents import Contents, named_suspect
from app.report.contents.tries import Result, questioned
from app.report.pdf.blocks import Fact
from app.report.pdf.pages import Bookmark, chapter, lay_out, section
from app.report.sections import titles
from app.report.sections.custody import custody_page
from app.report.sections.exhibits import exhibits_page, fault_lines
from app.report.sections.hits import hits_page
from app.report.sections.method import method_and_limits
from app.report.sections.references import references
from app.report.sections.results import comparison_page, search_page
from app.report.sections.signatures import signatures_page
from app.report.sections.summary.page import summary
from app.report.sections.titles import UNREVIEWED
from app.report.sections.tries import tries_in_brief, tries_page
from app.report.sections.validation import validation_page

_MOST_PLOTTED = 50  # searches; a plot takes ten times as long as all the rest of one


def render(contents: Contents, job: Job) -> bytes:
    case, issue = contents.case, contents.issue
    # The status stands on every page, because pages get passed on alone.
    status = [issue.status, *[UNREVIEWED] * (not issue.reviewer)]
    status += [] if contents.intact else ["Damage was found: see page 1"]
    return lay_out(
        lambda: _story(contents, job),
        "Speaker search report",
        case.name,
        case.examiner,
        ". ".join(status) + ".",
    )


def _story(contents: Contents, job: Job) -> list[Flowable]:
    searches, comparisons = contents.searches, contents.comparisons
    count = len(contents.results)
    parts: dict[str, str] = {}
    story: list[Flowable] = []
    worth = [
        each for each in searches if len(searches) <= _MOST_PLOTTED or named_suspect(each.search)
    ]
    plots = {each.number for each in worth[:_MOST_PLOTTED]}
    for index, entry in enumerate(searches):
        job.check()
        title = titles.of_search(entry.number, len(searches))
        parts.setdefault("Each search, with its error rates", title)
        plotted = entry.number in plots
        page = search_page(entry.search, _custody(contents, entry.search), entry.since, plotted)
        story += (section if index else chapter)(title, page, job.part(index, count))
    for index, comparison in enumerate(comparisons):
        job.check()
        title = titles.of_comparison(index + 1, len(comparisons))
        parts.setdefault("Each comparison", title)
        page = comparison_page(comparison, _custody(contents, comparison))
        story += (section if story else chapter)(
            title, page, job.part(len(searches) + index, count)
        )
    closing = [
        (titles.EXHIBITS, exhibits_page(contents)),
        (titles.TRIES, tries_page(contents)),
        (titles.HITS, hits_page(contents.hits, contents.hit_references)),
        (titles.REFERENCES, references(searches)),
        (titles.METHOD, method_and_limits(contents)),
        (titles.VALIDATION, validation_page(contents)),
        (titles.CUSTODY, custody_page(contents)),
        (titles.SIGNATURES, signatures_page(contents)),
    ]
    for title, body in closing:
        parts |= {title: title} if body else {}
        story += section(title, body, job.part(count, count))
    return [Bookmark(titles.RESULT, job.part(0, count)), *summary(contents, parts), *story]


def _custody(contents: Contents, result: Result) -> list[Fact]:
    files = dict.fromkeys(each.sha256 for each in questioned(result))
    rows: list[Fact] = [
        ("Evidence", lines) for sha256 in files if (lines := fault_lines(contents, sha256))
    ]
    if isinstance(result, Search) and (hits := contents.hits_of(result)):
        reviews = ", ".join(dict.fromkeys(hit.review for hit in hits))
        rows.append(
            ("Later", f"This voice has since given a hit ({reviews}). See “{titles.HITS}”.")
        )
    if isinstance(result, Search) and contents.origin and result.id in contents.origin.records:
        there = contents.origin.records[result.id]
        rows.append(("Imported", f"It was made in another workspace, as record {there}."))
    return [*rows, ("Other tries", tries)] if (tries := tries_in_brief(contents, result)) else rows
