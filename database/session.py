"""The handle on one transaction, which `Store.reading` and `Store.writing` give out."""

from typing import TypeVar

from sqlalchemy import orm

from database.tables.base import Row

_Row = TypeVar("_Row", bound=Row)


class Session(orm.Session):
    """Use cases pass it to `database.queries`, and use it to add a row or get one by its key."""

    def insert(self, row: _Row) -> _Row:
        """Store the row at once, so that it has its id."""
        self.add(row)
        self.flush()
        return row

    def find(self, table: type[_Row], id_: int) -> _Row | None:
        """Like `get`, for an id that a user typed, which may be too large for the database."""
        return self.get(table, id_) if 0 < id_ < 2**63 else None
