"""The audit log: reading who did what, and logging the files that leave the workspace."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from app.audit.records import Entry, Head, LogFilter
from app.audit.wording import TITLES, describe
from app.cases import existing_case
from app.names import clean_examiner, printable
from app.workspace import Workspace
from database import audit
from database.audit import Action as Action
from database.queries import findings, gallery, log
from database.session import Session
from database.store import Store
from database.tables.audit import EntryRow
from database.tables.cases import CaseRow

_PAGE = 200  # entries to a transaction, so that a long listing keeps no writer waiting
_EVERYTHING = LogFilter()
_NO_TIME = datetime.fromtimestamp(0, UTC)  # of an entry whose time was damaged


def sign_as(workspace: Workspace, examiner: str) -> None:
    """Set the examiner whom the log names for actions that don't name one of their own."""
    workspace.store.examiner = clean_examiner(examiner)


def chain_head(workspace: Workspace) -> Head | None:
    """The log's newest entry. None for a read-only workspace of a format that had no log."""
    return stored_head(workspace.store)


def stored_head(store: Store) -> Head | None:
    with store.reading() as session:
        row = audit.head(session)
        if row and store.in_memory:  # its last entry is that upgrade's own
            row = session.get(EntryRow, row.id - 1)
        return Head(row.id, printable(str(row.sha256)), _time(row)) if row else None


def list_entries(
    workspace: Workspace,
    where: LogFilter = _EVERYTHING,
    *,
    before: int | None = None,
    after: int | None = None,
    limit: int | None = 200,
) -> list[Entry]:
    """Newest first. For the next page, pass the last entry's number as `before`."""
    return list(islice(each_entry(workspace, where, before=before, after=after), limit))


def each_entry(
    workspace: Workspace,
    where: LogFilter = _EVERYTHING,
    *,
    before: int | None = None,
    after: int | None = None,
) -> Iterator[Entry]:
    """Like `list_entries`, but it reads the entries page by page."""
    head = chain_head(workspace)
    end = head.number + 1 if head else 0
    before = end if before is None else min(before, end)
    who, text = _fold(where.who), _fold(where.text)
    while True:
        with workspace.store.reading() as session:
            rows = log.entries(
                session,
                _PAGE,
                before,
                after,
                actions=where.actions,
                case_id=existing_case(session, where.case).id if where.case else None,
                suspect=_fold(where.suspect),
                search=where.search,
                since=where.since,
                until=where.until,
            )
            page = [_to_entry(session, row) for row in rows]
        for entry in page:
            shown = f"{entry.title}\n{entry.text}\n{entry.who}\n{entry.case or ''}\n{entry.sha256}"
            if who in _fold(entry.who) and text in _fold(shown):
                yield entry
        if len(page) < _PAGE:
            return
        before = page[-1].number


def record_export(
    workspace: Workspace,
    kind: str,
    sha256: str,
    *,
    case: str | None = None,
    examiner: str = "",
    **details: Any,
) -> bool:
    """Log a file that leaves the workspace, by its hash. False if the workspace is read-only."""
    if workspace.read_only:
        return False
    with workspace.store.writing() as session:
        audit.record(
            session,
            audit.Action.EXPORT,
            examiner=clean_examiner(examiner),
            case_id=None if case is None else existing_case(session, case).id,
            what=kind,
            sha256=sha256,
            **details,
        )
    return True


def _to_entry(session: Session, row: EntryRow) -> Entry:
    case = None if row.case_id is None else session.get(CaseRow, row.case_id)
    action, details = printable(str(row.action)), log.details_of(row)
    if details is None:
        details = {"what": "this entry is damaged"}
    elif action == Action.REVIEW and findings.hit_is_blind(session, details.get("hit")):
        details |= {"what": "hidden until a blind second review"}
    return Entry(
        number=row.id,
        at=_time(row),
        action=action,
        title=TITLES.get(action, action),
        text=describe(session, action, details),
        examiner=printable(str(row.examiner)),
        system_user=printable(str(row.system_user)),
        case=case.name if case else None,
        details=details,
        sha256=printable(str(row.sha256)),
    )


def _time(row: EntryRow) -> datetime:
    with suppress(TypeError, ValueError):
        return datetime.fromisoformat(row.at).astimezone(UTC)
    return _NO_TIME


def _fold(text: str) -> str:
    return gallery.fold(printable(text.strip()))
