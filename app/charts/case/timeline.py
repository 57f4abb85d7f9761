"""The calls along time: a row for each person, with a line between those who share a call."""

import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure
from scipy.optimize import isotonic_regression

from app.charts.case.marks import busiest, calls_left_out, left_out, marks_of, people_left_out
from app.charts.case.sheet import LINE, MARGIN, Sheet, text_width
from app.charts.palette import PAPER, Palette
from app.outcome.numbers import counted
from app.records.findings import Call, Overview

_TOP = MARGIN + 2 * LINE + 6  # the calls' numbers and ticks lie above the rows
_AXIS = 2 * LINE
_MOST_JOINED = 100  # calls; more lines than that would hide the marks
_TICK_WIDTH = 56
_HOUR_S, _DAY_S = 3600, 86_400
_STEPS_S = (
    *(60 * minutes for minutes in (1, 5, 15, 30)),
    *(_HOUR_S * hours for hours in (1, 2, 3, 6, 12)),
    *(_DAY_S * days for days in (1, 2, 4)),
    *(7 * _DAY_S * 2**doublings for doublings in range(21)),
)


def draw_timeline(
    figure: Figure,
    overview: Overview,
    calls: Sequence[Call],
    palette: Palette = PAPER,
    trim: bool = False,
) -> None:
    sheet = Sheet(figure, palette, trim)
    seconds, clock = _on_one_clock({c.number: c.details.time for c in calls if c.details.time})
    if not seconds:
        return sheet.say("No call has a time." if calls else "There are no calls.")
    if not (people := busiest(overview.people, seconds, sheet.room_for_rows(_TOP + _AXIS))):
        return sheet.say("Nobody has been found in a call that has a time.")

    left, right = sheet.names_width(people), sheet.width - MARGIN
    start, end = left + 20, right - 20
    first, last = min(seconds.values()), max(seconds.values())

    def place(at_s: float) -> float:
        return start + (end - start) * ((at_s - first) / (last - first) if last > first else 0.5)

    heights = sheet.rows(people, _TOP, right, below=_AXIS)
    bottom = heights[-1] + LINE / 2
    ticks = {place(at): label for at, label in _ticks(first, last, (end - start) / _TICK_WIDTH)}
    sheet.lines((((x, _TOP), (x, bottom + 2)) for x in ticks), palette.line)
    for x, label in ticks.items():
        sheet.text(x, bottom + 4, label, muted=True, ha="center", va="top")

    across = {number: place(at_s) for number, at_s in seconds.items()}
    few, speakers = len(across) <= _MOST_JOINED, defaultdict(list)
    _draw_calls(sheet, across, left, right)
    for each, y in zip(people, heights, strict=True):
        for number, mark in marks_of(each, across).items():
            sheet.mark(across[number], y, mark)
            speakers[number].append((across[number], y))
    if few:
        sheet.lines(speakers.values(), palette.quiet, linewidth=0.8)
    missing = left_out(
        calls_left_out(len(calls) - len(seconds), "without a time"),
        calls_left_out(overview.call_count - len(calls), "outside the selection"),
        people_left_out(len(overview.people) - len(people)),
    )
    joined = "A line joins the people of one call." * few
    return sheet.finish(bottom + _AXIS, [clock, joined, missing], 6 if few else 4)


def _draw_calls(sheet: Sheet, across: dict[int, float], left: float, right: float) -> None:
    """A tick for every call, with a line to its number if the numbers all fit side by side."""
    sheet.text(left - 4, _TOP - LINE / 2, "Call", muted=True, ha="right")
    sheet.lines((((x, _TOP - 9), (x, _TOP - 3)) for x in across.values()), sheet.palette.muted)
    ticks, room = sorted((x, n) for n, x in across.items()), text_width(str(max(across))) + 3
    if len(ticks) * room > right - left:  # number only those that no other could be taken for
        near = {n for a, b in pairwise(ticks) if b[0] - a[0] < room for _, n in (a, b)}
        ticks = [tick for tick in ticks if tick[1] not in near]
    places = _spread([x for x, _ in ticks], room, left + room / 2, right - room / 2)
    leaders = (((x, _TOP - 9), (at, _TOP - 16)) for (x, _), at in zip(ticks, places, strict=True))
    sheet.lines(leaders, sheet.palette.muted)
    for (_, number), at in zip(ticks, places, strict=True):
        sheet.text(at, _TOP - 16, str(number), ha="center", va="bottom")


def _spread(wanted: Sequence[float], room: float, low: float, high: float) -> list[float]:
    """The places nearest to these rising ones that are `room` apart, and within the bounds."""
    steps = room * np.arange(len(wanted))
    packed = isotonic_regression(np.array(wanted) - steps).x
    return list(packed.clip(low, high - room * (len(wanted) - 1)) + steps)


def _on_one_clock(times: dict[int, datetime]) -> tuple[dict[int, float], str]:
    """Each call's seconds since `datetime.min`, and a sentence that names the clock."""
    offsets = [time.utcoffset() for time in times.values()]
    seconds = {n: (t.replace(tzinfo=None) - datetime.min).total_seconds() for n, t in times.items()}
    if len(set(offsets)) == 1:
        zone = "as recorded, with no UTC offset" if offsets[0] is None else timezone(offsets[0])
        return seconds, f"Times are {zone}."
    for number, offset in zip(times, offsets, strict=True):
        seconds[number] -= offset.total_seconds() if offset else 0
    if bare := offsets.count(None):
        doubt = f"UTC is assumed for {counted(bare, 'call')} with no offset, which may be hours out"
        return seconds, f"Times are UTC. {doubt}."
    return seconds, "Times are UTC."


def _ticks(first_s: float, last_s: float, most: float) -> list[tuple[float, str]]:
    step = next(step for step in _STEPS_S if last_s - first_s <= step * max(most, 1))
    rounded = range(math.ceil(first_s / step) * step, math.floor(last_s) + 1, step)
    places: Sequence[float] = rounded or [first_s]
    ticks = []
    for at_s in places:
        time = datetime.min + timedelta(seconds=at_s)
        ticks.append((at_s, f"{time.date()}" + f"\n{time:%H:%M}" * (step < _DAY_S)))
    return ticks
