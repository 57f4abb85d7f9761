"""The spectrogram of what is in sight, with its pitch and formants, made in the background."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRect, QRectF, Signal
from PySide6.QtGui import QColor, QImage, QPainter

from app.intake.listening import spectrogram
from forensics_gui.playback.sound import Sound
from forensics_gui.timeline.painting import Scale
from forensics_gui.timeline.tracks import TRACKED_S, paint_tracks
from forensics_gui.workers.jobs import Jobs, LatestQuery
from models.units import SAMPLE_RATE, Range

if TYPE_CHECKING:
    from app.intake.phonetics import Tracks

# The colour map. Its lightness rises steadily, so it suits both themes.
_STOPS = ((8, 10, 28), (52, 24, 104), (150, 44, 120), (236, 110, 70), (253, 240, 170))
_LEVELS = np.linspace(0, len(_STOPS) - 1, 256)
_COLOURS = [
    QColor(*(round(np.interp(level, range(len(_STOPS)), band)) for band in np.transpose(_STOPS)))
    for level in _LEVELS
]


@dataclass(frozen=True)
class _Wanted:
    sound: Sound
    stretch: Range
    columns: int
    tracked: bool


@dataclass(frozen=True)
class Picture:
    of: _Wanted
    band_hz: int  # at its top
    image: QImage
    tracks: "Tracks | None"


class Spectrogram(QObject):
    """Paints the spectrogram. While a new picture is computed, the last one is stretched."""

    ready = Signal()

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.tracked = False  # whether pitch and formants are wanted
        self.picture: Picture | None = None
        self._making = making = LatestQuery(jobs)
        self.destroyed.connect(lambda: making.forget())
        self._busy = False  # one at a time, so that a fast scroll queues nothing

    def forget(self) -> None:
        self.picture = None

    def paint(
        self, painter: QPainter, scale: Scale, area: QRect, beside: QRect, sound: Sound
    ) -> None:
        """The frequencies are labelled in `beside`."""
        view = scale.view
        made = self.picture if self.picture and self.picture.of.sound is sound else None
        tracked = self.tracked and view.span_s <= TRACKED_S
        wanted = _Wanted(sound, (view.start_s, view.end_s), scale.width, tracked)
        if (made is None or wanted != made.of) and not self._busy:
            self._busy = True
            self._making.ask(lambda: _picture(wanted, made.band_hz if made else None), self._take)
        painter.fillRect(area, _COLOURS[0])
        if made is None:
            return
        _paint_frequencies(painter, beside, made.band_hz // 1000)
        painter.save()
        painter.setClipRect(area)
        left, right = map(scale.x, made.of.stretch)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(QRectF(left, area.top(), right - left, area.height()), made.image)
        if self.tracked:
            paint_tracks(painter, scale, area, made.tracks, made.band_hz)
        painter.restore()

    def _take(self, picture: Picture) -> None:
        self._busy, self.picture = False, picture
        self.ready.emit()


def _paint_frequencies(painter: QPainter, area: QRect, top_khz: int) -> None:
    metrics = painter.fontMetrics()
    step = top_khz // (4 if area.height() > 4 * metrics.height() else 2)
    for khz in range(step, top_khz, step):
        words, y = f"{khz} kHz", area.bottom() - area.height() * khz / top_khz
        x = area.right() - metrics.horizontalAdvance(words)
        painter.drawText(QPointF(x, y + metrics.ascent() / 2 - 1), words)


def _picture(wanted: _Wanted, band: int | None) -> Picture:
    """`band` is the sound's, if an earlier picture has measured it."""
    from app.intake.phonetics import band_hz, tracks  # the resampler would delay the window's start

    samples, columns = wanted.sound.samples, wanted.columns
    band = band or band_hz(samples)
    levels = spectrogram(samples, wanted.stretch, columns)
    levels = levels[len(levels) * 2 * band // SAMPLE_RATE :: -1]  # low notes at the bottom
    pixels = np.ascontiguousarray(levels * 255, np.uint8)
    image = QImage(pixels.data, columns, len(pixels), columns, QImage.Format.Format_Indexed8)
    image.setColorTable([colour.rgb() for colour in _COLOURS])
    found = tracks(samples, wanted.stretch, band) if wanted.tracked else None
    return Picture(wanted, band, image.convertToFormat(QImage.Format.Format_RGB32), found)
