"""The timeline as it is drawn: axis, waveform, spectrogram, a lane for each voice, and disguise."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QRect, QSize, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from forensics_gui.playback.sound import Sound
from forensics_gui.theme import Colours, colours
from forensics_gui.timeline.draft import Stretches, Voice
from forensics_gui.timeline.painting import (
    Scale,
    paint_axis,
    paint_disguise,
    paint_wave,
    voice_colour,
)
from forensics_gui.timeline.spectrogram import Spectrogram, paint_frequencies
from forensics_gui.timeline.viewport import Viewport
from forensics_gui.workers.jobs import Jobs
from models.analysis import DisguiseSpan
from models.units import Seconds

_GAP = 3
_MOST_LANES = 5  # in sight at once; the current voice is always among them


@dataclass(frozen=True)
class Rows:
    axis: QRect
    wave: QRect
    spectrum: QRect
    lanes: tuple[tuple[Voice, QRect], ...]
    disguise: QRect


class Canvas(QWidget):
    """What moves, the playhead and the selection, is drawn over a kept picture of the rest."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.sound: Sound | None = None
        self.view = Viewport.whole(1.0)
        self.voices: Sequence[Voice] = ()
        self.current: int | None = None  # a voice's key
        self.disguise: Sequence[DisguiseSpan] = ()
        self.selected: Stretches = ()
        self.position_s: Seconds = 0.0
        self.placeholder = ""
        self._spectrogram = Spectrogram(jobs, self)
        self._spectrogram.ready.connect(self.redraw)
        self._kept: tuple[tuple[QSize, Colours, float], QPixmap] | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(400, 10 * self.fontMetrics().height())

    @property
    def scale(self) -> Scale:
        left = self.fontMetrics().horizontalAdvance("0" * 13)
        return Scale(self.view, left, self.width() - left - 2)

    @property
    def rows(self) -> Rows:
        scale, line = self.scale, self.fontMetrics().height()
        at = next((n for n, voice in enumerate(self.voices) if voice.key == self.current), 0)
        voices = self.voices[at - at % _MOST_LANES :][:_MOST_LANES]
        fixed = [*[line] * len(voices), line + 8 if self.disguise else 0]
        spare = self.height() - line - sum(fixed) - _GAP * (len(fixed) + 2) - 2
        areas, top = [], 0
        for height in (line, spare * 2 // 5, spare - spare * 2 // 5, *fixed):
            areas.append(QRect(scale.left, top, scale.width, height))
            top += height + _GAP
        lanes = tuple(zip(voices, areas[3:-1], strict=True))
        return Rows(areas[0], areas[1], areas[2], lanes, areas[-1])

    def redraw(self) -> None:
        if self.sound is None:
            self._spectrogram.forget()
        self._kept = None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        ink = colours(self)
        with QPainter(self) as painter:
            if self.sound is None:
                painter.setPen(QColor(ink.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), flags, self.placeholder)
                return
            look = (self.size(), ink, self.devicePixelRatioF())
            if self._kept is None or self._kept[0] != look:
                self._kept = look, self._picture(self.sound, ink)
            painter.drawPixmap(0, 0, self._kept[1])
            self._paint_marks(painter, ink)

    def _paint_marks(self, painter: QPainter, ink: Colours) -> None:
        scale, top = self.scale, self.rows.wave.top()
        wash = QColor(ink.accent)
        wash.setAlpha(60)
        painter.setPen(QColor(ink.accent))
        for block in scale.blocks(self.selected, top, self.height() - top - 1):
            painter.fillRect(block, wash)
            painter.drawRect(block.adjusted(0, 0, -1, -1))
        if self.hasFocus():
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
        if self.view.start_s <= self.position_s <= self.view.end_s:
            x = round(scale.x(self.position_s))
            for colour, width in ((ink.card, 4), (ink.text, 2)):  # clear on the spectrogram too
                painter.setPen(QPen(QColor(colour), width))
                painter.drawLine(QLineF(x, top, x, self.height() - 3))

    def _picture(self, sound: Sound, ink: Colours) -> QPixmap:
        scale, rows = self.scale, self.rows
        picture = QPixmap(self.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(QColor(ink.card))
        with QPainter(picture) as painter:
            painter.setFont(self.font())
            paint_axis(painter, scale, rows.axis, ink)
            paint_frequencies(painter, self._beside(rows.spectrum))
            tints = [(v.ranges, voice_colour(v.key, ink)) for v in self.voices if not v.excluded]
            tints = tints if self.voices else [(((0.0, sound.duration_s),), QColor(ink.accent))]
            paint_wave(painter, scale, rows.wave, sound, tints, ink)
            self._spectrogram.paint(painter, scale, rows.spectrum, sound)
            for voice, area in rows.lanes:
                self._paint_lane(painter, voice, area, ink)
            if self.disguise:
                painter.fillRect(rows.disguise, QColor(ink.page))
                self._name(painter, "Disguise", rows.disguise, QColor(ink.muted))
                paint_disguise(painter, scale, rows.disguise, self.disguise, ink)
        return picture

    def _paint_lane(self, painter: QPainter, voice: Voice, area: QRect, ink: Colours) -> None:
        colour = QColor(ink.muted) if voice.excluded else voice_colour(voice.key, ink)
        if voice.key == self.current:
            painter.fillRect(area.adjusted(2 - area.left(), 0, 0, 0), QColor(ink.selected))
        else:
            painter.fillRect(area, QColor(ink.page))
        font = self.font()
        font.setStrikeOut(voice.excluded)
        painter.setFont(font)
        self._name(painter, voice.name, area, colour)
        painter.setFont(self.font())
        style = Qt.BrushStyle.BDiagPattern if voice.excluded else Qt.BrushStyle.SolidPattern
        for block in self.scale.blocks(voice.ranges, area.top() + 2, area.height() - 4):
            painter.fillRect(block, QBrush(colour, style))

    def _name(self, painter: QPainter, name: str, row: QRect, colour: QColor) -> None:
        area = self._beside(row)
        painter.setPen(colour)
        words = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, area.width())
        painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, words)

    @staticmethod
    def _beside(row: QRect) -> QRect:
        return QRect(4, row.top(), row.left() - 12, row.height())
