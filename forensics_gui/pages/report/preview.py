"""The report's real pages. They are made in memory, and each is drawn when it comes into sight."""

from functools import partial

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QHideEvent, QImage, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from app.job import Job
from forensics_gui.session.notice import Notice
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.text import paint_placeholder
from forensics_gui.workers.drawing import MATPLOTLIB
from forensics_gui.workers.jobs import LatestQuery

_GAP = 12  # pixels around a page


class Preview(QAbstractScrollArea):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self.pdf, self.page_count, self.placeholder = b"", 0, ""
        self.images: dict[int, QImage] = {}  # of the pages in sight, by index
        self._aspect = 1.0  # a page's height over its width
        self._making: Job | None = None
        self._asked: object = None
        self._drawing = LatestQuery(session.threads.charts)
        self.setAccessibleName("Preview of the report")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.viewport().setAutoFillBackground(False)

    def make(self, annex: bool, side_by_side: bool) -> None:
        workspace, case = self._session.workspace, self._session.case

        def work(job: Job) -> tuple[bytes, int, float]:
            import pypdfium2  # it isn't thread-safe, so only the charts' thread uses it

            with MATPLOTLIB:
                from app.report import preview_report

                pdf = preview_report(workspace, case, job, annex=annex, side_by_side=side_by_side)
            with pypdfium2.PdfDocument(pdf) as document:
                width, height = document.get_page_size(0)
                return pdf, len(document), height / width

        def made(result: tuple[bytes, int, float]) -> None:
            if job is self._making:
                self.pdf, self.page_count, self._aspect = result
                self._lay_out()

        def failed(error: Exception) -> None:
            if job is self._making:
                self.clear(Notice.of(error).text)

        self.clear("Making the pages…")
        job = self._making = self._session.threads.charts.submit(work, made, failed)

    def clear(self, placeholder: str) -> None:
        if self._making is not None:
            self._making.cancel()
        self._drawing.forget()
        self._making = self._asked = None
        self.pdf, self.page_count, self.placeholder, self.images = b"", 0, placeholder, {}
        self.viewport().update()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.clear("")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._draw_pages()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        bar = self.verticalScrollBar()
        if event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            bar.setValue(bar.maximum() if event.key() == Qt.Key.Key_End else 0)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.pdf:
            paint_placeholder(self.viewport(), self.placeholder)
            return
        size, top = self._page_size, self.verticalScrollBar().value()
        with QPainter(self.viewport()) as painter:
            for index in self._in_sight:
                page = QRect(_GAP, _GAP + index * self._pitch - top, size.width(), size.height())
                painter.fillRect(page, Qt.GlobalColor.white)
                if index in self.images:
                    painter.drawImage(page, self.images[index])

    @property
    def _page_size(self) -> QSize:
        width = max(self.viewport().width() - 2 * _GAP, 1)
        return QSize(width, round(width * self._aspect))

    @property
    def _pitch(self) -> int:
        return self._page_size.height() + _GAP

    @property
    def _in_sight(self) -> range:
        top = self.verticalScrollBar().value()
        last = (top + self.viewport().height()) // self._pitch
        return range(top // self._pitch, min(last + 1, self.page_count))

    def _lay_out(self) -> None:
        if self.pdf:
            bar, height = self.verticalScrollBar(), self.viewport().height()
            bar.setRange(0, max(self.page_count * self._pitch + _GAP - height, 0))
            bar.setPageStep(height)
            bar.setSingleStep(40)
            self._draw_pages()

    def _draw_pages(self) -> None:
        wanted = self._in_sight, round(self._page_size.width() * self.devicePixelRatioF())
        if self.pdf and wanted != self._asked:
            self._asked = wanted
            self._drawing.ask(partial(_pictures, self.pdf, *wanted), self._show_pages)
        self.viewport().update()

    def _show_pages(self, images: dict[int, QImage]) -> None:
        self.images = images
        self.viewport().update()


def _pictures(pdf: bytes, pages: range, width: int) -> dict[int, QImage]:
    import pypdfium2

    images = {}
    with pypdfium2.PdfDocument(pdf) as document:
        for index in pages:
            page = document[index]
            drawn = page.render(width / page.get_width(), rev_byteorder=True)
            shape = drawn.width, drawn.height, drawn.stride, QImage.Format.Format_RGB888
            images[index] = QImage(bytes(drawn.buffer), *shape).copy()
            drawn.close()
    return images
