"""The audit log: a hash chain of entries, each of which seals the rows that it wrote.

`Store.writing` seals whatever a transaction changes. A use case only calls `record`, to say what
the change was and who made it.
"""

from contextvars import ContextVar
from typing import Any

from database.audit.actions import Action
from database.audit.chain import Event, head
from database.session import Session

__all__ = ["Action", "head", "record"]

# Whom the log names, in the stores that are opened next, for actions that name nobody.
default_examiner = ContextVar("default_examiner", default="")
EVENTS = "audit events"  # the key in `Session.info` of the events that wait to be logged


def record(
    session: Session,
    action: Action,
    *,
    examiner: str = "",
    case_id: int | None = None,
    **details: Any,
) -> None:
    """Give this write transaction an entry. Details of None are left out.

    An entry can never be erased, so `details` holds ids, numbers and fixed words: no suspect's
    name, file name, path, recording's hash or typed text.
    """
    given = {key: value for key, value in details.items() if value is not None}
    session.info[EVENTS].append(Event(action, examiner, case_id, given))
