"""Who talks with whom: people on two arcs, with a line between those who share a call."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from app.charts.case.marks import Mark, busiest, calls_left_out, left_out, marks_of, role_title
from app.charts.case.sheet import DASHED, FOOT, LINE, MARGIN, Sheet, text_width
from app.charts.palette import PAPER, Palette
from app.outcome.numbers import counted
from app.records.findings import Call, Overview, Person, PersonCalls

_LOWEST, _TALLEST = 2 * LINE, 5 * LINE  # the room for a name above a role
_MOST_LINES, _MOST_COUNTED = 60, 25
_ALONG = np.linspace(0, 1, 21)[:, None]


class _Tie(NamedTuple):
    people: tuple[Person, Person]
    settled: int  # shared calls in which neither is only a lead
    leads: int  # their other shared calls

    @property
    def label(self) -> str:
        parts = (
            str(self.settled) * bool(self.settled),
            counted(self.leads, "lead") * bool(self.leads),
        )
        return " + ".join(filter(None, parts))


def draw_graph(
    figure: Figure,
    overview: Overview,
    calls: Sequence[Call],
    palette: Palette = PAPER,
    trim: bool = False,
) -> None:
    sheet, numbers = Sheet(figure, palette, trim), {call.number for call in calls}
    if not (every := _ties(overview, numbers)):
        return sheet.say("No two people have been found in one call.")
    room = sheet.height - MARGIN - FOOT
    ties, ends = _strongest(every, 2 * max(int(room // _LOWEST), 1))
    people = [each for each in overview.people if each.person in ends]
    height = min(room, _TALLEST * ((len(people) + 1) // 2))
    names = max(text_width(text) for each in people for text in (sheet.name(each), _role(each)))
    centre = np.array([sheet.width / 2, MARGIN + height / 2])
    reach = min(sheet.width / 2 - MARGIN - names - 12, max(0.8 * height, 80))
    places = _arranged(people, ties, centre + _arcs(len(people)) * (reach, height / 2))

    for each in people:
        x, y = places[each.person]
        marks = set(marks_of(each, numbers).values())
        sheet.mark(x, y, next(mark for mark in Mark if mark in marks))
        side, align = (-9, "right") if x < centre[0] else (9, "left")
        sheet.text(x + side, y - 5, sheet.name(each), ha=align)
        sheet.text(x + side, y + 5, _role(each), muted=True, ha=align)
    taken, most = list(places.values()), max(tie.settled or tie.leads for tie in ties)
    for tie in ties:
        curve = _curve(places[tie.people[0]], places[tie.people[1]], centre)
        width = 0.7 + 1.6 * ((tie.settled or tie.leads) - 1) / max(most - 1, 3)
        style = "-" if tie.settled else DASHED
        sheet.lines([curve], palette.quiet, linewidth=width, linestyle=style, label=tie.label)
        if len(ties) <= _MOST_COUNTED and tie.settled + tie.leads > 1:
            taken.append(_clearest(curve, taken))
            box = {"facecolor": palette.background, "linewidth": 0, "pad": 1}
            sheet.text(taken[-1][0], taken[-1][1], tie.label, ha="center", bbox=box)

    others = len(busiest(overview.people, numbers, len(overview.people))) - len(people)
    missing = left_out(
        f"{counted(len(every) - len(ties), 'line')} for lack of room" * (len(ties) < len(every)),
        f"anyone without a line here ({others:,})" * bool(others),
        calls_left_out(overview.call_count - len(calls), "outside the selection"),
    )
    key = "A line joins people who share a call, and is thicker for more calls."
    dashes = "A dashed line rests on unreviewed leads alone." * any(not t.settled for t in ties)
    return sheet.finish(MARGIN + height, [key, dashes, missing], 8)


def _role(each: PersonCalls) -> str:
    leads = f" ({counted(len(each.unreviewed), 'lead')})" * bool(each.unreviewed)
    return f"{role_title(each.person.role)}, {counted(len(each.calls), 'call')}{leads}"


def _ties(overview: Overview, numbers: set[int]) -> list[_Tie]:
    """Those with most calls first."""
    unreviewed, ties = {each.person: set(each.unreviewed) for each in overview.people}, []
    for contact in overview.contacts:
        if shared := numbers.intersection(contact.calls):
            settled = shared.difference(*(unreviewed[person] for person in contact.people))
            ties.append(_Tie(contact.people, len(settled), len(shared - settled)))
    return sorted(ties, key=lambda tie: (-tie.settled - tie.leads, tie.leads))


def _strongest(ties: Sequence[_Tie], most_people: int) -> tuple[list[_Tie], set[Person]]:
    kept: list[_Tie] = []
    ends: set[Person] = set()
    for tie in ties:
        if len(kept) < _MOST_LINES and len(ends.union(tie.people)) <= most_people:
            kept.append(tie)
            ends.update(tie.people)
    return kept, ends


def _arcs(count: int) -> np.ndarray:
    """(count, 2) places on the unit circle, at even heights so that no two names meet."""
    places = []
    for side, rows in ((-1, (count + 1) // 2), (1, count // 2)):
        y = (2 * np.arange(rows) + 1) / rows - 1
        places += list(zip(side * np.sqrt(1 - y**2), y, strict=True))
    return np.array(places)


def _arranged(
    people: Sequence[PersonCalls], ties: Sequence[_Tie], places: np.ndarray
) -> dict[Person, np.ndarray]:
    """Swap people's places while that shortens the lines, which leaves few crossings."""
    index = {each.person: at for at, each in enumerate(people)}
    firsts, seconds = np.array([[index[person] for person in tie.people] for tie in ties]).T
    apart = np.linalg.norm(places[:, None] - places, axis=-1)
    order, shortest, improved = np.arange(len(people)), np.inf, True
    while improved:
        improved = False
        for one, other in combinations(range(len(people)), 2):
            tried = order.copy()
            tried[one], tried[other] = order[other], order[one]
            if (length := apart[tried[firsts], tried[seconds]].sum()) < shortest - 1e-6:
                order, shortest, improved = tried, length, True
    return {person: places[order[at]] for person, at in index.items()}


def _curve(start: np.ndarray, end: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """(point, 2). It bends inwards, the more the longer it is, to clear the people between."""
    middle = (start + end) / 2
    share = min(0.05 + 0.6 * np.linalg.norm(end - start) / np.linalg.norm(start - centre), 0.9)
    bend = middle + share * (centre - middle)
    curve: np.ndarray = (
        (1 - _ALONG) ** 2 * start + 2 * _ALONG * (1 - _ALONG) * bend + _ALONG**2 * end
    )
    return curve


def _clearest(curve: np.ndarray, taken: Sequence[np.ndarray]) -> np.ndarray:
    """The point nearest the curve's middle that has room for a label, or else the most room."""
    points = curve[[10, 9, 11, 8, 12, 7, 13, 6, 14, 5, 15]]
    room = (np.abs(points[:, None] - np.array(taken)) / (4 * LINE, LINE)).max(-1).min(-1)
    point: np.ndarray = points[np.minimum(room, 1).argmax()]
    return point
