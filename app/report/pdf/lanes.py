"""A strip that shows who speaks when, with a lane for each voice."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from reportlab.platypus import Flowable

from app.charts.palette import PAPER
from app.report.pdf.text import CELL, NOTE, draw_label
from models.selection import format_time
from models.units import Range, Seconds

_LABELS, _LANE, _AXIS = 170, 13, 13  # points
_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)
_MOST_TICKS = 8


class Lane(NamedTuple):
    label: str
    ranges: Sequence[Range]
    colour: str


class Lanes(Flowable):
    def __init__(self, lanes: Sequence[Lane], duration_s: Seconds) -> None:
        super().__init__()
        self._lanes, self._duration_s = lanes, max(duration_s, 1.0)
        self.spaceBefore = 6

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        self.width = width
        return width, _AXIS + _LANE * len(self._lanes)

    def draw(self) -> None:
        canvas, duration = self.canv, self._duration_s
        scale = (self.width - _LABELS - 4) / duration
        for row, lane in enumerate(reversed(self._lanes)):
            y = _AXIS + row * _LANE
            draw_label(canvas, CELL, lane.label, 4, y + 3, _LABELS - 8)
            canvas.setFillColor(PAPER.line)
            canvas.rect(_LABELS, y + 5.7, duration * scale, 0.6, stroke=0, fill=1)
            canvas.setFillColor(lane.colour)
            for start, end in lane.ranges:
                canvas.rect(_LABELS + start * scale, y + 2, (end - start) * scale, 8, 0, 1)
        step = next((s for s in _STEPS_S if duration / s <= _MOST_TICKS), 4 * _STEPS_S[-1])
        for second in range(0, int(0.95 * duration) + 1, step):
            x = _LABELS + second * scale
            canvas.setFillColor(PAPER.muted)
            canvas.rect(x, 1, 0.4, _AXIS - 2, stroke=0, fill=1)
            draw_label(canvas, replace(NOTE, size=7), format_time(second), x + 2, 2, 50)
