"""A table of records with one selected, which stays selected when the table is filled again."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import (
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QPaintEvent,
    QShortcut,
)
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QToolTip,
)

from forensics_gui.widgets.rows import Column, Index, Rows
from forensics_gui.widgets.text import paint_placeholder, tooltip

T = TypeVar("T")


class FilterBox(QLineEdit):
    """A class of its own, so that Ctrl+F can find the one in sight."""


class _Sentences(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.textElideMode = Qt.TextElideMode.ElideRight


class Table(QTableView, Generic[T]):
    picked = Signal()  # another record, or none, is selected
    opened = Signal()  # by Enter, Space or a double click
    deleted = Signal()  # by the Delete key

    def __init__(
        self, name: str, columns: Sequence[Column[T]], key: Callable[[T], Hashable], empty: str = ""
    ) -> None:
        super().__init__()
        self.rows = Rows(columns, self)
        self.current: T | None = None
        self._key, self._empty = key, empty
        self._filter_box: FilterBox | None = None
        self.setModel(self.rows)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # numbered names differ at the end
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        header = self.horizontalHeader()
        header.setSectionsClickable(False)
        header.setHighlightSections(False)
        for number, column in enumerate(columns):
            if column.letters:
                width = self.fontMetrics().horizontalAdvance("0" * column.letters)
                header.resizeSection(number, width + 20)
            else:
                header.setSectionResizeMode(number, QHeaderView.ResizeMode.Stretch)
        self.selectionModel().currentRowChanged.connect(self._note_current)
        self.doubleClicked.connect(self.opened)

    def fill(self, records: Sequence[T], select: Hashable = None) -> None:
        """Show the records. Select the key `select`, or else the current one, or else the first."""
        self.rows.fill(records)
        self.select(select)

    def select(self, key: Hashable = None) -> None:
        if key is None and self.current is not None:
            key = self._key(self.current)
        row = next((n for n, record in enumerate(self.rows.shown) if self._key(record) == key), 0)
        self.setCurrentIndex(self.rows.index(row, 0))
        self._note_current()

    def renew(self, records: Sequence[T]) -> None:
        """Like `fill`, but keep the scroll position."""
        place = self.verticalScrollBar().value()
        self.fill(records)
        self.updateGeometries()
        self.verticalScrollBar().setValue(place)

    def say_when_empty(self, words: str) -> None:
        self._empty = words
        self.viewport().update()

    def allow_sorting(self) -> None:
        """Let the analyst sort by a click on a column's title, or by Ctrl+Alt and its number."""
        header = self.horizontalHeader()
        header.setSectionsClickable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._sort)
        for number in range(len(self.rows.columns)):
            keys = QShortcut(QKeySequence(f"Ctrl+Alt+{number + 1}"), self)
            keys.activated.connect(partial(self._sort_by_keys, number))

    def keep_starts(self, column: int) -> None:
        """Cut this column's long cells at the end and not in the middle, as suits sentences."""
        self.setItemDelegateForColumn(column, _Sentences(self))

    def keyboardSearch(self, search: str) -> None:
        """Typing goes to the filter. Qt's own search would format every row of a long list."""
        if self._filter_box is not None and search.isprintable():
            self._filter_box.setFocus()
            self._filter_box.setText(search)
        else:
            super().keyboardSearch(search)

    def filter_box(self, name: str) -> QLineEdit:
        box = self._filter_box = FilterBox(placeholderText=name, clearButtonEnabled=True)
        box.setAccessibleName(name)
        box.textChanged.connect(self._filter)
        box.returnPressed.connect(self.setFocus)
        return box

    def _filter(self, wanted: str) -> None:
        self.rows.filter(wanted)
        self.select()

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        self.rows.sort(column, order)
        self.select()
        self.scrollToTop()

    def _sort_by_keys(self, column: int) -> None:
        header, up = self.horizontalHeader(), Qt.SortOrder.AscendingOrder
        again = (header.sortIndicatorSection(), header.sortIndicatorOrder()) == (column, up)
        header.setSortIndicator(column, Qt.SortOrder.DescendingOrder if again else up)

    def _note_current(self) -> None:
        row = self.currentIndex().row()
        before, self.current = self.current, self.rows.shown[row] if row >= 0 else None
        if self.current != before:
            self.picked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.current is None:
            super().keyPressEvent(event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.opened.emit()
        elif event.key() == Qt.Key.Key_Delete:
            self.deleted.emit()
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):  # Qt would move within the row
            row = 0 if event.key() == Qt.Key.Key_Home else len(self.rows.shown) - 1
            self.setCurrentIndex(self.rows.index(row, 0))
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):  # a cell may be too narrow for its text
            text = self.indexAt(event.pos()).data() or ""
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().viewportEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows.shown:
            words = "Nothing matches the filter." if self.rows.all else self._empty
            paint_placeholder(self.viewport(), words)
