"""The tables that are sealed, as the database itself describes them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from sqlalchemy import Connection

from database.audit import digests

LOG_TABLES = ("audit_entries", "audit_seals")


@dataclass(frozen=True)
class SealedTable:
    name: str
    columns: tuple[str, ...]
    primary_key: tuple[str, ...]  # not the rowid, which a copy or a VACUUM may change
    condition: str = "1"

    def key(self, row: str = "t") -> str:
        """SQL for a row's key: its primary key, written as SQL literals."""
        return " || ',' || ".join(f"quote({row}.{quoted(each)})" for each in self.primary_key)

    def values(self, row: str = "t") -> str:
        return ", ".join(f"{row}.{quoted(each)}" for each in self.columns)

    @cached_property
    def _every_row(self) -> str:
        rows = f"{quoted(self.name)} t WHERE {self.condition}"
        return f"SELECT {self.key()}, {self.values()} FROM {rows}"

    def digests(
        self, connection: Connection, keys: Sequence[str] | None = None
    ) -> Iterator[tuple[str, bytes]]:
        """The key and digest of every row, or of those with these keys."""
        query = self._every_row
        if keys is not None:
            listed = ", ".join(f"({key})" for key in keys)
            listed = f"VALUES {listed}" if len(self.primary_key) > 1 else listed
            query += f" AND ({', '.join(map(quoted, self.primary_key))}) IN ({listed})"
        for row in connection.exec_driver_sql(query):
            yield row[0], digests.of_values(row[1:])


# The definitions of tables, indexes, triggers and views are sealed like rows. Page numbers and
# SQLite's own objects are left out, since they differ in a faithful copy.
SCHEMA = SealedTable(
    "sqlite_master",
    ("type", "name", "tbl_name", "sql"),
    ("type", "name"),
    "substr(t.name, 1, 7) != 'sqlite_'",
)


def tables(connection: Connection) -> list[SealedTable]:
    """Every table except the log's own."""
    columns = connection.exec_driver_sql(
        "SELECT t.name, c.name, c.pk FROM sqlite_master t JOIN pragma_table_info(t.name) c "
        f"WHERE t.type = 'table' AND t.rootpage AND {SCHEMA.condition} ORDER BY t.name, c.cid"
    )
    found = []
    for name, group in groupby(columns, lambda column: column[0]):
        own = list(group)
        key = tuple(column[1] for column in own if column[2]) or ("rowid",)
        if name not in LOG_TABLES:
            found.append(SealedTable(name, tuple(column[1] for column in own), key))
    return found


def has_log(connection: Connection) -> bool:
    query = "SELECT 1 FROM sqlite_master WHERE name IN (?, ?)"
    return connection.exec_driver_sql(query, LOG_TABLES).first() is not None


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
