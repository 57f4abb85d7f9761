"""Reading and editing every text in the database, to take names and hashes out.

The columns are read from the database itself, so a new table is covered unless it is listed here.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

from sqlalchemy import Connection, exc

from database.erasure.mentions import Mentions, Span, replaced
from database.queries.privacy import ERASED

RowKey: TypeAlias = tuple[str, int]  # a table and a rowid

_SHA256 = re.compile(r"\b[0-9a-f]{64}\b")
_CHAIN = "audit_"  # its tables refer to people and files by id, and never change
# Other people's names. A suspect's own are blanked by id.
_SUSPECTS = {"suspects.name", "former_names.name"}
_STAFF = {"examiner", "reviewer", "system_user", "exported_by"}
_LAB = {"settings.value", "calibrations.name", "senders.name"}
# Trident's own words, figures and marks, which only happen to look like a name.
_TECHNICAL = {
    *("action", "codec", "content", "details", "device", "device_notice", "folded_name"),
    *("grounds", "key", "kind", "model_name", "model_sha256", "outcome", "selection"),
    *("software_version", "state", "suspect_name", "token", "verdict", "version_num"),
    *("files", "chain_head", "records", "fingerprint", "quoted"),
}
_GENERATED = {"warnings", "searches.reason", "comparisons.reason", "batch_files.reason"}
_PATHS = {"batch_files.path", "batch_files.folder"}


@dataclass(frozen=True)
class TextColumn:
    table: str
    name: str
    is_json: bool

    def among(self, names: set[str]) -> bool:
        return self.name in names or f"{self.table}.{self.name}" in names

    @property
    def is_generated(self) -> bool:
        """Whether Trident wrote its texts, and not a person."""
        return self.among(_GENERATED)


@dataclass(frozen=True)
class Change:
    table: str
    column: str
    row: int
    value: str | bytes


def spare_others(
    connection: Connection, mentions: Mentions, suspect_ids: set[int]
) -> tuple[list[str], list[str]]:
    """Returns the names that hold the person's: of other suspects, and of the lab and its staff."""
    names = "SELECT id, name FROM suspects UNION ALL SELECT suspect_id, name FROM former_names"
    suspects = (name for id_, name in connection.exec_driver_sql(names) if id_ not in suspect_ids)
    staff = (
        value
        for column in _columns(connection)
        if column.among(_STAFF | _LAB)
        for value in connection.exec_driver_sql(
            f'SELECT DISTINCT "{column.name}" FROM "{column.table}"'
        ).scalars()
        if value
    )
    of_suspects, of_staff = mentions.spare(suspects), sorted(set(filter(mentions.occur_in, staff)))
    mentions.spare(name for name in of_staff if mentions.erase(name) != ERASED)
    return of_suspects, of_staff


def texts(connection: Connection) -> Iterator[tuple[TextColumn, int, str]]:
    """(column, row, text) for every text that may name a person. A JSON value may hold several."""
    for column in free_text_columns(connection):
        for row, value in _values(connection, column):
            yield from ((column, row, text) for text in dict.fromkeys(texts_in(column, value)))


def texts_in(column: TextColumn, value: str | bytes) -> list[str]:
    found: list[str] = []

    def collect(text: str) -> str:
        found.append(text)
        return text

    _edited_value(column, value, collect)
    return found


def free_text_columns(connection: Connection) -> list[TextColumn]:
    return [
        column
        for column in _columns(connection)
        if not column.table.startswith(_CHAIN)
        and not column.name.endswith("sha256")
        and not column.among(_SUSPECTS | _STAFF | _LAB | _TECHNICAL)
    ]


def owners_in(connection: Connection, table: str, rows: Iterable[RowKey]) -> set[int]:
    """The rows of `table` that these belong to, directly or through a search, hit or batch."""
    reached = set(rows)
    waiting = list(reached)
    while waiting:
        owners = set(_owners(connection, *waiting.pop())) - reached
        reached |= owners
        waiting += owners
    return {row for name, row in reached if name == table}


