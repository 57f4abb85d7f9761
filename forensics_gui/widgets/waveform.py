"""A recording's waveform, with its speech marked, a time axis and a playhead."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from forensics_gui.playback.sound import Sound, peaks_of
from forensics_gui.theme import colours_of
from forensics_gui.widgets.text import paint_placeholder
from models.analysis import DisguiseSpan
from models.units import Range, Seconds
from models.voiceprint import DISGUISED_FROM

_TICKS_S = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 14400)
_TICK_GAP = 70  # pixels, at least
_STEP_S = 2.0


def clock(seconds: Seconds) -> str:
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


class Waveform(QWidget):
    sought = Signal(float)
    toggled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.sound: Sound | None = None
        self.speech: tuple[Range, ...] = ()
        self.disguise: tuple[DisguiseSpan, ...] = ()
        self.position_s = 0.0
        self.placeholder = ""
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setMinimumSize(160, 54)
        self.setAccessibleDescription("Space plays or pauses. Left and Right move the playhead.")

    def show_sound(self, sound: Sound, speech: tuple[Range, ...]) -> None:
        self.sound, self.speech = sound, speech
        self.move_playhead(0.0)

    def clear(self, placeholder: str) -> None:
        self.sound, self.speech, self.placeholder = None, (), placeholder
        self.disguise = ()
        self.move_playhead(0.0)

    def move_playhead(self, position_s: Seconds) -> None:
        self.position_s = position_s
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.sound is not None and event.button() == Qt.MouseButton.LeftButton:
            self._seek(event.position().x() / self.width() * self.sound.duration_s)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        match event.key():
            case Qt.Key.Key_Space:
                self.toggled.emit()
            case Qt.Key.Key_Left:
                self._seek(self.position_s - _STEP_S)
            case Qt.Key.Key_Right:
                self._seek(self.position_s + _STEP_S)
            case Qt.Key.Key_Home:
                self._seek(0.0)
            case _:
                super().keyPressEvent(event)

    def _seek(self, position_s: Seconds) -> None:
        if self.sound is not None:
            self.move_playhead(min(max(position_s, 0.0), self.sound.duration_s))
            self.sought.emit(self.position_s)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = colours_of(self)
        if self.sound is None:
            paint_placeholder(self, self.placeholder)
        with QPainter(self) as painter:
            if self.sound is not None:
                height = self.height() - self.fontMetrics().height() - 2
                scale = self.width() / self.sound.duration_s  # pixels a second
                self._paint_wave(painter, self.sound, scale, height)
                self._paint_disguise(painter, scale, height)
                self._paint_axis(painter, self.sound, scale, height)
                x = min(max(self.position_s * scale, 1), self.width() - 1)
                painter.setPen(QPen(QColor(colours.text), 2))
                painter.drawLine(QLineF(x, 0, x, height))
            if self.hasFocus():
                painter.setPen(QColor(colours.accent))
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))

    def _paint_wave(self, painter: QPainter, sound: Sound, scale: float, height: int) -> None:
        colours, middle = colours_of(self), height / 2
        spoken = np.zeros(self.width(), bool)
        for start, end in self.speech:
            spoken[int(start * scale) : int(end * scale) + 1] = True
            band = QRectF(start * scale, 0, (end - start) * scale, height)
            painter.fillRect(band, QColor(colours.selected))
        reach = (peaks_of(sound.peaks, self.width()) * middle).tolist()
        for columns, colour in ((spoken, colours.accent), (~spoken, colours.quiet)):
            painter.setPen(QColor(colour))
            xs = np.flatnonzero(columns).tolist()
            painter.drawLines([QLineF(x, middle - reach[x], x, middle + reach[x]) for x in xs])

    def _paint_disguise(self, painter: QPainter, scale: float, height: int) -> None:
        """A mark beneath each stretch that sounds disguised. The workbench has the whole curve."""
        for span in self.disguise:
            if span.probability >= DISGUISED_FROM:
                mark = QRectF(
                    span.start * scale, height - 3, (span.end - span.start) * scale + 1, 3
                )
                painter.fillRect(mark, QColor(colours_of(self).attention))

    def _paint_axis(self, painter: QPainter, sound: Sound, scale: float, top: int) -> None:
        step = next((s for s in _TICKS_S if s * scale >= _TICK_GAP), _TICKS_S[-1])
        metrics = self.fontMetrics()
        painter.setPen(QColor(colours_of(self).muted))
        for second in range(0, int(sound.duration_s) + 1, step):
            x, words = second * scale, clock(second)
            painter.drawLine(QLineF(x, top, x, top + 4))
            if x + 4 + metrics.horizontalAdvance(words) < self.width():
                painter.drawText(QPointF(x + 4, top + 1 + metrics.ascent()), words)
