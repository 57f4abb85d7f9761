"""The surface of a case's picture. Places are in points, from its top left corner."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from matplotlib.figure import Figure

from app.charts.case.marks import Mark, role_title
from app.charts.fonts import REGULAR, font_for, shaper
from app.charts.palette import Palette
from app.charts.style import SIZE_PT, label_text, text_style
from app.records.findings import PersonCalls

Point: TypeAlias = tuple[float, float]

MARGIN = 6
LINE = 12  # the height of a line of text, and the least height of a row
FOOT = 5 * LINE  # kept free for the key and the notes
DASHED = (0, (3, 2))

_TALLEST_ROW = 22
_ROLE_WIDTH = 42
_NAME_COLUMNS = 40


class Sheet:
    def __init__(self, figure: Figure, palette: Palette, trim: bool) -> None:
        self.palette, self._figure, self._trim = palette, figure, trim
        self.width, self.height = map(float, 72 * figure.get_size_inches())
        self._marks: dict[Mark, list[Point]] = defaultdict(list)
        figure.set(facecolor=palette.background, layout_engine="none")
        self._axes = figure.add_axes((0, 0, 1, 1), xlim=(0, self.width), ylim=(self.height, 0))
        self._axes.set_axis_off()

    def text(self, x: float, y: float, text: str, muted: bool = False, **style: Any) -> None:
        colour = self.palette.muted if muted else self.palette.text
        self._axes.text(x, y, text, **{"va": "center_baseline", **text_style(colour), **style})

    def lines(self, lines: Iterable[Iterable[Point]], colour: str, **style: Any) -> None:
        """They are drawn as one artist, which is far quicker than one for each."""
        if points := [point for line in lines for point in (*line, (np.nan, np.nan))]:
            self._axes.plot(*np.transpose(points), color=colour, **{"linewidth": 0.5, **style})

    def mark(self, x: float, y: float, mark: Mark) -> None:
        self._marks[mark].append((x, y))

    def room_for_rows(self, top: float) -> int:
        return int((self.height - top - FOOT) // LINE)

    def names_width(self, people: Iterable[PersonCalls]) -> float:
        """Where the names and roles at the left end."""
        widest = max(text_width(self.name(each)) for each in people)
        return MARGIN + widest + 8 + _ROLE_WIDTH

    def name(self, each: PersonCalls) -> str:
        """Shortened to a quarter of the width."""
        for columns in range(_NAME_COLUMNS, 5, -2):
            if text_width(name := label_text(each.person.name, columns)) <= self.width / 4:
                break
        return name

    def rows(
        self, people: Sequence[PersonCalls], top: float, right: float, below: float = 0
    ) -> list[float]:
        """Draw a named line for each person, and return their heights."""
        pitch = min(max((self.height - top - below - FOOT) / len(people), LINE), _TALLEST_ROW)
        left = self.names_width(people)
        heights = [top + (row + 0.5) * pitch for row in range(len(people))]
        for each, y in zip(people, heights, strict=True):
            self.text(MARGIN, y, self.name(each))
            self.text(left - _ROLE_WIDTH, y, role_title(each.person.role), muted=True)
        self.lines((((left, y), (right, y)) for y in heights), self.palette.line)
        return heights

    def say(self, message: str) -> None:
        """Finish with a message in place of the picture."""
        y = 1.5 * LINE if self._trim else self.height / 2
        self.text(self.width / 2, y, message, muted=True, ha="center")
        self._end(3 * LINE)

    def finish(self, bottom: float, notes: Iterable[str], mark_size: float = 6) -> None:
        """Draw the marks and, below `bottom`, their key and the notes."""
        x, y = MARGIN + 4.0, bottom + 1.5 * LINE
        for mark in filter(self._marks.__contains__, Mark):
            self._draw(self._marks[mark], mark, mark_size, label=mark.title)
            self._draw([(x, y)], mark, 6)
            self.text(x + 8, y, mark.title)
            x += text_width(mark.title) + 26
        for line in _wrapped(" ".join(filter(None, notes)), self.width - 2 * MARGIN):
            y += LINE
            self.text(MARGIN, y, line, muted=True)
        self._end(y + LINE)

    def _draw(self, points: Sequence[Point], mark: Mark, size: float, **style: Any) -> None:
        colour = getattr(self.palette, mark.colour)
        self._axes.plot(
            *np.transpose(points),
            mark.shape,
            color=colour,
            markerfacecolor=colour if mark.filled else self.palette.background,
            markersize=size * (0.85 if mark is Mark.LEAD else 1),
            markeredgewidth=size / 6,
            zorder=4,
            **style,
        )

    def _end(self, bottom: float) -> None:
        if self._trim:
            self._figure.set_figheight(bottom / 72)
            self._axes.set_ylim(bottom, 0)


def text_width(text: str) -> float:
    """In points. Letters that join are a little narrower than this."""
    return SIZE_PT * sum(map(_advance_em, text))


@cache
def _advance_em(character: str) -> float:
    font = shaper(font_for(character) or REGULAR)
    glyph = font.get_nominal_glyph(ord(character)) or 0
    return float(font.get_glyph_h_advance(glyph) / font.face.upem)


def _wrapped(text: str, width: float) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        # Hinting can widen the letters on a screen.
        if lines and 1.05 * text_width(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