def _owners(connection: Connection, table: str, row: int) -> Iterator[tuple[str, int]]:
    run = connection.exec_driver_sql
    if table == "search_groups":  # its searches refer to it, and not the reverse
        members = run("SELECT search_id FROM searched_voices WHERE group_id = ?", (row,))
        yield from (("searches", each) for each in members.scalars().all())
    keys = 'SELECT "table", "from" FROM pragma_foreign_key_list(?) WHERE "to" = \'id\''
    for owner, column in run(keys, (table,)).all():
        if id_ := run(f'SELECT "{column}" FROM "{table}" WHERE rowid = ?', (row,)).scalar():
            yield owner, id_


def quotes_of(file_name: str, text: str) -> list[Span]:
    """Where a sentence of Trident's holds that very name, and not a longer one."""
    if file_name not in text:
        return []
    quotes = re.finditer(rf"(?<!\S){re.escape(file_name)}(?![^\s.,:])", text)
    return [quote.span() for quote in quotes]


def with_file_names(text: str, new_names: Mapping[str, str]) -> str:
    for old in sorted(new_names, key=len, reverse=True):
        text = replaced(text, quotes_of(old, text), new_names[old])
    return text


def replace_hashes(connection: Connection, marks: Mapping[str, str]) -> None:
    """Also in keys, so that nobody who has the recording can show that it was here."""
    connection.exec_driver_sql("PRAGMA defer_foreign_keys = ON")  # until the transaction ends
    marked = partial(_SHA256.sub, lambda found: marks.get(found[0], found[0]))
    for column in _columns(connection):
        if not (column.table.startswith(_CHAIN) or column.among(_TECHNICAL | _SUSPECTS)):
            store(connection, edited(connection, column, marked))


def store(connection: Connection, changes: list[Change]) -> None:
    for change in changes:
        update = f'UPDATE "{change.table}" SET "{change.column}" = ? WHERE rowid = ?'
        try:
            connection.exec_driver_sql(update, (change.value, change.row))
        except exc.IntegrityError:  # two cases, say, that differed only in an erased name
            connection.exec_driver_sql(update, (f"{change.value!s} ({change.row})", change.row))


def texts_before(connection: Connection, change: Change) -> set[str]:
    """The texts that the change would replace."""
    cell = change.table, change.column
    column = next(each for each in _columns(connection) if (each.table, each.name) == cell)
    held = _values(connection, column, change.row)
    before = {text for _, value in held for text in texts_in(column, value)}
    return before.difference(texts_in(column, change.value))


def _columns(connection: Connection) -> list[TextColumn]:
    found = connection.exec_driver_sql(
        "SELECT t.name, c.name, c.type FROM sqlite_master t, pragma_table_info(t.name) c "
        "WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'"
    )
    return [
        TextColumn(table, name, kind == "JSON")
        for table, name, kind in found
        if kind.startswith(("VARCHAR", "TEXT", "JSON")) or f"{table}.{name}" in _PATHS
    ]


def _values(connection: Connection, column: TextColumn, row: int | None = None) -> Iterator[Any]:
    query = f'SELECT rowid, "{column.name}" FROM "{column.table}" WHERE "{column.name}" NOT IN '
    query += "('', '[]')" if row is None else f"('', '[]') AND rowid = {row:d}"
    return iter(connection.exec_driver_sql(query))


def edited(
    connection: Connection, column: TextColumn, edit: Callable[[str], str], row: int | None = None
) -> list[Change]:
    """What `edit` makes of the texts of a column, or of one row of it. Nothing is changed yet."""
    return [
        Change(column.table, column.name, id_, new)
        for id_, old in _values(connection, column, row)
        if (new := _edited_value(column, old, edit)) != old
    ]


def _edited_value(column: TextColumn, old: str | bytes, edit: Callable[[str], str]) -> str | bytes:
    if isinstance(old, bytes):
        return os.fsencode(edit(os.fsdecode(old)))
    if not column.is_json:
        return edit(old)
    held = json.loads(old)
    new = _within(held, edit, labels_only=column.name == "chosen")
    return old if new == held else json.dumps(new)


def _within(held: Any, edit: Callable[[str], str], labels_only: bool = False) -> Any:
    if labels_only:  # the rest of what a search chose is channels and ranges
        return held | {"excluded": [[edit(label), parts] for label, parts in held["excluded"]]}
    if isinstance(held, dict):
        return {key: _within(value, edit) for key, value in held.items()}
    if isinstance(held, list):
        return [_within(value, edit) for value in held]
    return edit(held) if isinstance(held, str) else held
