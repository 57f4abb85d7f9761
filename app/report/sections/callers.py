"""The section on the case's people: its unknown callers, and who speaks in which call."""

from collections import defaultdict
from collections.abc import Callable

from matplotlib.figure import Figure
from reportlab.platypus import Flowable

from app.charts.case import draw_graph, draw_matrix, draw_timeline
from app.charts.palette import PAPER
from app.outcome.findings import LINK_CAUTION, link_sentence
from app.outcome.numbers import counted
from app.records.findings import Finding, Person, VoiceLink
from app.report.contents import Contents
from app.report.pdf.blocks import WIDTH, Cell, heading, listing, paragraphs
from app.report.pdf.figure import Chart
from app.report.pdf.pages import together
from app.report.pdf.text import BODY, CELL, STRONG, Text
from app.report.sections.titles import calls_listed, listed

_FRAME, _ROW, _TALLEST = 105, 12, 640  # points: a picture's axes and key, a person, and the whole
_TIME_AXIS_ROWS = 3
_WORTH_DRAWING = 3  # pairs who talk, or calls with a time
_INTRODUCTION = "These voices recur in several calls, and match no suspect or known person."


def people_page(contents: Contents) -> list[Flowable]:
    """Empty in a report on one search, and where the first page's table says it all."""
    overview = contents.casework.overview
    if overview is None:
        return []
    story, rows = _unknown_callers(contents), sum(bool(each.calls) for each in overview.people)
    if rows and not contents.short:
        story += _picture(contents, "People and calls", draw_matrix, rows)
    return story


def further_pictures(contents: Contents) -> list[Flowable]:
    """The graph and the timeline, if they have enough to show."""
    overview, story = contents.casework.overview, []
    if overview is None:
        return []
    rows = sum(bool(each.calls) for each in overview.people)
    found = {call for each in overview.people for call in each.calls}
    dated = sum(bool(c.details.time) for c in contents.casework.calls if c.number in found)
    if len(overview.contacts) >= _WORTH_DRAWING:
        story += _picture(contents, "Who talks with whom", draw_graph, rows)
    if dated >= _WORTH_DRAWING:
        story += _picture(contents, "Along time", draw_timeline, rows + _TIME_AXIS_ROWS)
    return story


def _picture(
    contents: Contents, title: str, draw: Callable[..., None], people: int
) -> list[Flowable]:
    def make() -> Figure:
        height = min(_FRAME + _ROW * people, _TALLEST)
        figure = Figure((WIDTH / 72, height / 72), facecolor=PAPER.background)
        draw(figure, contents.casework.overview, contents.casework.calls, trim=True)
        return figure

    return together([*heading(title, room=0), Chart(make)])


def _unknown_callers(contents: Contents) -> list[Flowable]:
    voices: dict[Person, list[Finding]] = defaultdict(list)
    for finding in contents.casework.findings:
        if finding.caller:
            voices[finding.caller].append(finding)
    rows: list[list[Cell]] = [
        [
            Text(STRONG, caller.name),
            Text(CELL, listed([each.call for each in found])),
            [*_links(contents, found), *_named(caller, found)],
        ]
        for caller, found in voices.items()
        if any(caller in each.speakers for each in found)
    ]
    if not rows:
        return []
    return [
        *heading("Unknown callers"),
        Text(BODY, f"{_INTRODUCTION} {LINK_CAUTION}"),
        listing([("Caller", 100), ("Calls", 90), ("What links them", None)], rows),
    ]


def _links(contents: Contents, found: list[Finding]) -> list[Flowable]:
    numbers = {each.number for each in found}
    touching = [link for link in contents.casework.links if numbers & set(link.findings)]
    decided = [link for link in touching if link.score is None]
    scored = [link for link in touching if link not in decided and numbers >= set(link.findings)]
    lines = [line for link in decided for line in paragraphs(link_sentence(link))]
    return [Text(CELL, _scores(scored)), *lines] if scored else lines


def _scores(links: list[VoiceLink]) -> str:
    scores = sorted(link.score or 0 for link in links)
    span = " to ".join(dict.fromkeys(f"{score:.3f}" for score in (scores[0], scores[-1])))
    disguised = " Some are disguised, and may share only a converter."
    return (
        f"{counted(len(links), 'pair')} of voices above the threshold for a link, scoring {span}."
        + disguised * any(link.disguised for link in links)
    )


def _named(caller: Person, found: list[Finding]) -> list[Flowable]:
    """A linked voice that has been given a name of its own is listed under that name."""
    calls = [each.call for each in found if caller not in each.speakers]
    said = f"The voice is counted under a name in {calls_listed(calls)}."
    return [Text(CELL, said)] if calls else []
