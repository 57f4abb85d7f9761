"""The manual, read from the copy that comes with the application."""

import re
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextCharFormat, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

import resources
from forensics_gui.shell.navigation import Navigation
from forensics_gui.widgets.form import line
from forensics_gui.widgets.layout import column, row

CHAPTERS = {
    "guide.md": "The analyst's guide",
    "decisions.md": "How it decides",
    "accuracy.md": "Accuracy",
    "validation.md": "Validation",
    "engine.md": "The engine",
    "protection.md": "Protection",
    "administration.md": "Administration",
    "command-line.md": "The command line",
}
_PICTURE_WIDTH = 720


class _Reader(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        loaded = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource:
            return loaded
        ratio, smooth = self.devicePixelRatio(), Qt.TransformationMode.SmoothTransformation
        picture = QImage.fromData(loaded).scaledToWidth(round(_PICTURE_WIDTH * ratio), smooth)
        picture.setDevicePixelRatio(ratio)
        return picture


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Trident's manual")
        self.chapters = Navigation(list(CHAPTERS.values()))
        self.chapters.setAccessibleName("Chapters")
        self.chapters.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 24))
        self.finder = line(hint="Find in this page")
        self.finder.setAccessibleName("Find in this page")
        self.reader = _Reader(openLinks=False)
        self.reader.setAccessibleName("The manual")
        self._page = resources.MANUAL / next(iter(CHAPTERS))
        self.setLayout(row(self.chapters, (column(self.finder, self.reader), 1), margin=12))
        self.resize(1020, 660)
        self.chapters.chosen.connect(self._show_chapter)
        self.reader.anchorClicked.connect(self.follow)
        self.finder.returnPressed.connect(self._find)
        self.chapters.setCurrentRow(0)

    def follow(self, link: QUrl) -> None:
        """Go to a page or a heading. A link that leaves the manual does nothing."""
        page = (self._page.parent / link.path()).resolve() if link.path() else self._page
        if link.isRelative() and page.suffix == ".md" and page.is_file():
            self.chapters.show_place(list(CHAPTERS).index(page.name) if _is_chapter(page) else None)
            self._show(page, link.fragment())

    def _show_chapter(self, index: int) -> None:
        self._show(resources.MANUAL / list(CHAPTERS)[index])

    def _show(self, page: Path, heading: str = "") -> None:
        self._page = page
        self.reader.setSearchPaths([str(page.parent)])
        self.reader.setDocument(_laid_out(page, self.reader))
        self.reader.scrollToAnchor(heading)

    def _find(self) -> None:
        if not self.reader.find(self.finder.text()):
            self.reader.moveCursor(QTextCursor.MoveOperation.Start)
            self.reader.find(self.finder.text())


def _laid_out(page: Path, reader: QWidget) -> QTextDocument:
    """Qt's Markdown leaves no room around headings and cells, and gives headings no anchors."""
    document = QTextDocument(reader)
    document.setMarkdown(page.read_text("utf-8"))
    document.setDocumentMargin(16)
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            table = frame.format()
            table.setCellPadding(5)
            frame.setFormat(table)
    for block in map(document.findBlockByNumber, range(document.blockCount())):
        if (spacing := block.blockFormat()).headingLevel():
            cursor, anchor = QTextCursor(block), QTextCharFormat()
            spacing.setTopMargin(18)
            cursor.setBlockFormat(spacing)
            cursor.movePosition(
                QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor
            )
            anchor.setAnchor(True)
            anchor.setAnchorNames([_anchor(block.text())])
            cursor.mergeCharFormat(anchor)
    return document


def _is_chapter(page: Path) -> bool:
    return page.name in CHAPTERS and page.parent.samefile(resources.MANUAL)


def _anchor(heading: str) -> str:
    """The name by which a Markdown link points to a heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
