"""The headings, tables and boxes that every page is made of."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, TypeAlias

from reportlab.lib.pagesizes import A4
from reportlab.lib.units import mm
from reportlab.platypus import CondPageBreak, Flowable, Spacer, Table

from app.charts.fonts import BOLD, REGULAR
from app.charts.palette import PAPER
from app.report.pdf.glyphs import embedded
from app.report.pdf.text import CELL, HASH, LABEL, Style, Text
from database.erased import is_erased

PAGE = A4
MARGIN = 20 * mm
WIDTH = PAGE[0] - 2 * MARGIN

_WASH = "#f1f4f8"

Cell: TypeAlias = Flowable | Sequence[Flowable]
Fact: TypeAlias = tuple[str, str | Cell]  # a label and its value


def heading(*parts: str, room: float = 80) -> list[Flowable]:
    """A heading, which moves to the next page unless `room` points are left."""
    style = Style(size=10.5, font=BOLD, colour=PAPER.accent, before=9, after=2)
    return [CondPageBreak(room), Text(style, *parts)]


def facts(rows: Sequence[Fact], label_width: float = 92, label: Style = LABEL) -> Table:
    cells = [
        [Text(label, name), paragraphs(value) if isinstance(value, str) else value]
        for name, value in rows
    ]
    return _table(cells, [label_width, WIDTH - label_width], _ruled())


def listing(
    columns: Sequence[tuple[str, float | None]],
    rows: Sequence[Sequence[Cell]],
    numbers: Collection[int] = (),
    marked: Collection[int] = (),
) -> Table:
    """A table with a header. Columns without a width share the rest of the page.

    `numbers` are the right-aligned columns, and `marked` are the rows to highlight.
    """
    fixed = [width for _, width in columns if width]
    share = (WIDTH - sum(fixed)) / (len(columns) - len(fixed))
    head = [
        Text(replace(LABEL, size=8, font=BOLD, right=index in numbers), name)
        for index, (name, _) in enumerate(columns)
    ]
    style = [
        *_ruled(),
        ("LINEBELOW", (0, 0), (-1, 0), 0.7, PAPER.muted),
        *(("BACKGROUND", (0, row + 1), (-1, row + 1), PAPER.attention_wash) for row in marked),
    ]
    return _table([head, *rows], [width or share for _, width in columns], style, repeatRows=1)


def side_by_side(pairs: Sequence[tuple[Flowable, Flowable]]) -> Table:
    """A list of (name, short figure), set in two columns."""
    half = (len(pairs) + 1) // 2
    nothing = Spacer(0, 0)
    both = zip_longest(pairs[:half], pairs[half:], fillvalue=(nothing, nothing))
    widths = [(WIDTH - 24) / 2 - 40, 40]
    cells = [[*left, nothing, *right] for left, right in both]
    return _table(cells, [*widths, 24, *widths], _padded(across=4, down=0.5))


def paragraphs(text: str, style: Style = CELL) -> list[Flowable]:
    """A `Text` has no line breaks, so each line of a note is one. A blank line leaves a gap."""
    return [Text(style, line) if line else Spacer(0, style.size / 2) for line in text.split("\n")]


def hash_text(sha256: str) -> Flowable:
    return (
        Text(LABEL, "The hash was erased with the file.")
        if is_erased(sha256)
        else Text(HASH, sha256)
    )


def box(lines: Sequence[Flowable], lead: bool, alarm: bool = False) -> Table:
    """A tinted box. Each line is a row, because a table breaks across pages only between rows."""
    style = [
        ("BACKGROUND", (0, 0), (-1, -1), PAPER.attention_wash if lead else _WASH),
        ("LINEBEFORE", (0, 0), (0, -1), 2, PAPER.attention if lead else PAPER.accent, "butt"),
        *[("BOX", (0, 0), (-1, -1), 1.5, PAPER.attention)] * alarm,
        *_padded(across=11, down=1),
        ("TOPPADDING", (0, 0), (0, 0), 6),
        ("BOTTOMPADDING", (0, -1), (0, -1), 6),
    ]
    return _table([[line] for line in lines], [WIDTH], style, spaceBefore=3, spaceAfter=3)


def _ruled() -> list[Any]:
    return [("LINEBELOW", (0, 0), (-1, -1), 0.4, PAPER.line), *_padded(across=4, down=1.5)]


def _padded(across: float, down: float) -> list[Any]:
    sides = {"LEFT": across, "RIGHT": across, "TOP": down, "BOTTOM": down}
    return [(f"{side}PADDING", (0, 0), (-1, -1), points) for side, points in sides.items()]


def _table(cells: Sequence[Any], widths: list[float], style: list[Any], **options: Any) -> Table:
    """A table whose rows may be split, since one row can be taller than a page."""
    top = ("VALIGN", (0, 0), (-1, -1), "TOP")
    font = ("FONTNAME", (0, 0), (-1, -1), embedded(REGULAR).fontName)  # else Helvetica is named
    return Table(cells, widths, style=[top, font, *style], splitInRow=1, **options)
