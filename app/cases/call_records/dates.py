"""Written dates, and the order of their day, month and year, which is never guessed."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date
from enum import StrEnum

from app.errors import CaseworkError

# `calendar` would give the names in the computer's language.
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, None)
}
_FILLER = re.compile(
    r"\b(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\b|\b(at|of)\b|(?<=\d)(st|nd|rd|th)\b"
)
_FIRST_YEAR = 1969  # two-digit years run from here, as in POSIX
_YEARS = range(1900, 2100)


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"
    YEAR_FIRST = "year-first"


class AmbiguousDateError(CaseworkError):
    """A date can be read in several ways. Ask which of `orders` is meant, and try again."""

    def __init__(self, message: str, orders: tuple[DateOrder, ...] = ()) -> None:
        super().__init__(message)
        self.orders = orders


Readings = dict[DateOrder, date]


def readings(text: str) -> Readings:
    """The date that this folded text means in each order, leaving out orders that give none."""
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text.strip())
    parts = re.findall(r"\d+|[a-z]+|[^\s,./年月日-]", _FILLER.sub(" ", text))
    if len(parts) != 3:
        return {}
    a, b, c = parts
    if len(a) == 4 and a.isdecimal():
        spelled = dict.fromkeys(DateOrder, (a, b, c))
    elif a in MONTHS:
        spelled = dict.fromkeys(DateOrder, (c, a, b))
    elif b in MONTHS:
        spelled = dict.fromkeys(DateOrder, (c, b, a))
    else:
        spelled = {
            DateOrder.DAY_FIRST: (c, b, a),
            DateOrder.MONTH_FIRST: (c, a, b),
            DateOrder.YEAR_FIRST: (a, b, c),
        }
    return {order: day for order, fields in spelled.items() if (day := _date(*fields))}


def _date(year: str, month: str, day: str) -> date | None:
    with suppress(ValueError, OverflowError):
        full = _FIRST_YEAR + (int(year) - _FIRST_YEAR) % 100 if len(year) == 2 else int(year)
        if full in _YEARS:
            return date(full, MONTHS.get(month) or int(month), int(day))
    return None


def settled(text: str, possible: Readings, orders: Collection[DateOrder]) -> date:
    """The one date that these orders allow. `text` is for the message."""
    left = {order: day for order, day in possible.items() if order in orders}
    if not left:
        raise CaseworkError(
            f"'{text}' isn't a {' or '.join(orders)} date. Correct the date or the date order."
        )
    days = list(dict.fromkeys(left.values()))
    if len(days) > 1:
        names = _MONTH_NAMES.title().split()
        meanings = " or ".join(f"{day.day} {names[day.month - 1]} {day.year}" for day in days)
        raise AmbiguousDateError(
            f"'{text}' could be {meanings}. State the date order ({' or '.join(left)}), "
            "or write dates as YYYY-MM-DD.",
            tuple(left),
        )
    return days[0]
