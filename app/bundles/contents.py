"""What case.json holds: rows of the workspace's tables, under the exporting workspace's ids."""

import base64
import json
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, partial
from types import GenericAlias
from typing import Annotated, Any, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, create_model

from app.bundles.container import Malformed, TooLarge
from database.erased import ERASED, is_erased
from database.queries import transfer
from database.queries.transfer import CASEWORK, TABLES
from models.audio.source import MAX_BYTES

Rows: TypeAlias = dict[str, list[dict[str, Any]]]  # by table

MOST_ROWS = 500_000
_LATER_TABLES = ("rulings", "shared_audio", *CASEWORK, "case_suspects")  # not in format 1
# What could steer a terminal, or can't be stored.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")

_HASH = re.compile(r"[0-9a-f]{64}")
_ERASED_MARK = re.compile(rf"{ERASED}[-0-9a-z]{{1,64}}")
_DEEPEST = 8


@dataclass(frozen=True)
class BundleContents:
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
            if not is_erased(row["sha256"])
        }

    @property
    def involved(self) -> tuple[str, ...]:
        return tuple(sorted({row["name"] for row in self.rows["suspects"] if row["id"] > 0}))


def values_of(rows: Iterable[dict[str, Any]], column: str = "id") -> set[Any]:
    return {row[column] for row in rows} - {None}


def encoded(contents: BundleContents) -> bytes:
    def written(value: bytes | datetime) -> str:
        return base64.b64encode(value).decode() if isinstance(value, bytes) else value.isoformat()

    _check_count(contents.rows)
    return json.dumps(vars(contents), default=written, ensure_ascii=False).encode()


def decoded(case: Any) -> BundleContents:
    """Check that every value has its column's type. Raises `Malformed` or `TooLarge`."""
    try:
        _check_count(case["rows"])
        _check_plain(case, _DEEPEST)
        case["rows"] = {name: [] for name in _LATER_TABLES} | case["rows"]
        if case["rows"].keys() != TABLES.keys():
            raise Malformed("its tables aren't those of a case")
        checked = _schema().model_validate(case)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        place = error.errors()[0]["loc"] if isinstance(error, ValidationError) else ()
        if len(place) > 2:  # "rows", a table and a row
            raise Malformed(f"one of its {place[1]} can't be read") from None
        raise Malformed("case.json doesn't describe a case") from None
    contents = BundleContents(**checked.model_dump())
    if contents.chain_head and not _HASH.fullmatch(contents.chain_head):
        raise Malformed("the head of its log is no hash")
    for row in contents.rows["recordings"]:
        if not (_HASH.fullmatch(row["sha256"]) or _ERASED_MARK.fullmatch(row["sha256"])):
            raise Malformed("a recording isn't named by its hash")
        if not 0 <= row["size_bytes"] <= MAX_BYTES:
            raise TooLarge(f"has a recording outside the limit of {MAX_BYTES // 1024**3} GB")
    return contents


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    if moment.tzinfo != UTC or not 2000 <= moment.year < 3000:
        raise ValueError
    return moment


@cache
def _schema() -> type[BaseModel]:
    """A pydantic model of case.json, made from the columns of the tables."""
    in_json: dict[type, Any] = {
        datetime: Annotated[datetime, BeforeValidator(_moment)],
        bytes: Annotated[bytes, BeforeValidator(partial(base64.b64decode, validate=True))],
        dict: dict | list,
    }

    def row_model(name: str) -> Any:
        columns: dict[str, Any] = {
            column: in_json.get(kind, kind) | None if nullable else in_json.get(kind, kind)
            for column, (kind, nullable) in transfer.column_types(name).items()
        }
        return create_model(name, __config__=ConfigDict(strict=True, extra="forbid"), **columns)

    tables: dict[str, Any] = {name: GenericAlias(list, row_model(name)) for name in TABLES}
    return create_model(
        "Case",
        __config__=ConfigDict(strict=True),
        exported_at=in_json[datetime],
        exported_by=str,
        chain_head=str,
        damages=int,
        rows=create_model("Rows", **tables),
    )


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
