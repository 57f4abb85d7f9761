"""Puts the sections of a case report in order, and renders them."""

from reportlab.platypus import CondPageBreak, Flowable

from app.job import Job
from app.records.findings import Call
from app.report.contents import Contents
from app.report.pdf.pages import Bookmark, chapter, lay_out, section, whole_section
from app.report.sections import annex, titles
from app.report.sections.callers import further_pictures, people_page
from app.report.sections.calls import call_page, has_page, other_calls
from app.report.sections.custody import custody_page
from app.report.sections.exhibits import exhibits_page, recordings
from app.report.sections.hits import hits_page
from app.report.sections.method import method_and_limits
from app.report.sections.references import references
from app.report.sections.results import comparison_page
from app.report.sections.signatures import signatures_page
from app.report.sections.summary.page import summary
from app.report.sections.titles import UNREVIEWED
from app.report.sections.tries import tries_page
from app.report.sections.validation import validation_page, versions

# Points. The first page never has this much left, but a page onto which it runs over does.
_AFTER_SUMMARY = 520
_CLOSING_ROOM = 130
# With more pages of calls, the graph and the timeline move to the annex, to keep the report short.
_MOST_WITH_PICTURES = 18


def render(contents: Contents, job: Job) -> bytes:
    case, issue = contents.case, contents.issue
    # The status stands on every page, because pages get passed on alone.
    status = [issue.status, *[UNREVIEWED] * (not issue.reviewer)]
    status += [] if contents.intact else ["Damage was found: see page 1"]
    return lay_out(
        lambda: _story(contents, job),
        titles.REPORT,
        case.name,
        case.examiner,
        ". ".join(status) + ".",
    )


def _story(contents: Contents, job: Job) -> list[Flowable]:
    parts: dict[str, str] = {}  # the table of contents
    halves = 2 if contents.annex else 1
    calls = [call for call in contents.casework.calls if has_page(contents, call)]
    people, pictures = people_page(contents), further_pictures(contents)
    if len(calls) <= _MOST_WITH_PICTURES:
        people, pictures = people + pictures, []
    story = _sections({titles.PEOPLE: people}, parts, job.part(0, 100))
    story += _main(contents, calls, parts, job.part(0, halves))
    if contents.annex:
        story += _annex(contents, parts, job.part(1, 2))
        story += _sections({titles.PICTURES: pictures}, parts, job.part(1, 1))
    first = [Bookmark(titles.RESULT, job.part(0, 100)), *summary(contents, parts)]
    return [*first, CondPageBreak(_AFTER_SUMMARY), *story]


def _main(contents: Contents, calls: list[Call], parts: dict[str, str], job: Job) -> list[Flowable]:
    count = len(calls) + len(contents.comparisons) + 1
    story: list[Flowable] = []
    for index, call in enumerate(calls):
        job.check()
        title = f"Call {call.number}"
        parts.setdefault("Each call with a finding", title)
        story += whole_section(title, call_page(contents, call), job.part(index, count))
    for index, comparison in enumerate(contents.comparisons):
        job.check()
        title = titles.of_comparison(index + 1, len(contents.comparisons))
        parts.setdefault("Each comparison", title)
        page = comparison_page(comparison, annex.custody_rows(contents, comparison))
        story += whole_section(title, page, job.part(len(calls) + index, count))
    paged = {call.sha256 for call in calls}
    closing = {
        titles.OTHER_CALLS: other_calls(contents),
        titles.EXHIBITS: exhibits_page(contents, paged),
        titles.METHOD: [*method_and_limits(contents), *versions(contents)],
        titles.CUSTODY: custody_page(contents),
        titles.SIGNATURES: signatures_page(contents),
    }
    return story + _sections(closing, parts, job.part(count, count))


def _annex(contents: Contents, parts: dict[str, str], job: Job) -> list[Flowable]:
    count = len(contents.searches)
    if not count:
        return []
    parts[titles.ANNEX] = titles.ANNEX
    story = chapter(titles.ANNEX, annex.search_list(contents), job.part(0, count))
    for index, (title, page) in enumerate(annex.search_pages(contents)):
        job.check()
        story += section(title, page, job.part(index, count))
    closing = {
        titles.RECORDINGS: recordings(contents),
        titles.TRIES: tries_page(contents),
        titles.HITS: hits_page(contents.hits, contents.hit_references),
        titles.REFERENCES: references(contents.searches),
        titles.VALIDATION: validation_page(contents),
    }
    return story + _sections(closing, parts, job.part(count, count))


def _sections(bodies: dict[str, list[Flowable]], parts: dict[str, str], job: Job) -> list[Flowable]:
    """Those that aren't empty, each entered in the table of contents."""
    parts |= {title: title for title, body in bodies.items() if body}
    return [
        each for title, body in bodies.items() for each in section(title, body, job, _CLOSING_ROOM)
    ]
