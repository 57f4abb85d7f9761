"""The side bar's list of places, each with the number of things that wait there."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from forensics_gui.theme import colours_of
from forensics_gui.widgets.rows import Index

COUNT = Qt.ItemDataRole.UserRole


class Navigation(QListWidget):
    chosen = Signal(int)

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self._marking = False
        self.setProperty("role", "pages")
        self.setAccessibleName("Places")
        self.setItemDelegate(_Counts(self))
        for name in names:
            QListWidgetItem(name, self).setSizeHint(QSize(0, 2 * self.fontMetrics().height()))
        self.itemSelectionChanged.connect(self._choose)

    def show_place(self, row: int | None) -> None:
        """Mark the row, or none, without asking for it to be shown."""
        self._marking = True
        if row is None:
            self.clearSelection()  # without a current row, Qt would pick the first on focus
        else:
            self.setCurrentRow(row)
        self._marking = False

    def _choose(self) -> None:
        if not self._marking and (selected := self.selectedIndexes()):
            self.chosen.emit(selected[0].row())

    def show_count(self, row: int, count: int) -> None:
        item = self.item(row)
        words = f"{item.text()}, {count:,} to review" if count else None
        item.setData(COUNT, count)
        item.setData(Qt.ItemDataRole.AccessibleTextRole, words)
        item.setData(Qt.ItemDataRole.ToolTipRole, words)


class _Counts(QStyledItemDelegate):
    def __init__(self, navigation: Navigation) -> None:
        super().__init__(navigation)
        self._navigation = navigation

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if not (count := index.data(COUNT)):
            return
        colours, metrics = colours_of(self._navigation), option.fontMetrics
        text = str(count) if count < 1000 else "999+"
        pill = QRectF(0, 0, metrics.horizontalAdvance(text) + 14, metrics.height() + 2)
        pill.moveCenter(QRectF(option.rect).center())
        pill.moveRight(option.rect.right() - 6)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.accent))
        painter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2)
        painter.setPen(QColor(colours.on_accent))
        painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, text)
        painter.restore()
