"""The hash chain: what an entry holds, and which columns its hash covers."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import select

from database.audit import digests
from database.audit.actions import Action
from database.session import Session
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


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds")
