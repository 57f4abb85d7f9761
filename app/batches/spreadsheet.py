"""CSV that a spreadsheet opens as it was meant: text stays text, and numbers stay numbers."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

Cell: TypeAlias = str | int | float | None

# Where a cell can start: Excel splits at semicolons in much of Europe, whatever the quotes say.
# Japanese Excel takes the full-width signs for the others.
_FORMULA = re.compile(r'(^|[;\t\r\n])(?=[\s"]*[-=+@－＝＋＠])')


def as_text(cell: str) -> str:
    """Keep a spreadsheet from reading a telephone number or a label as a number or a date."""
    return f"'{cell}" if re.match(r"[(.,$£€]?\d", cell) else cell


def to_csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow(_FORMULA.sub(r"\1'", c) if isinstance(c, str) else c for c in row)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel assumes a local code page
