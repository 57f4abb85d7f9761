"""One of the report's charts, drawn in the background at the widget's size and in its colours."""

from functools import partial

from PySide6.QtCore import QEvent, QRectF
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from forensics_gui.session.notice import Notice
from forensics_gui.theme import colours_of
from forensics_gui.widgets.text import paint_placeholder
from forensics_gui.workers.drawing import Drawing, picture
from forensics_gui.workers.jobs import Jobs, LatestQuery

_OUTDATING = (
    QEvent.Type.Show,
    QEvent.Type.Resize,
    QEvent.Type.PaletteChange,
    QEvent.Type.StyleChange,
    QEvent.Type.DevicePixelRatioChange,
)


class ChartView(QWidget):
    def __init__(self, jobs: Jobs, name: str) -> None:
        self.image: QImage | None = None
        self.placeholder = ""
        self._drawing: Drawing | None = None
        self._asked: object = None
        self._latest = LatestQuery(jobs)
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumSize(380, 150)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_drawing(self, drawing: Drawing) -> None:
        self.clear("Drawing…")
        self._drawing = drawing
        self._draw()

    def clear(self, placeholder: str) -> None:
        self._latest.forget()
        self.image = self._drawing = self._asked = None
        self.placeholder = placeholder
        self.update()

    def event(self, event: QEvent) -> bool:
        if event.type() in _OUTDATING:
            self._draw()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image is None:
            paint_placeholder(self, self.placeholder)
        else:
            with QPainter(self) as painter:  # it is stretched until one of the new size is ready
                painter.drawImage(QRectF(self.rect()), self.image)

    def _draw(self) -> None:
        if self._drawing is None or not self.isVisible():
            return
        wanted = (colours_of(self), self.size(), self.devicePixelRatioF())
        if wanted != self._asked:
            self._asked = wanted
            self._latest.ask(
                partial(picture, self._drawing, *wanted),
                self._drawn,
                lambda error: self.clear(Notice.of(error).text),
            )

    def _drawn(self, image: QImage) -> None:
        self.image = image
        self.update()
