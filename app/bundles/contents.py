"""What case.json holds: rows of the workspace's tables, under the exporting workspace's ids."""

import base64
import json
import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, TypeAlias

from sqlalchemy import JSON, Boolean, Column, Float, Integer, LargeBinary, String, Table

from app.bundles.container import Malformed, TooLarge
from database import tables
from database.queries import privacy, reports
from models.audio.source import MAX_BYTES

Rows: TypeAlias = dict[str, list[dict[str, Any]]]  # by table

MOST_ROWS = 500_000
# Each after those that it refers to. A change to their columns needs a new `container.FORMAT`.
TABLES: dict[str, Table] = {
    row.__tablename__: tables.Row.metadata.tables[row.__tablename__]
    for row in (
        *(tables.CaseRow, tables.CaseDetailsRow, tables.CaseNoteRow),
        *(tables.RecordingRow, tables.ExhibitRow, tables.ExcerptRow, tables.AnalysisRow),
        *(tables.SuspectRow, privacy.FormerNameRow, privacy.MergeRow),
        *(tables.ReferenceRow, tables.RulingRow, tables.TemplateRow),
        *(tables.SearchRow, tables.SearchInputRow, tables.SearchGroupRow, tables.SearchedVoiceRow),
        *(tables.ComparisonRow, tables.ComparisonInputRow),
        *(tables.ArchiveRow, tables.HitRow, tables.ReviewRow, reports.ReportRow),
        tables.SharedAudioRow,
    )
}
_SINCE_FORMAT_2 = ("rulings", "shared_audio")
# What could steer a terminal, or can't be stored.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")

_HASH = re.compile(r"[0-9a-f]{64}")
_ERASED_MARK = re.compile(rf"{privacy.ERASED}[-0-9a-z]{{1,64}}")
_DEEPEST = 8


@dataclass(frozen=True)
class Contents:
    exported_at: datetime
    exported_by: str
    chain_head: str  # empty if the workspace had no stored log
    damages: int  # that verifying the exporting workspace found
    rows: Rows  # a suspect with a negative id is a mask

    @property
    def files(self) -> dict[str, int]:
        """The size of each evidence file, in the bundle's order."""
        return {
            row["sha256"]: row["size_bytes"]
            for row in self.rows["recordings"]
            if not privacy.is_erased(row["sha256"])
        }

    @property
    def involved(self) -> tuple[str, ...]:
        return tuple(sorted({row["name"] for row in self.rows["suspects"] if row["id"] > 0}))


def encoded(contents: Contents) -> bytes:
    def written(value: bytes | datetime) -> str:
        return base64.b64encode(value).decode() if isinstance(value, bytes) else value.isoformat()

    _check_count(contents.rows)
    return json.dumps(vars(contents), default=written, ensure_ascii=False).encode()


def decoded(case: Any) -> Contents:
    """Every value has its column's type. Raises `Malformed` or `TooLarge`."""
    try:
        _check_count(case["rows"])
        _check_plain(case, _DEEPEST)
        case["rows"] = {name: [] for name in _SINCE_FORMAT_2} | case["rows"]
        if case["rows"].keys() != TABLES.keys():
            raise Malformed("its tables aren't those of a case")
        contents = Contents(
            _moment(case["exported_at"]),
            _typed(case["exported_by"], str),
            _typed(case["chain_head"], str),
            _typed(case["damages"], int),
            {name: [_row(TABLES[name], row) for row in case["rows"][name]] for name in TABLES},
        )
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        raise Malformed("case.json doesn't describe a case") from None
    if contents.chain_head and not _HASH.fullmatch(contents.chain_head):
        raise Malformed("the head of its log is no hash")
    for row in contents.rows["recordings"]:
        if not (_HASH.fullmatch(row["sha256"]) or _ERASED_MARK.fullmatch(row["sha256"])):
            raise Malformed("a recording isn't named by its hash")
        if not 0 <= row["size_bytes"] <= MAX_BYTES:
            raise TooLarge(f"has a recording outside the limit of {MAX_BYTES // 1024**3} GB")
    return contents


def _check_count(rows: Rows) -> None:
    if sum(map(len, rows.values())) > MOST_ROWS:
        raise TooLarge(f"has more rows than the limit of {MOST_ROWS:,}")


def _check_plain(value: Any, depth: int) -> None:
    if isinstance(value, dict | list):
        if depth < 0:
            raise ValueError
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_plain(each, depth - 1)
    elif isinstance(value, str):
        if UNSAFE.search(value):
            raise Malformed("its text holds control characters")
    elif value is not None and not (math.isfinite(value) and abs(value) < 2**63):
        raise Malformed("one of its numbers is out of range")


def _row(table: Table, row: Any) -> dict[str, Any]:
    try:
        if len(row) != len(table.columns):
            raise ValueError
        return {column.name: _value(column, row[column.name]) for column in table.columns}
    except (ValueError, LookupError, TypeError, OverflowError):
        raise Malformed(f"one of its {table.name} can't be read") from None


def _value(column: Column, value: Any) -> Any:
    if value is None and column.nullable:
        return None
    match column.type:
        case JSON():
            return _typed(value, dict, list)
        case Boolean():
            return _typed(value, bool)
        case Integer():
            return _typed(value, int)
        case Float():
            return _typed(value, float, int)
        case String():
            return _typed(value, str)
        case LargeBinary():
            return base64.b64decode(value, validate=True)
    return _moment(value)


def _typed(value: Any, *types: type) -> Any:
    if type(value) not in types:
        raise TypeError
    return value


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    if moment.tzinfo != UTC or not 2000 <= moment.year < 3000:
        raise ValueError
    return moment
