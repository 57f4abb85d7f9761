"""Paints the timeline's rows, in a time that depends on the screen's width and not the call's."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF
from PySide6.QtGui import QColor, QPainter, QPolygonF

from forensics_gui.playback.sound import Sound
from forensics_gui.theme import DARK, Colours
from forensics_gui.timeline.viewport import Viewport
from forensics_gui.widgets.waveform import clock
from models.analysis import DisguiseSpan
from models.units import Range, Seconds
from models.voiceprint import DISGUISED_FROM

_TICKS_S = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600)
_TICK_GAP = 80  # pixels, at least
# No amber, which means a lead. Lanes are named too, so colour is never the only sign.
_LIGHT_VOICES = ("#1f5fa8", "#0b7a63", "#8a3fb0", "#b3325f", "#55701a", "#0f7391")
_DARK_VOICES = ("#74b0f4", "#4fd0ae", "#cd9af0", "#f58fb2", "#b0cf62", "#5fcbe8")


def voice_colour(key: int, colours: Colours) -> QColor:
    choices = _DARK_VOICES if colours is DARK else _LIGHT_VOICES
    return QColor(choices[(key - 1) % len(choices)])


def precise_clock(seconds: Seconds, decimals: int = 1) -> str:
    whole, part = divmod(round(seconds * 10**decimals), 10**decimals)
    return f"{clock(whole)}.{part:0{decimals}}" if decimals else clock(whole)


@dataclass(frozen=True)
class Scale:
    """Converts between times and x positions in the `width` pixels that start at `left`."""

    view: Viewport
    left: int
    width: int

    def x(self, time_s: Seconds) -> float:
        return self.left + (time_s - self.view.start_s) / self.view.span_s * self.width

    def time(self, x: float) -> Seconds:
        time_s = self.view.start_s + (x - self.left) / self.width * self.view.span_s
        return min(max(time_s, 0.0), self.view.duration_s)

    def covered(self, ranges: Sequence[Range]) -> NDArray[np.bool_]:
        """Which pixel columns the ranges cover, as (column,). Every range covers at least one."""
        times = np.array(ranges, float).reshape(-1, 2)
        places = (times - self.view.start_s) / self.view.span_s * self.width
        steps = np.zeros(self.width + 1, int)
        np.add.at(steps, np.floor(places[:, 0]).clip(0, self.width).astype(int), 1)
        np.add.at(steps, np.ceil(places[:, 1]).clip(0, self.width).astype(int), -1)
        return steps.cumsum()[:-1] > 0

    def blocks(self, ranges: Sequence[Range], top: int, height: int) -> list[QRect]:
        edges = np.flatnonzero(np.diff(self.covered(ranges), prepend=False, append=False))
        return [QRect(self.left + a, top, b - a, height) for a, b in edges.reshape(-1, 2).tolist()]


def paint_axis(painter: QPainter, scale: Scale, area: QRect, colours: Colours) -> None:
    view, metrics = scale.view, painter.fontMetrics()
    step = next((s for s in _TICKS_S if s / view.span_s * scale.width >= _TICK_GAP), 2 * 3600)
    decimals = max(0, -math.floor(math.log10(step)))
    painter.setPen(QColor(colours.muted))
    for number in range(math.ceil(view.start_s / step), int(view.end_s / step) + 1):
        x, words = scale.x(number * step), precise_clock(number * step, decimals)
        painter.drawLine(QLineF(x, area.bottom() - 5, x, area.bottom()))
        if x + 3 + metrics.horizontalAdvance(words) < area.right():
            painter.drawText(QPointF(x + 3, area.top() + metrics.ascent()), words)


def paint_wave(
    painter: QPainter,
    scale: Scale,
    area: QRect,
    sound: Sound,
    tints: Sequence[tuple[Sequence[Range], QColor]],
    colours: Colours,
) -> None:
    """Each column takes the colour of the last tint that covers it."""
    low, high = sound.envelope((scale.view.start_s, scale.view.end_s), scale.width)
    middle, reach = area.top() + area.height() / 2, area.height() / 2
    tops, bottoms = (middle - high * reach).tolist(), (middle - low * reach).tolist()
    owners = np.zeros(scale.width, int)
    for number, (ranges, _) in enumerate(tints, 1):
        owners[scale.covered(ranges)] = number
    for number, colour in enumerate([QColor(colours.quiet), *(colour for _, colour in tints)]):
        painter.setPen(colour)
        xs = np.flatnonzero(owners == number).tolist()
        painter.drawLines(
            [QLineF(scale.left + x, tops[x], scale.left + x, bottoms[x] + 0.5) for x in xs]
        )


def paint_disguise(
    painter: QPainter, scale: Scale, area: QRect, spans: Sequence[DisguiseSpan], colours: Colours
) -> None:
    """Paint the probability of disguise as bars from 0 to 1, with each column's highest."""
    heights = np.full(scale.width, -1.0)
    for span in spans:
        if span.end > scale.view.start_s and span.start < scale.view.end_s:
            first = max(int(scale.x(span.start)) - scale.left, 0)
            columns = heights[first : math.ceil(scale.x(span.end)) - scale.left]
            np.maximum(columns, span.probability, out=columns)
    floor, rise = area.bottom(), area.height() - 2
    edges = np.flatnonzero(np.diff(heights, prepend=-2, append=-2)).tolist()
    for a, b in itertools.pairwise(edges):
        if (share := float(heights[a])) >= 0:
            bar = QRectF(scale.left + a, floor - share * rise - 1, b - a, share * rise + 2)
            painter.fillRect(
                bar, QColor(colours.attention if share >= DISGUISED_FROM else colours.quiet)
            )
    y = round(floor - DISGUISED_FROM * rise)
    painter.setPen(QColor(colours.quiet))
    painter.drawPoints(QPolygonF([QPointF(x, y) for x in range(area.left(), area.right(), 4)]))
