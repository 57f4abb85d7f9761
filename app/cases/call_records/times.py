"""The time of a call, as people, carriers and spreadsheets write it.

General date parsers swap day and month when one order fails, and fill in what is missing. Evidence
allows neither.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from app.cases.call_records.dates import MONTHS, DateOrder, Readings, readings, settled
from app.cases.call_records.zones import placed
from app.errors import CaseworkError
from app.names import clean_line
from models.trials.rows import folded

_CLOCK = re.compile(
    rf"""(?:(?<=\d)t|(?<![\d:+]))
    (?P<hour>\d\d?)
    (?: [:h](?P<minute>\d\d) (?::(?P<second>\d\d) (?:[.,](?P<fraction>\d+))?)? | (?=\ ?[ap]\.?m) )
    (?:\ ?(?P<half>[ap])\.?m\b\.?)?
    (?:\ ?\(?(?P<zone>
        (?:utc|gmt)?\ ?[+-]\d[\d:]* | (?!(?:{"|".join(MONTHS)})\b)[a-z]{{1,5}}\b
    )\)?)?
    (?=$|[\ ,])""",
    re.VERBOSE,
)
_COMPACT = re.compile(r"^((?:19|20)\d{6})[t _]?(\d\d)(\d\d)(\d\d)?(?!\d)")
_DOTTED_CLOCK = re.compile(r"(?<= )(\d\d?)\.(\d\d)(?:\.(\d\d))?(?=( ?[ap]m)?$)")
_SERIAL = re.compile(r"([2-6]\d{4})(?:[.,](\d+))?")  # days since _SERIAL_START
_SERIAL_START = datetime(1899, 12, 30)
_UNIX = re.compile(r"(1\d{9})(?:\.?\d{3})?")  # seconds or milliseconds


@dataclass(frozen=True)
class WrittenTime:
    """A time whose date order may still be open."""

    text: str
    dates: Readings
    clock: time
    zone: str

    def settle(self, orders: Collection[DateOrder], zone: tzinfo | None) -> datetime:
        day = settled(self.text, self.dates, orders)
        return placed(datetime.combine(day, self.clock), self.zone, zone)


def parse_time(text: str, order: DateOrder | None = None, zone: tzinfo | None = None) -> datetime:
    """A date with its time of day. It has an offset only if the text or `zone` gives one."""
    return written_time(text).settle([order] if order else list(DateOrder), zone)


def written_time(text: str, zone: str = "") -> WrittenTime:
    """Take a time apart. `zone` is a written zone, for a text that has none of its own."""
    text = clean_line(text)
    plain = _spelled_out(folded(text).replace("−", "-"))
    if match := _CLOCK.search(plain):
        dates = readings(f"{plain[: match.start()]} {plain[match.end() :]}")
        if dates and (clock := _clock(match)) is not None:
            return WrittenTime(text, dates, clock, (match["zone"] or zone).strip())
    elif readings(plain):
        raise CaseworkError(f"'{text}' has no time of day. Add one, such as 14:05.")
    raise CaseworkError(f"'{text}' isn't a date and time. Write it like 2024-03-25 14:05.")


def joined(day: str, clock: str) -> str:
    """One text from a date cell and a time cell, either of which may hold both."""
    if not day or not clock:
        return day or clock
    if re.fullmatch(r"0[.,]\d+", clock):  # a spreadsheet's fraction of a day
        clock = f"{datetime.min + _part_of_day(clock[2:]):%H:%M:%S}"
    clock = re.sub(r"^(\d\d)(\d\d)(\d\d)$", r"\1:\2:\3", clock)
    if own := _days(clock):
        if not own & _days(day):
            raise CaseworkError(f"The date '{day}' and the time '{clock}' disagree. Correct one.")
        return clock
    # Spreadsheets add midnight to a bare date.
    day = re.sub(r"(?i)[ t](0?0:00(:00(\.0+)?)?|12:00(:00)? am)$", "", _spelled_out(day))
    return f"{day} {clock}"


def _days(cell: str) -> set[date]:
    """The dates that a cell may hold, beside any time of day."""
    return set(readings(_CLOCK.sub(" ", _spelled_out(folded(cell)), count=1)).values())


def _spelled_out(text: str) -> str:
    """Rewrite the forms whose clock has no colon."""
    if match := _SERIAL.fullmatch(text):
        day = _SERIAL_START + timedelta(days=int(match[1]))
        return str(day + _part_of_day(match[2]) if match[2] else day.date())
    if match := _UNIX.fullmatch(text):
        return str(datetime.fromtimestamp(int(match[1]), UTC))
    text = _COMPACT.sub(lambda m: f"{m[1]} {m[2]}:{m[3]}:{m[4] or '00'}", text)
    if ":" in text:
        return text
    return _DOTTED_CLOCK.sub(lambda m: f"{m[1]}:{m[2]}:{m[3] or '00'}", text)


def _part_of_day(decimals: str) -> timedelta:
    """To the nearest second that is still in the day."""
    return timedelta(seconds=min(round(float(f"0.{decimals}") * 86_400), 86_399))


def _clock(match: re.Match[str]) -> time | None:
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if hour > 23 or minute > 59 or second > 59:
        return None
    if match["half"]:
        given, hour = hour, hour % 12 + (12 if match["half"] == "p" else 0)
        if given not in range(1, 13) and given != hour:
            return None
    return time(hour, minute, second, int((match["fraction"] or "")[:6].ljust(6, "0")))
