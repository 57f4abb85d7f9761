"""Type styles, and paragraphs in any script. Text is never read as markup, so names are safe."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from app.charts.fonts import BOLD, MONO, REGULAR, printable
from app.charts.palette import PAPER
from app.report.pdf.glyphs import draw_line
from app.report.pdf.shaping import Letter, Run, break_lines, letters_of, shape_line, width_of

_LEAST_LINES = 2  # at the foot of a page


@dataclass(frozen=True)
class Style:
    """A type style. Lengths are in points."""

    size: float = 9
    font: Path = REGULAR
    colour: str = PAPER.text
    right: bool = False
    before: float = 0
    after: float = 0

    @property
    def leading(self) -> float:
        return 1.38 * self.size


BODY = Style(after=4)
CELL = Style(size=8.5)
STRONG = replace(CELL, font=BOLD)
NUMBER = replace(CELL, right=True)
LABEL = replace(CELL, colour=PAPER.muted)
HASH = replace(CELL, size=8, font=MONO)
NOTE = Style(size=8, colour=PAPER.muted, before=3)
TITLE = Style(size=22, font=BOLD, colour=PAPER.accent, after=8)
CHAPTER = Style(size=14, font=BOLD, colour=PAPER.accent, after=4)


class _Line(NamedTuple):
    letters: Sequence[Letter]
    runs: Sequence[Run]
    width_em: float


class _Paragraph:
    """Caches its lines for each width, since a report repeats many paragraphs."""

    def __init__(self, letters: Sequence[Letter]) -> None:
        self.letters = letters
        self._lines: dict[float, list[_Line]] = {}

    def lines(self, width_em: float) -> list[_Line]:
        if width_em not in self._lines:
            shaped = ((line, shape_line(line)) for line in break_lines(self.letters, width_em))
            self._lines[width_em] = [_Line(line, runs, width_of(runs)) for line, runs in shaped]
        return self._lines[width_em]


@lru_cache(4096)
def _paragraph(font: Path, *parts: str) -> _Paragraph:
    return _Paragraph([each for part in parts for each in letters_of(printable(part), font)])


class Text(Flowable):
    """A paragraph. Pass a name as a part of its own, so that its direction affects no other."""

    def __init__(self, style: Style, *parts: str) -> None:
        super().__init__()
        self._style = style
        self._paragraph = _paragraph(style.font, *parts)
        self._lines: list[_Line] = []
        self.spaceBefore, self.spaceAfter = style.before, style.after

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        self._lines = self._paragraph.lines(width / self._style.size)
        self.width: float = width
        self.height = len(self._lines) * self._style.leading
        return self.width, self.height

    def split(self, width: float, height: float) -> list[Flowable]:
        self.wrap(self.width or width, height)  # a table passes its column's width, unpadded
        fitting = int(height // self._style.leading)
        if not _LEAST_LINES <= fitting < len(self._lines):
            return []
        cut, letters = 0, self._paragraph.letters
        for line in self._lines[:fitting]:
            cut += len(line.letters)
            cut += letters[cut].character == " "  # the line break dropped this space
        first, rest = Text(self._style), Text(self._style)
        first._paragraph, rest._paragraph = _Paragraph(letters[:cut]), _Paragraph(letters[cut:])
        return [first, rest]

    def draw(self) -> None:
        for row, line in enumerate(self._lines):
            baseline = self.height - row * self._style.leading - 1.05 * self._style.size
            _draw(self.canv, line, self._style, 0, baseline, self.width)


def draw_label(canvas: Canvas, style: Style, text: str, x: float, y: float, width: float) -> None:
    """One line, cut short with an ellipsis if it is wider than `width`."""
    line, *rest = _paragraph(style.font, text).lines(width / style.size - 1)
    if rest:
        start = "".join(letter.character for letter in line.letters)
        (line,) = _Paragraph(letters_of(f"{start}…", style.font)).lines(math.inf)
    _draw(canvas, line, style, x, y, width)


def _draw(canvas: Canvas, line: _Line, style: Style, x: float, y: float, width: float) -> None:
    indent = width - line.width_em * style.size if style.right else 0
    draw_line(canvas, line.runs, x + indent, y, style.size, style.colour)
