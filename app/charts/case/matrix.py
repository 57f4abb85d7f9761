"""People by calls: a row for each person, and a column for each call."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from app.charts.case.marks import busiest, left_out, marks_of, people_left_out
from app.charts.case.sheet import LINE, MARGIN, Sheet, text_width
from app.charts.palette import PAPER, Palette
from app.outcome.numbers import counted
from app.records.findings import Call, Overview, Role

_NARROWEST, _WIDEST = 11, 30  # a column, in points
_TOTAL_WIDTH = 34


def draw_matrix(
    figure: Figure,
    overview: Overview,
    calls: Sequence[Call],
    palette: Palette = PAPER,
    trim: bool = False,
) -> None:
    sheet, numbers = Sheet(figure, palette, trim), {call.number for call in calls}
    if not (people := busiest(overview.people, numbers, len(overview.people))):
        return sheet.say("Nobody has been found in a call." if calls else "There are no calls.")
    room = sheet.width - MARGIN - _TOTAL_WIDTH - sheet.names_width(people)
    columns = _columns(overview, numbers, max(int(room // _NARROWEST), 1))
    pitch, digits = min(room / len(columns), _WIDEST), text_width(str(columns[-1]))
    upright = digits + 3 <= pitch
    top = MARGIN + (LINE if upright else digits + 2)
    shown = busiest(people, set(columns), sheet.room_for_rows(top))

    left = sheet.names_width(shown)
    right = left + pitch * len(columns)
    across = {number: left + (at + 0.5) * pitch for at, number in enumerate(columns)}
    heights = sheet.rows(shown, top, right)
    bottom = heights[-1] + LINE / 2
    sheet.lines((((x, top), (x, bottom)) for x in across.values()), palette.line)
    sheet.text(left - 4, top - 2, "Call", True, va="bottom", ha="right")
    sheet.text(right + _TOTAL_WIDTH, top - 2, "In all", True, va="bottom", ha="right")
    for number, x in across.items():
        sheet.text(x, top - 2, str(number), va="bottom", ha="center", rotation=0 if upright else 90)
    for each, y in zip(shown, heights, strict=True):
        sheet.text(right + _TOTAL_WIDTH, y, f"{len(each.calls):,}", muted=True, ha="right")
        for number, mark in marks_of(each, across).items():
            sheet.mark(across[number], y, mark)

    some = f"It shows {len(columns):,} of {counted(overview.call_count, 'call')}"
    if len(columns) < len(numbers):
        some += ", preferring the first in which a suspect speaks"
    notes = [
        f"{some}." * (len(columns) < overview.call_count),
        left_out(people_left_out(len(overview.people) - len(shown))),
    ]
    return sheet.finish(bottom, notes)


def _columns(overview: Overview, numbers: set[int], most: int) -> list[int]:
    """Calls with a suspect get a column first, and then those with anyone else."""
    named = {call for each in overview.people for call in each.calls}
    suspects = {
        c for each in overview.people if each.person.role is Role.SUSPECT for c in each.calls
    }
    return sorted(sorted(numbers, key=lambda n: (n not in suspects, n not in named, n))[:most])
