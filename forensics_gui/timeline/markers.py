"""Markers: the notes on moments of a call, as flags on the timeline."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from forensics_gui.theme import Colours
from forensics_gui.timeline.painting import Scale
from models.units import Seconds

_NEAR_PX = 5
_FLAG_LETTERS = 16


@dataclass(frozen=True)
class Marker:
    at_s: Seconds
    text: str


def paint_markers(
    painter: QPainter, scale: Scale, area: QRect, markers: Sequence[Marker], colours: Colours
) -> None:
    """`markers` are in the order of time. A flag has as much of its note as there is room for."""
    seen = [each for each in markers if scale.view.start_s <= each.at_s <= scale.view.end_s]
    places, metrics = [round(scale.x(each.at_s)) for each in seen], painter.fontMetrics()
    for marker, x, next_x in zip(seen, places, [*places[1:], area.right()], strict=False):
        room = min(next_x - x - 8, _FLAG_LETTERS * metrics.averageCharWidth())
        words = metrics.elidedText(" ".join(marker.text.split()), Qt.TextElideMode.ElideRight, room)
        flag = QRect(x, area.top(), metrics.horizontalAdvance(words) + 6, metrics.height())
        painter.fillRect(flag, QColor(colours.card))
        painter.setPen(QPen(QColor(colours.attention), 1))
        painter.drawRect(flag)
        painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
        painter.setPen(QColor(colours.text))
        painter.drawText(flag, Qt.AlignmentFlag.AlignCenter, words)


def notes_near(scale: Scale, x: int, markers: Sequence[Marker]) -> str:
    return "\n".join(each.text for each in markers if abs(scale.x(each.at_s) - x) <= _NEAR_PX)
