"""Reading and writing any text cell by table, column and rowid, as an erasure must."""

from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import exc

from database.session import Session
from database.texts import Change, RowKey, TextColumn

_PATHS = {"batch_files.path", "batch_files.folder"}  # stored as bytes


def text_columns(session: Session) -> list[TextColumn]:
    found = session.connection().exec_driver_sql(
        "SELECT t.name, c.name, c.type FROM sqlite_master t, pragma_table_info(t.name) c "
        "WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'"
    )
    return [
        TextColumn(table, name, kind == "JSON")
        for table, name, kind in found
        if kind.startswith(("VARCHAR", "TEXT", "JSON")) or f"{table}.{name}" in _PATHS
    ]


def values(session: Session, column: TextColumn, row: int | None = None) -> Iterator[Any]:
    """(rowid, value) for each cell of the column that isn't empty, or for that of one row."""
    query = f'SELECT rowid, "{column.name}" FROM "{column.table}" WHERE "{column.name}" NOT IN '
    query += "('', '[]')" if row is None else f"('', '[]') AND rowid = {row:d}"
    return iter(session.connection().exec_driver_sql(query))


def store(session: Session, changes: Iterable[Change]) -> None:
    run = session.connection().exec_driver_sql
    for change in changes:
        update = f'UPDATE "{change.column.table}" SET "{change.column.name}" = ? WHERE rowid = ?'
        try:
            run(update, (change.value, change.row))
        except exc.IntegrityError:  # two cases, say, that differed only in an erased name
            run(update, (f"{change.value!s} ({change.row})", change.row))


def defer_foreign_keys(session: Session) -> None:
    """Check them only at the commit, so that a key and its referrers can change one by one."""
    session.connection().exec_driver_sql("PRAGMA defer_foreign_keys = ON")


def parents(session: Session, table: str, row: int) -> Iterator[RowKey]:
    """The rows that this one refers to by id."""
    run = session.connection().exec_driver_sql
    keys = 'SELECT "table", "from" FROM pragma_foreign_key_list(?) WHERE "to" = \'id\''
    for parent, column in run(keys, (table,)).all():
        if id_ := run(f'SELECT "{column}" FROM "{table}" WHERE rowid = ?', (row,)).scalar():
            yield parent, id_
