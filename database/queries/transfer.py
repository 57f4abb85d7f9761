"""A case's rows as plain dictionaries, which is how a bundle carries them."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Column, TypeDecorator, exc, func, insert, select

from database.queries import recordings
from database.queries.common import among
from database.session import Session
from database.tables.base import Row
from database.tables.recordings import AnalysisRow, RecordingRow

# Since bundle format 3.
CASEWORK = (
    *("case_counters", "conclusions", "people", "person_references", "calls", "call_notes"),
    *("findings", "finding_inputs", "recognitions", "links", "finding_reviews"),
)
# Each table follows those that it refers to. A change to their columns needs a new bundle format.
_NAMES = (
    *("cases", "case_details", "case_notes", "recordings", "exhibits", "excerpts", "analyses"),
    *("suspects", "former_names", "merges", "reference_clips", "rulings", "templates"),
    *("searches", "search_inputs", "search_groups", "searched_voices"),
    *("comparisons", "comparison_inputs", "archive", "hits", "reviews", "reports", "shared_audio"),
    *CASEWORK,
    "case_suspects",  # since bundle format 4
)
TABLES = {name: Row.metadata.tables[name] for name in _NAMES}
# The receiver works these out again, so they neither name a masked suspect nor are taken on trust.
_DERIVED = {
    "calls": {"instant"},
    "findings": {
        *("status", "basis", "suspect_id", "other_id", "person_id", "search_id", "hit_id"),
        *("strength", "searches", "rate_of_tries", "asked_rate", "model_sha256", "usable"),
        *("outdated", "disputed", "waits"),
    },
}


def columns(name: str) -> list[Column[Any]]:
    """Those that a bundle carries."""
    return [each for each in TABLES[name].columns if each.name not in _DERIVED.get(name, ())]


def column_types(name: str) -> dict[str, tuple[type, bool]]:
    """Each column's Python type, which is `dict` for JSON, and whether it may be None."""

    def python_type(column: Column[Any]) -> type:
        if isinstance(column.type, TypeDecorator):
            return datetime
        return dict if isinstance(column.type, JSON) else column.type.python_type

    return {each.name: (python_type(each), bool(each.nullable)) for each in columns(name)}


def foreign_keys(name: str) -> dict[str, str]:
    """The table that each referring column points to."""
    return {each.name: key.column.table.name for each in columns(name) for key in each.foreign_keys}


def rows_where(
    session: Session, name: str, column: str, values: Iterable[Any]
) -> list[dict[str, Any]]:
    """The rows that have one of these values in the column, by primary key."""
    table = TABLES[name]
    query = select(*columns(name)).where(among(table.c[column], values))
    return [dict(row) for row in session.execute(query.order_by(*table.primary_key)).mappings()]


def add_row(session: Session, name: str, row: dict[str, Any]) -> Any:
    """Store a row and return its key. Raises `ValueError` if it breaks a constraint.

    A recording or excerpt that the workspace already holds isn't stored again.
    """
    if name == "recordings" and session.get(RecordingRow, row["sha256"]) is not None:
        return row["sha256"]
    if name == "excerpts" and (
        held := recordings.find_excerpt(session, row["sha256"], row["selection"])
    ):
        return held.id
    if name == "analyses":
        # Analyses are never deleted, so this edition is new, and far above those of erased ones.
        count = select(func.count(AnalysisRow.id)).filter_by(excerpt_id=row["excerpt_id"])
        row = row | {"edition": -1 - session.execute(count).scalar_one()}
    try:
        return session.scalar(insert(TABLES[name]).values(row).returning(*TABLES[name].primary_key))
    except exc.IntegrityError as error:
        raise ValueError(f"a row of {name} breaks a constraint") from error
