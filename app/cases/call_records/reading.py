"""A CSV file of call records, as carriers and spreadsheets save it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from pathlib import Path

from app.cases.call_records.columns import Columns, find_columns
from app.cases.call_records.dates import DateOrder
from app.cases.call_records.telephone import clean_number
from app.cases.call_records.times import WrittenTime, joined, written_time
from app.errors import CaseworkError
from app.names import clean_line
from models.trials.rows import ListError, folded, read_lines, rows_under

LARGEST_BYTES = 5_000_000
_AS_TEXT = re.compile(r"""="(.*)"|'(.*)'|'(.*)""")  # how a spreadsheet is told that a cell is text
_EMPTY = {"-", "–", "—", "n/a", "#n/a", "null"}
_TOTAL = re.compile(
    r"((grand |sub-?)?totals?|sum|(number|end) of)"
    r"( (calls|records|rows|duration|report|file))?( ?:.*| \d+( calls| records| rows)?)?"
)
_CALL_NUMBER = re.compile(r"(?:call ?)?#?(\d{1,18})")


@dataclass(frozen=True)
class CallRecord:
    """One row. What it leaves out is empty or None."""

    line: int
    file: str = ""
    call: int | None = None  # the call's number in the case
    time: datetime | None = None  # with an offset only if the file or the caller gives a zone
    calling: str = ""
    called: str = ""
    exhibit: str = ""


def read_call_records(
    path: Path, order: DateOrder | None = None, zone: tzinfo | None = None
) -> tuple[CallRecord, ...]:
    """Every record of the file, or an error that names the line.

    Without `order`, the file must prove the order of its dates. `zone` is for times that have none.
    """
    records, times = [], {}
    try:
        lines = read_lines(path, LARGEST_BYTES)
        columns = find_columns(path, lines)
        for line, cells in _rows(path, lines, columns):
            with _naming(path, line):
                records.append(_record(line, cells))
                if text := joined(cells.get("date", ""), cells.get("time", "")):
                    times[line] = written_time(text, folded(cells.get("zone", "")) or columns.zone)
    except ListError as error:
        raise CaseworkError(str(error)) from None
    if not records:
        raise CaseworkError(f"{path} has no call records under its header. Check the file.")
    stated = order or columns.order
    orders = [stated] if stated else _possible_orders(path, times)
    settled = {}
    for line, written in times.items():
        with _naming(path, line):
            settled[line] = written.settle(orders, zone)
    return tuple(replace(record, time=settled.get(record.line)) for record in records)


def _rows(path: Path, lines: list[str], columns: Columns) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line and its cells by field, without totals and remarks."""
    wanted = {columns.header.names[0], *columns.headings.values()}
    for line, row in rows_under(path, lines, columns.header, list(wanted)):
        cells = {field: _text(row[heading]) for field, heading in columns.headings.items()}
        label = next(filter(None, map(row.get, columns.header.names)), "")
        is_remark = sum(map(bool, cells.values())) < 2 and not (
            cells.get("file") or _CALL_NUMBER.fullmatch(folded(cells.get("call", "")))
        )
        if not is_remark and not _TOTAL.fullmatch(folded(label)):
            yield line, cells


def _text(cell: str) -> str:
    if match := _AS_TEXT.fullmatch(cell):
        cell = "".join(filter(None, match.groups())).strip()
    return "" if cell.casefold() in _EMPTY else cell


def _record(line: int, cells: dict[str, str]) -> CallRecord:
    """The row without its time. A column called "Call" may hold numbers or file names."""
    call = clean_line(cells.get("call", ""))
    number = _CALL_NUMBER.fullmatch(folded(call))
    return CallRecord(
        line,
        file=clean_line(cells.get("file", "")) or ("" if number else call),
        call=int(number[1]) if number else None,
        calling=clean_number(cells.get("calling", "")),
        called=clean_number(cells.get("called", "")),
        exhibit=clean_line(cells.get("exhibit", "")),
    )


def _possible_orders(path: Path, times: dict[int, WrittenTime]) -> list[DateOrder]:
    """The orders in which every date of the file exists."""
    orders, proof = list(DateOrder), 0
    for line, written in times.items():
        left = [order for order in orders if order in written.dates]
        if not left:
            raise CaseworkError(
                f"{path}, line {line}: '{written.text}' is {' or '.join(written.dates)}, but "
                f"'{times[proof].text}' on line {proof} is {' or '.join(orders)}. "
                "Write all dates in one order."
            )
        if left != orders:
            orders, proof = left, line
    return orders


@contextmanager
def _naming(path: Path, line: int) -> Iterator[None]:
    """Put the file and line before an error's message, and keep the error's kind."""
    try:
        yield
    except CaseworkError as error:
        error.args = (f"{path}, line {line}: {error}",)
        raise
