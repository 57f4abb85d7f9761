"""Which column of a file of call records holds what."""

import re
from dataclasses import dataclass
from pathlib import Path

from app.cases.call_records.dates import DateOrder
from app.errors import CaseworkError
from models.trials.rows import Header, possible_headers

_NUMBER = "(number|num|no|nr|msisdn|phone(number)?)"
# Patterns for a heading's letters. The first is the clearer: "Caller" may head names if "Caller
# number" stands beside it. "Call ID" is missing because it is the carrier's count, not the case's.
_HEADINGS = {
    "file": (
        "(audio|recording|call|wav|sound|media)?file(name)?|recordingname",
        "recording|audio|(file)?path",
    ),
    "call": ("call(number|no|nr)", "call"),
    "date": ("(call)?startdate", "(call)?date|dateofcall"),
    "time": (
        "(call)?start(date(and)?)?time(stamp)?|(call)?start(ed(at)?)?",
        "(call)?(date(and)?time|timestamp)",
        "(call)?time|timeofcall|when",
    ),
    "zone": ("(time)?zone|tz|(utc|gmt)offset",),
    "calling": (
        f"(a(party)?|calling(party)?|caller|from|originating|source){_NUMBER}",
        "aparty|calling(party)?|callerid|cli|ani",
        "caller|from|originator|src",
    ),
    "called": (
        f"(b(party)?|called(party)?|callee|to|terminating|destination){_NUMBER}",
        f"bparty|called(party)?|diall?ed({_NUMBER}|digits)?|number(diall?ed|called)|dnis",
        "callee|to|destination|recipient|dst",
    ),
    "exhibit": ("exhibit(number|no|nr|ref(erence)?|id)?", "evidence(number|no|ref(erence)?|id)"),
}
# What a heading may add to its name, as in "Date (dd/mm/yyyy)" or "start_time_utc".
_NOTE = re.compile(r"[(\[].*|(?<![a-z])(utc|gmt|local)(?![a-z])(?!.?offset).*")
_ZONE = re.compile(r"(utc|gmt)? ?[+-]\d[\d:]*|\b(utc|gmt|[a-z]{1,2}[sd]t|[cew]et|hkt|sgt)\b")
_ORDERS = {
    DateOrder.YEAR_FIRST: r"y\W?m+\W?d",
    DateOrder.DAY_FIRST: r"d\W?m+\W?y",
    DateOrder.MONTH_FIRST: r"m\W?d+\W?y",
}


@dataclass(frozen=True)
class Columns:
    header: Header
    headings: dict[str, str]  # for each field that the file has
    zone: str  # as the heading of the time or date states it
    order: DateOrder | None  # likewise


def find_columns(path: Path, lines: list[str]) -> Columns:
    """The header is the line that names most fields, among them the call and one detail."""
    named = [(header, _fields(header.names)) for header in possible_headers(lines)]
    usable = [
        (header, fields)
        for header, fields in named
        if fields.keys() & {"file", "call"} and fields.keys() - {"file", "call", "zone"}
    ]
    if not usable:
        raise CaseworkError(
            f"{path} has no header that says which recording each row describes. It needs a column "
            "called File or Call number, and one or more of Time, Calling number, Called number "
            "and Exhibit, with commas, semicolons or tabs between them."
        )
    header, fields = max(usable, key=lambda pair: len(pair[1]))
    for first, *others in fields.values():
        if others:
            raise CaseworkError(
                f"{path}, line {header.above + 1}: the columns '{first}' and '{others[0]}' mean "
                "the same. Rename the one that shouldn't be read."
            )
    headings = {field: names[0] for field, names in fields.items()}
    notes = " ".join(
        note[0] for field in ("time", "date") if (note := _NOTE.search(headings.get(field, "")))
    )
    zone = _ZONE.search(notes)
    order = next((order for order, form in _ORDERS.items() if re.search(form, notes)), None)
    return Columns(header, headings, zone[0].strip() if zone else "", order)


def _fields(names: list[str]) -> dict[str, list[str]]:
    """Each field's clearest headings."""
    letters = [(name, re.sub(r"[\W_]", "", _NOTE.sub("", name))) for name in names]
    fields: dict[str, list[str]] = {}
    for field, patterns in _HEADINGS.items():
        for pattern in patterns:
            if found := [name for name, key in letters if re.fullmatch(pattern, key)]:
                fields.setdefault(field, found)
    return fields
