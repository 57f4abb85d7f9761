"""The timeline as it is drawn: axis, waveform, spectrogram, a lane for each voice, and disguise."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QRect, QSize, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from forensics_gui.playback.sound import Sound
from forensics_gui.theme import Colours, colours_of
from forensics_gui.timeline.draft import DraftVoice, Ranges
from forensics_gui.timeline.markers import Marker, paint_markers
from forensics_gui.timeline.painting import (
    Scale,
    paint_axis,
    paint_disguise,
    paint_wave,
    voice_colour,
)
from forensics_gui.timeline.spectrogram import Spectrogram
from forensics_gui.timeline.viewport import Viewport
from forensics_gui.widgets.text import paint_placeholder
from forensics_gui.workers.jobs import Jobs
from models.analysis import DisguiseSpan
from models.units import Seconds

_GAP = 3
_MOST_LANES = 5  # shown at once; the current voice is always among them


@dataclass(frozen=True)
class RowAreas:
    axis: QRect
    wave: QRect
    spectrum: QRect
    lanes: tuple[tuple[DraftVoice, QRect], ...]
    disguise: QRect


class Canvas(QWidget):
    """Draws the playhead and the selection over a cached picture of everything else."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.sound: Sound | None = None
        self.view = Viewport.whole(1.0)
        self.voices: Sequence[DraftVoice] = ()
        self.current: int | None = None  # a voice's key
        self.disguise: Sequence[DisguiseSpan] = ()
        self.markers: Sequence[Marker] = ()
        self.selected: Ranges = ()
        self.position_s: Seconds = 0.0
        self.placeholder = ""
        self.spectrogram = Spectrogram(jobs, self)
        self.spectrogram.ready.connect(self.redraw)
        self._kept: tuple[tuple[QSize, Colours, float], QPixmap] | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(400, 10 * self.fontMetrics().height())

    @property
    def scale(self) -> Scale:
        left = self.fontMetrics().horizontalAdvance("0" * 13)
        return Scale(self.view, left, self.width() - left - 2)

    @property
    def rows(self) -> RowAreas:
        scale, line = self.scale, self.fontMetrics().height()
        at = next((n for n, voice in enumerate(self.voices) if voice.key == self.current), 0)
        voices = self.voices[at - at % _MOST_LANES :][:_MOST_LANES]
        fixed = [*[line] * len(voices), line + 8 if self.disguise else 0]
        spare = self.height() - line - sum(fixed) - _GAP * (len(fixed) + 2) - 2
        areas, top = [], 0
        wave = spare // 5 if self.spectrogram.tracked else spare * 2 // 5
        for height in (line, wave, spare - wave, *fixed):
            areas.append(QRect(scale.left, top, scale.width, height))
            top += height + _GAP
        lanes = tuple(zip(voices, areas[3:-1], strict=True))
        return RowAreas(areas[0], areas[1], areas[2], lanes, areas[-1])

    def show_tracks(self, shown: bool) -> None:
        """Draw pitch and formants on the spectrogram, which then takes more of the height."""
        self.spectrogram.tracked = shown
        self.redraw()

    def redraw(self) -> None:
        if self.sound is None:
            self.spectrogram.forget()
        self._kept = None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.sound is None:
            paint_placeholder(self, self.placeholder)
            return
        colours = colours_of(self)
        with QPainter(self) as painter:
            look = (self.size(), colours, self.devicePixelRatioF())
            if self._kept is None or self._kept[0] != look:
                self._kept = look, self._picture(self.sound, colours)
            painter.drawPixmap(0, 0, self._kept[1])
            self._paint_marks(painter, colours)

    def _paint_marks(self, painter: QPainter, colours: Colours) -> None:
        scale, top = self.scale, self.rows.wave.top()
        wash = QColor(colours.accent)
        wash.setAlpha(60)
        painter.setPen(QColor(colours.accent))
        for block in scale.blocks(self.selected, top, self.height() - top - 1):
            painter.fillRect(block, wash)
            painter.drawRect(block.adjusted(0, 0, -1, -1))
        if self.hasFocus():
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
        if self.view.start_s <= self.position_s <= self.view.end_s:
            x = round(scale.x(self.position_s))
            for colour, width in (
                (colours.card, 4),
                (colours.text, 2),
            ):  # clear on the spectrogram too
                painter.setPen(QPen(QColor(colour), width))
                painter.drawLine(QLineF(x, top, x, self.height() - 3))

    def _picture(self, sound: Sound, colours: Colours) -> QPixmap:
        scale, rows = self.scale, self.rows
        picture = QPixmap(self.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(QColor(colours.card))
        with QPainter(picture) as painter:
            painter.setFont(self.font())
            paint_axis(painter, scale, rows.axis, colours)
            tints = [
                (v.ranges, voice_colour(v.key, colours)) for v in self.voices if not v.excluded
            ]
            tints = tints if self.voices else [(((0.0, sound.duration_s),), QColor(colours.accent))]
            paint_wave(painter, scale, rows.wave, sound, tints, colours)
            painter.setPen(QColor(colours.muted))
            self.spectrogram.paint(
                painter, scale, rows.spectrum, self._beside(rows.spectrum), sound
            )
            for voice, area in rows.lanes:
                self._paint_lane(painter, voice, area, colours)
            if self.disguise:
                painter.fillRect(rows.disguise, QColor(colours.page))
                self._name(painter, "Disguise", rows.disguise, QColor(colours.muted))
                paint_disguise(painter, scale, rows.disguise, self.disguise, colours)
            paint_markers(painter, scale, rows.wave.united(rows.spectrum), self.markers, colours)
        return picture

    def _paint_lane(
        self, painter: QPainter, voice: DraftVoice, area: QRect, colours: Colours
    ) -> None:
        colour = QColor(colours.muted) if voice.excluded else voice_colour(voice.key, colours)
        if voice.key == self.current:
            painter.fillRect(area.adjusted(2 - area.left(), 0, 0, 0), QColor(colours.selected))
        else:
            painter.fillRect(area, QColor(colours.page))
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
