"""A paragraph of plain text in any script. It reads no markup, so a name can't be taken for any."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from app.charts.fonts import REGULAR, printable
from app.charts.palette import PAPER
from app.report.glyphs import draw_line
from app.report.shaping import Letter, break_lines, letters_of, shape_line, width_of

_LEAST_LINES = 2  # at the foot of a page


@dataclass(frozen=True)
class Style:
    """Lengths are in points."""

    size: float = 9
    font: Path = REGULAR
    colour: str = PAPER.text
    right: bool = False
    before: float = 0
    after: float = 0

    @property
    def leading(self) -> float:
        return 1.38 * self.size


class Text(Flowable):
    """Give a name as a part of its own: each part keeps its direction to itself."""

    def __init__(self, style: Style, *parts: str) -> None:
        super().__init__()
        self._style = style
        self._letters = [each for part in parts for each in letters_of(printable(part), style.font)]
        self._lines: list[Sequence[Letter]] = []
        self.spaceBefore, self.spaceAfter = style.before, style.after

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        if width != self.width:
            self._lines = break_lines(self._letters, width / self._style.size)
        self.width: float = width
        self.height = len(self._lines) * self._style.leading
        return self.width, self.height

    def split(self, width: float, height: float) -> list[Flowable]:
        self.wrap(self.width or width, height)  # a table passes its column's width, unpadded
        fitting = int(height // self._style.leading)
        if not _LEAST_LINES <= fitting < len(self._lines):
            return []
        cut = 0
        for line in self._lines[:fitting]:
            cut += len(line)
            cut += self._letters[cut].character == " "  # which the line has lost
        first, rest = Text(self._style), Text(self._style)
        first._letters, rest._letters = self._letters[:cut], self._letters[cut:]
        return [first, rest]

    def draw(self) -> None:
        for row, line in enumerate(self._lines):
            baseline = self.height - row * self._style.leading - 1.05 * self._style.size
            _draw(self.canv, line, self._style, 0, baseline, self.width)


def draw_label(canvas: Canvas, style: Style, text: str, x: float, y: float, width: float) -> None:
    """One line, cut short with an ellipsis if it is wider than `width`."""
    letters = letters_of(printable(text), style.font)
    line, *rest = break_lines(letters, width / style.size - 1)
    if rest:
        line = letters_of("".join(letter.character for letter in line) + "…", style.font)
    _draw(canvas, line, style, x, y, width)


def _draw(
    canvas: Canvas, line: Sequence[Letter], style: Style, x: float, y: float, width: float
) -> None:
    runs = shape_line(line)
    indent = width - width_of(runs) * style.size if style.right else 0
    draw_line(canvas, runs, x + indent, y, style.size, style.colour)
