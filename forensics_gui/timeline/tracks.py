"""Paints the pitch track and the formants over a spectrogram."""

import math
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from forensics_gui.timeline.painting import Scale
from models.signal.pitch import HIGHEST_HZ, LOWEST_HZ, STEP_S
from models.units import Seconds

if TYPE_CHECKING:
    from app.intake.phonetics import Tracks

TRACKED_S = 20  # the widest view with tracks; in a wider one a vowel is a few pixels
_PITCH, _FORMANTS, _OUTLINE = QColor("#4de8ff"), QColor("#ffffff"), QColor(8, 10, 28, 200)


def paint_tracks(
    painter: QPainter, scale: Scale, area: QRect, tracks: "Tracks | None", band_hz: int
) -> None:
    """The formants are on the spectrogram's scale. The pitch has its own, at the right."""
    if scale.view.span_s > TRACKED_S:
        words = f"Zoom in to {TRACKED_S} s for pitch and formants"
        _tag(painter, area, area.center().y(), words)
        return
    if tracks is None:
        return
    xs = [scale.x(time_s) for time_s in tracks.times_s.tolist()]
    heights = (area.bottom() - area.height() * tracks.formants / band_hz).tolist()
    found = np.argwhere(tracks.formants).tolist()
    dots = QPolygonF([QPointF(xs[at], heights[at][number]) for at, number in found])
    ys = [_pitch_y(hertz, area) for hertz in tracks.pitch.clip(1).tolist()]
    joined = np.flatnonzero(tracks.pitch[1:] * tracks.pitch[:-1]).tolist()
    lines = [QLineF(xs[at], ys[at], xs[at + 1], ys[at + 1]) for at in joined]
    for colour, width in ((_OUTLINE, 4), (_FORMANTS, 2)):
        painter.setPen(QPen(colour, width))
        painter.drawPoints(dots)
    for colour, width in ((_OUTLINE, 4), (_PITCH, 2)):
        painter.setPen(QPen(colour, width))
        painter.drawLines(lines)
    for hertz in (100, 200, 400):
        _tag(painter, area, _pitch_y(hertz, area), f"{hertz} Hz")


def tracks_at(tracks: "Tracks", time_s: Seconds) -> str:
    at = round((time_s - float(tracks.times_s[0])) / STEP_S)
    if not 0 <= at < len(tracks.pitch) or not tracks.pitch[at]:
        return "No pitch"
    formants = (f"F{n} {hertz:.0f} Hz" for n, hertz in enumerate(tracks.formants[at], 1) if hertz)
    return ", ".join([f"Pitch {tracks.pitch[at]:.0f} Hz", *formants])


def _pitch_y(hertz: float, area: QRect) -> float:
    return area.bottom() - area.height() * math.log(hertz / LOWEST_HZ, HIGHEST_HZ / LOWEST_HZ)


def _tag(painter: QPainter, area: QRect, y: float, words: str) -> None:
    metrics = painter.fontMetrics()
    width, height = metrics.horizontalAdvance(words) + 6, metrics.height() - 2
    box = QRectF(area.right() + 1 - width, y - height / 2, width, height)
    painter.fillRect(box, _OUTLINE)
    painter.setPen(_PITCH)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, words)
