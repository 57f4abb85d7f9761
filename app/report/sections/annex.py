"""The annex: a list of every search, and a page for each."""

from collections import defaultdict
from collections.abc import Iterator

from reportlab.platypus import Flowable

from app.charts.fonts import shortened
from app.outcome import TITLES, warnings_of
from app.outcome.disguise import disguise_word
from app.outcome.findings import headline, voice_title
from app.outcome.numbers import counted
from app.outcome.rates import key_rate_cell
from app.records import Outcome, Search
from app.report.contents import Contents, NumberedSearch, named_suspect
from app.report.contents.tries import Result, questioned
from app.report.pdf.blocks import Cell, Fact, listing
from app.report.pdf.pages import PageNumber
from app.report.pdf.text import BODY, CELL, LABEL, NUMBER, STRONG, Text
from app.report.sections import titles
from app.report.sections.exhibits import fault_lines
from app.report.sections.results import search_page
from app.report.sections.tries import tries_in_brief
from app.shared_audio.wording import LEAD_WITHHELD

_MOST_PLOTTED = 50  # searches; a plot takes ten times as long as all the rest of one
_LISTED_COLUMNS = 66  # of a name in the list; the search's own page gives it whole
_INTRODUCTION = (
    "These are the searches as they were stored, with the names of that day. They are the evidence "
    "beneath the findings, and not the answer: a voice may have several, and an examiner may have "
    "rejected a lead. Where a suspect reads “erased”, their name, audio and voiceprints were "
    "erased after the search."
)


def search_pages(contents: Contents) -> Iterator[tuple[str, list[Flowable]]]:
    """The title and the page of each search."""
    searches = contents.searches
    worth = [
        each for each in searches if len(searches) <= _MOST_PLOTTED or named_suspect(each.search)
    ]
    plots = {each.number for each in worth[:_MOST_PLOTTED]}
    today: dict[int, list[Fact]] = defaultdict(list)
    for finding in contents.casework.findings:
        said = voice_title(finding), ". ", headline(finding, for_report=True)
        for search_id in finding.searches:
            today[search_id].append(("Finding today", Text(STRONG, *said)))
    for entry in searches:
        rows = [*today[entry.search.id], *custody_rows(contents, entry.search)]
        page = search_page(entry.search, rows, entry.since, entry.number in plots)
        yield titles.of_search(entry.number, len(searches)), page


def custody_rows(contents: Contents, result: Result) -> list[Fact]:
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


def search_list(contents: Contents) -> list[Flowable]:
    searches = contents.searches
    calls = {call.sha256: call.number for call in contents.casework.calls}
    rows: list[list[Cell]] = []
    for entry in searches:
        search, suspect = entry.search, named_suspect(entry.search)
        lead = search.outcome is Outcome.LEAD
        outcome = [Text(STRONG if lead else CELL, TITLES[search.outcome])]
        outcome += [Text(LABEL, flag) for flag in _flags(contents, entry)]
        rows.append(
            [
                Text(NUMBER, str(entry.number)),
                [
                    Text(CELL, shortened(search.recording.name, _LISTED_COLUMNS)),
                    *_voice(entry, calls),
                ],
                outcome,
                Text(CELL, shortened(suspect.name, _LISTED_COLUMNS) if suspect else "–"),
                Text(LABEL, key_rate_cell(search)),
                PageNumber(titles.of_search(entry.number, len(searches))),
            ]
        )
    columns = [
        ("No.", 30),
        ("Recording", None),
        ("Outcome", 98),
        ("Suspect", 90),
        ("Measured in tests", 84),
        ("Page", 34),
    ]
    leads = [row for row, entry in enumerate(searches) if entry.search.outcome is Outcome.LEAD]
    return [Text(BODY, _INTRODUCTION), listing(columns, rows, numbers={0, 5}, marked=leads)]


def _voice(entry: NumberedSearch, calls: dict[str, int]) -> list[Flowable]:
    """`calls` has the calls' numbers, by their files' hashes."""
    search = entry.search
    own = sorted({calls[each.sha256] for each in search.recordings if each.sha256 in calls})
    call = f"Call{'s' * (len(own) > 1)} {titles.listed(own)}" if own else ""
    voice = ", ".join(filter(None, (call, search.label)))
    pool = f"Pooled with {len(search.pooled) - 1:,} more" if search.pooled else ""
    return [Text(LABEL, shortened(text, _LISTED_COLUMNS)) for text in (voice, pool) if text]


def _flags(contents: Contents, entry: NumberedSearch) -> list[str]:
    search = entry.search
    flags = []
    if any(each.quality and each.quality.grade == "poor" for each in search.recordings):
        flags.append("Poor quality")
    if word := disguise_word(search.recording.disguise):
        flags.append(f"Appears {word}")
    if sum(candidate.lead for candidate in search.candidates) > 1:
        flags.append("Several suspects pass")
    if search.outcome is Outcome.NO_MATCH and search.reason:
        flags.append("Shared audio" if search.reason == LEAD_WITHHELD else "May be an imitation")
    flags += dict.fromkeys(f"Later hit: {hit.review}" for hit in contents.hits_of(search))
    if contents.contradicted(search):
        flags.append("Another try disagrees")
    if any(each.sha256 in contents.faults for each in search.recordings):
        flags.append("Evidence damaged")
    if warnings := warnings_of(search):
        flags.append(counted(len(warnings), "warning"))
    return flags
