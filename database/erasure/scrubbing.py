"""Reading and editing every text in the database, to take names and hashes out.

The columns are read from the database itself, so a new table is covered unless it is listed here.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from sqlalchemy import select

from database.erased import ERASED
from database.erasure.mentions import Mentions, Span, replaced
from database.queries import privacy
from database.session import Session
from database.sqlite import cells
from database.tables.results import SearchedVoiceRow
from database.texts import Change, RowKey, TextColumn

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
    *("basis", "language", "role", "searches", "speech", "status", "strength", "time"),
}
_GENERATED = {"warnings", "searches.reason", "comparisons.reason", "batch_files.reason"}


def spare_others(
    session: Session, mentions: Mentions, suspect_ids: set[int], people: Iterable[str]
) -> tuple[list[str], list[str]]:
    """Keep `mentions` from matching other people whose names contain this person's.

    Returns those names: first of other suspects, and then of the laboratory and its staff. A
    namesake's very name isn't spared, since it may mean either of them. `people` are the names of
    a case's own people who are being erased.
    """
    others = [name for id_, name in privacy.every_name(session) if id_ not in suspect_ids]
    shared = {*privacy.shared_names(session, suspect_ids), *set(people).intersection(others)}
    suspects = (name for name in others if name not in shared)
    of_lab = (column for column in cells.text_columns(session) if column.among(_STAFF | _LAB))
    staff = {value for column in of_lab for _, value in cells.values(session, column)}
    of_suspects, of_staff = mentions.spare(suspects), sorted(filter(mentions.occur_in, staff))
    mentions.spare(name for name in of_staff if mentions.erase(name) != ERASED)
    return sorted({*of_suspects, *shared}), of_staff


def texts(session: Session) -> Iterator[tuple[TextColumn, int, str]]:
    """(column, row, text) for every text that may name a person. A JSON value may hold several."""
    for column in free_text_columns(session):
        for row, value in cells.values(session, column):
            yield from ((column, row, text) for text in dict.fromkeys(texts_in(column, value)))


def texts_in(column: TextColumn, value: str | bytes) -> list[str]:
    found: list[str] = []

    def collect(text: str) -> str:
        found.append(text)
        return text

    _edited_value(column, value, collect)
    return found


def free_text_columns(session: Session) -> list[TextColumn]:
    return [
        column
        for column in cells.text_columns(session)
        if not column.table.startswith(_CHAIN)
        and not column.name.endswith("sha256")
        and not column.among(_SUSPECTS | _STAFF | _LAB | _TECHNICAL)
    ]


def is_generated(column: TextColumn) -> bool:
    """Whether Trident wrote the column's texts, and not a person."""
    return column.among(_GENERATED)


def owners_in(session: Session, table: str, rows: Iterable[RowKey]) -> set[int]:
    """The rows of `table` that these belong to, directly or through a search, hit or batch."""
    reached = set(rows)
    waiting = list(reached)
    while waiting:
        name, row = waiting.pop()
        owners = set(cells.parents(session, name, row))
        if name == "search_groups":  # its searches refer to it, and not the reverse
            members = select(SearchedVoiceRow.search_id).filter_by(group_id=row)
            owners |= {("searches", each) for each in session.scalars(members)}
        waiting += owners - reached
        reached |= owners
    return {row for name, row in reached if name == table}


def quotes_of(file_name: str, text: str) -> list[Span]:
    """Where a sentence that Trident wrote holds exactly this file name, and not a longer one."""
    if file_name not in text:
        return []
    quotes = re.finditer(rf"(?<!\S){re.escape(file_name)}(?![^\s.,:])", text)
    return [quote.span() for quote in quotes]


def with_file_names(text: str, new_names: Mapping[str, str]) -> str:
    for old in sorted(new_names, key=len, reverse=True):
        text = replaced(text, quotes_of(old, text), new_names[old])
    return text


def replace_hashes(session: Session, marks: Mapping[str, str]) -> None:
    """Replace the hashes everywhere, keys included, so that no copy of a file can be matched."""
    cells.defer_foreign_keys(session)
    marked = partial(_SHA256.sub, lambda found: marks.get(found[0], found[0]))
    for column in cells.text_columns(session):
        if not (column.table.startswith(_CHAIN) or column.among(_TECHNICAL | _SUSPECTS)):
            cells.store(session, edited(session, column, marked))


def texts_before(session: Session, change: Change) -> set[str]:
    """The texts that the change would replace."""
    column = change.column
    held = cells.values(session, column, change.row)
    before = {text for _, value in held for text in texts_in(column, value)}
    return before.difference(texts_in(column, change.value))


def edited(
    session: Session, column: TextColumn, edit: Callable[[str], str], row: int | None = None
) -> list[Change]:
    """What `edit` makes of the texts of a column, or of one row of it. Nothing is changed yet."""
    return [
        Change(column, id_, new)
        for id_, old in cells.values(session, column, row)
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
