"""How an erasure addresses a stored text: by table, column and row."""

from dataclasses import dataclass
from typing import TypeAlias

RowKey: TypeAlias = tuple[
    str, int
]  # a table, and the number that `database.sqlite.cells` gives a row


@dataclass(frozen=True)
class TextColumn:
    table: str
    name: str
    is_json: bool

    def among(self, names: set[str]) -> bool:
        """Whether `names` lists it, as "column" or as "table.column"."""
        return self.name in names or f"{self.table}.{self.name}" in names


@dataclass(frozen=True)
class Change:
    """A new value for one cell."""

    column: TextColumn
    row: int
    value: str | bytes
