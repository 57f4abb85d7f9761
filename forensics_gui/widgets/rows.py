"""Any list of records as a Qt table model, which formats only the rows in sight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeAlias, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from app.sorting import in_order
from forensics_gui.session.finding import Findable

T = TypeVar("T")
Index: TypeAlias = QModelIndex | QPersistentModelIndex

_ROOT = QModelIndex()


@dataclass(frozen=True)
class Column(Generic[T]):
    title: str
    text: Callable[[T], str]
    letters: int = 0  # the column's width in characters; 0 shares the spare room
    numeric: bool = False
    order: Callable[[T], Any] | None = None  # what it sorts by; a None comes last either way


class Rows(QAbstractTableModel, Generic[T]):
    def __init__(self, columns: Sequence[Column[T]], parent: QObject) -> None:
        super().__init__(parent)
        self.columns = list(columns)
        self.all: Sequence[T] = ()
        self.shown: Sequence[T] = ()
        self._wanted = ""
        self._findable: Findable[T] | None = None
        self._sorting: tuple[Column[T], bool] | None = None

    @property
    def is_sorted(self) -> bool:
        return self._sorting is not None

    def fill(self, records: Sequence[T]) -> None:
        """`Findable` records are filtered by their own texts."""
        self.all = records
        self._findable = records if isinstance(records, Findable) else None
        self.filter(self._wanted)

    def filter(self, wanted: str) -> None:
        """Keep the rows that have these letters in one of their stretching columns."""
        self.beginResetModel()
        self._wanted, self.shown = wanted, self.all
        if wanted.strip():
            if self._findable is None:
                parts = [column.text for column in self.columns if not column.letters]
                texts = ("\n".join(part(record) for part in parts) for record in self.all)
                self._findable = Findable(self.all, texts)
            self.shown = self._findable.containing(wanted)
        if self._sorting is not None:
            column, descending = self._sorting
            self.shown = in_order(self.shown, column.order or column.text, descending)
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Column -1 restores the order in which the records were given."""
        descending = order == Qt.SortOrder.DescendingOrder
        self._sorting = (self.columns[column], descending) if column >= 0 else None
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(self.columns) - 1)
        self.filter(self._wanted)

    def retitle(self, column: int, title: str) -> None:
        self.columns[column] = replace(self.columns[column], title=title)
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, column, column)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.columns[index.column()].text(self.shown[index.row()])
        return self._alignment(index.column(), role)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Qt.ItemDataRole.DisplayRole:
            column = self.columns[section]
            if self._sorting is None or self._sorting[0] is not column:
                return column.title
            return f"{column.title} {'↓' if self._sorting[1] else '↑'}"  # Qt's arrow covers a title
        return self._alignment(section, role)

    def _alignment(self, column: int, role: int) -> Qt.AlignmentFlag | None:
        if role != Qt.ItemDataRole.TextAlignmentRole:
            return None
        flag = Qt.AlignmentFlag
        return flag.AlignVCenter | (
            flag.AlignRight if self.columns[column].numeric else flag.AlignLeft
        )
