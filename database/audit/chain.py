"""Appending to the chain of entries."""

import getpass
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, select
from sqlalchemy.orm import Session

from database.audit import digests
from database.audit.actions import Action
from database.tables.audit import EntryRow

START = "0" * 64  # what the first entry follows
NO_SEALS = hashlib.sha256().hexdigest()
# The columns that an entry's hash covers, and those of a seal that its entry covers, in order.
ENTRY_COLUMNS = "id, at, action, examiner, system_user, case_id, details, seals_sha256, previous"
SEAL_COLUMNS = "id, entry_id, table_name, replaces, digest, flaw"


@dataclass(frozen=True)
class Event:
    action: Action
    examiner: str = ""
    case_id: int | None = None
    details: Mapping[str, Any] = field(default_factory=dict)


def head(session: Session) -> EntryRow | None:
    """The newest entry. Its hash vouches for every earlier one."""
    return session.scalar(select(EntryRow).order_by(EntryRow.id.desc()).limit(1))


def entry_hash(values: Mapping[str, object]) -> str:
    return digests.of_values(values[name] for name in ENTRY_COLUMNS.split(", ")).hex()


def last_number(connection: Connection) -> int:
    """The highest that an entry has ever had."""
    query = (
        "SELECT max(coalesce((SELECT max(id) FROM audit_entries), 0), coalesce("
        "(SELECT max(CAST(seq AS INTEGER)) FROM sqlite_sequence WHERE name = 'audit_entries'), 0))"
    )
    return int(connection.exec_driver_sql(query).scalar_one())


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


def append(connection: Connection, number: int, event: Event, seals_sha256: str) -> None:
    newest = "SELECT sha256 FROM audit_entries ORDER BY id DESC LIMIT 1"
    values = (
        number,
        timestamp(datetime.now(UTC)),
        event.action.value,
        event.examiner,
        _system_user(),
        event.case_id,
        json.dumps(event.details, sort_keys=True),
        seals_sha256,
        connection.exec_driver_sql(newest).scalar() or START,
    )
    connection.exec_driver_sql(
        f"INSERT INTO audit_entries ({ENTRY_COLUMNS}, sha256) VALUES (?{', ?' * len(values)})",
        (*values, digests.of_values(values).hex()),
    )


def _system_user() -> str:
    try:
        return getpass.getuser().encode(errors="replace").decode()
    except (ImportError, KeyError, OSError):  # an account without a name, as in some containers
        return ""
