"""The first page's table: every person found, with their calls, times, strength and status."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from reportlab.platypus import Flowable

from app.charts.fonts import shortened
from app.outcome.findings import STATUS_TITLES, person_label
from app.records.findings import Basis, Finding, Person, Role, Status
from app.report.pdf.blocks import Cell, listing
from app.report.pdf.text import CELL, STRONG, Text
from app.report.sections.titles import call_time, listed
from app.sorting import in_order

_ROOMY = 10  # people; a longer table is set tighter, so that it stays on the first page
_UNSCORED = {Basis.EXAMINER: "By listening", Basis.REFERENCE: "Own reference"}


def voices_by_person(findings: Sequence[Finding]) -> dict[Person, list[Finding]]:
    """By role, and then by name. Whoever was rejected, or is only worth listening to, is absent."""
    found: dict[Person, list[Finding]] = defaultdict(list)
    for finding in findings:
        for person in finding.speakers:
            found[person].append(finding)
    people = sorted(in_order(found, lambda p: p.name), key=lambda p: list(Role).index(p.role))
    return {person: found[person] for person in people}


def table(people: dict[Person, list[Finding]]) -> Flowable:
    roomy = len(people) <= _ROOMY
    plain, strong = (replace(style, size=8.5 if roomy else 7.5) for style in (CELL, STRONG))
    rows: list[list[Cell]] = []
    for person, found in people.items():
        name = person_label(replace(person, name=shortened(person.name, 60)))
        cells = (
            listed([each.call for each in found]),
            _times(found),
            _strength(person, found, roomy),
            _status(person, found),
        )
        style = strong if person.role is Role.SUSPECT else plain
        rows.append([Text(style, name), *(Text(plain, text) for text in cells)])
    columns = [("Person", None), ("Calls", 62), ("Times", 112 if roomy else 104)]
    suspects = [row for row, person in enumerate(people) if person.role is Role.SUSPECT]
    return listing([*columns, ("Strength", 104), ("Status", 104)], rows, marked=suspects)


def _times(found: Sequence[Finding]) -> str:
    """The time of a single call, or else the first day and the last."""
    times = [each.time for each in found if each.time]
    calls, dated = {f.call for f in found}, {f.call for f in found if f.time}
    if not times:
        return "Not recorded"
    if len(calls) == 1:
        return call_time(times[0])
    days = sorted(time.date() for time in times)
    span = " to ".join(map(str, dict.fromkeys((days[0], days[-1]))))
    return span + (f", and {len(calls - dated):,} undated" if calls - dated else "")


def _strength(person: Person, found: Sequence[Finding], in_words: bool) -> str:
    """The weakest and the strongest likelihood ratio, and whatever rests on none."""
    own = [each for each in found if each.person == person and each.status is not Status.REJECTED]
    ratios = [each.strength.ratio for each in own if each.strength]
    valued = sorted((r for r in ratios if r.value is not None), key=lambda r: r.value or 0)
    ends = valued[:1] + valued[-1:]
    said = " to ".join(dict.fromkeys(ratio.text for ratio in ends))
    if in_words and ends:
        words = dict.fromkeys(r.words.removesuffix(" support for the same speaker") for r in ends)
        said += f" ({' to '.join(words)})"
    others = [_UNSCORED[f.basis] for f in own if f.basis in _UNSCORED]
    others += ["No validated ratio"] * (len(valued) < len(ratios))
    others += ["Above the threshold" for each in found if each.second_lead == person]
    unscored = "Linked by voice" if person.role is Role.UNKNOWN else "Also taken for a suspect"
    first, *rest = dict.fromkeys(filter(None, (said, *others))) or [unscored]
    return "; ".join([first, *map(str.lower, rest)])


def _status(person: Person, found: Sequence[Finding]) -> str:
    calls: dict[str, list[int]] = defaultdict(list)
    for finding in found:
        calls[_status_in(person, finding)].append(finding.call)
    if len(calls) == 1:
        return next(iter(calls))
    return ". ".join(f"{status}: {listed(numbers)}" for status, numbers in calls.items())


def _status_in(person: Person, finding: Finding) -> str:
    status = finding.status
    if person == finding.known_as:
        return "Known, or a suspect"
    if person == finding.second_lead:
        return "Second lead"
    if status in (Status.REJECTED, Status.WORTH_LISTENING):  # that is said of somebody else
        status = Status.LINKED
    asides = {
        "or another suspect": finding.second_lead is not None,
        "or a known person": finding.known_as is not None,
        "disputed": finding.disputed,
        "awaits second review": finding.blind,
    }
    agreed = len(finding.agreed_by) if status is finding.status else 0
    title = STATUS_TITLES[status] + (f" by {agreed} examiners" if agreed > 1 else "")
    return ", ".join([title, *(words for words, holds in asides.items() if holds)])
