"""The spectrogram of what is in sight, made in the background."""

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRect, QRectF, Signal
from PySide6.QtGui import QColor, QImage, QPainter

from app.intake.listening import spectrogram
from forensics_gui.playback.sound import Sound
from forensics_gui.timeline.painting import Scale
from forensics_gui.workers.jobs import Jobs, LatestQuery
from models.units import SAMPLE_RATE, Range

# The colour map. Its lightness rises steadily, so it suits both themes.
_STOPS = ((8, 10, 28), (52, 24, 104), (150, 44, 120), (236, 110, 70), (253, 240, 170))
_LEVELS = np.linspace(0, len(_STOPS) - 1, 256)
_COLOURS = [
    QColor(*(round(np.interp(level, range(len(_STOPS)), band)) for band in np.transpose(_STOPS)))
    for level in _LEVELS
]


class Spectrogram(QObject):
    """Paints the spectrogram. While a new picture is computed, the last one is stretched."""

    ready = Signal()

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._making = making = LatestQuery(jobs)
        self.destroyed.connect(lambda: making.forget())
        self._busy = False  # one at a time, so that a fast scroll queues nothing
        self._made: tuple[Sound, Range, int] | None = None
        self._image = QImage()

    def forget(self) -> None:
        self._made = None

    def paint(self, painter: QPainter, scale: Scale, area: QRect, sound: Sound) -> None:
        wanted = (sound, (scale.view.start_s, scale.view.end_s), scale.width)
        if wanted != self._made and not self._busy:
            self._busy = True
            self._making.ask(lambda: _picture(*wanted), lambda i: self._take(wanted, i))
        painter.fillRect(area, _COLOURS[0])
        painter.save()
        painter.setClipRect(area)
        if self._made is not None and self._made[0] is sound:
            left, right = map(scale.x, self._made[1])
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRectF(left, area.top(), right - left, area.height()), self._image)
        painter.restore()

    def _take(self, made: tuple[Sound, Range, int], image: QImage) -> None:
        self._busy, self._made, self._image = False, made, image
        self.ready.emit()


def paint_frequencies(painter: QPainter, area: QRect) -> None:
    """Label the frequencies at the right of `area`, which is as tall as the spectrogram."""
    metrics, top_khz = painter.fontMetrics(), SAMPLE_RATE // 2000
    step = 2 if area.height() > 4 * metrics.height() else 4
    for khz in range(step, top_khz, step):
        words, y = f"{khz} kHz", area.bottom() - area.height() * khz / top_khz
        x = area.right() - metrics.horizontalAdvance(words)
        painter.drawText(QPointF(x, y + metrics.ascent() / 2 - 1), words)


def _picture(sound: Sound, stretch: Range, columns: int) -> QImage:
    levels = spectrogram(sound.samples, stretch, columns)[::-1]  # low notes at the bottom
    pixels = np.ascontiguousarray(levels * 255, np.uint8)
    image = QImage(pixels.data, columns, len(pixels), columns, QImage.Format.Format_Indexed8)
    image.setColorTable([colour.rgb() for colour in _COLOURS])
    return image.convertToFormat(QImage.Format.Format_RGB32)
