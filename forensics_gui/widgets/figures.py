"""Tables of measured figures, one below the other."""

from collections.abc import Sequence
from operator import itemgetter
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from forensics_gui.widgets.layout import column, panel
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import label

if TYPE_CHECKING:
    from app.validation import NumberTable


class FigureTables(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("Figures")
        self.tables: list[Table[tuple[str, ...]]] = []

    def show_tables(self, titled: Sequence["NumberTable"]) -> None:
        self.tables = [_table(figures) for figures in titled]
        layout = column(margin=10, spacing=12)
        for figures, table in zip(titled, self.tables, strict=True):
            note = [label(figures.note, "muted", wrap=True)] if figures.note else []
            layout.addLayout(column(label(figures.title, "heading"), table, *note, spacing=4))
        layout.addStretch(1)
        self.setWidget(panel(layout))


def _table(figures: "NumberTable") -> Table[tuple[str, ...]]:
    """A table that is as tall as its rows, since the page scrolls."""
    columns: list[Column[tuple[str, ...]]] = [Column(figures.header[0], itemgetter(0))]
    for number, title in enumerate(figures.header[1:], 1):
        letters = max(len(title), *(len(cells[number]) for cells in figures.rows), 6)
        columns.append(Column(title, itemgetter(number), letters, numeric=True))
    table = Table(figures.title, columns, lambda cells: cells)
    table.setSelectionMode(Table.SelectionMode.NoSelection)
    table.fill(figures.rows)
    numbers = sum(table.columnWidth(number) for number in range(1, len(columns)))
    names = max(
        table.fontMetrics().horizontalAdvance(cells[0]) for cells in [figures.header, *figures.rows]
    )
    table.setMaximumWidth(numbers + names + 120)  # a figure stays near its row's name
    rows = len(figures.rows) * table.verticalHeader().defaultSectionSize()
    table.setFixedHeight(rows + table.fontMetrics().height() + 20)
    table.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return table
