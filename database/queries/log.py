"""Queries on the audit log, and on what its entries refer to."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, select

from database.audit.actions import Action
from database.audit.chain import START, timestamp
from database.session import Session
from database.tables.audit import EntryRow
from database.tables.cases import CaseRow
from database.tables.gallery import ReferenceRow, SuspectRow
from database.tables.people import PersonReferenceRow
from database.tables.recordings import AnalysisRow, ExcerptRow
from database.tables.results import ComparisonInputRow, SearchInputRow


def entries(
    session: Session,
    limit: int,
    before: int | None,
    after: int | None,
    *,
    actions: Collection[str],
    case_id: int | None,
    suspect: str,
    search: int | None,
    since: datetime | None,
    until: datetime | None,
) -> Sequence[EntryRow]:
    """Up to `limit` entries, newest first. `suspect` is a part of a folded name."""
    conditions: list[ColumnElement[bool]] = []
    if before is not None:
        conditions.append(EntryRow.id < before)
    if after is not None:
        conditions.append(EntryRow.id > after)
    if actions:
        conditions.append(EntryRow.action.in_(actions))
    if case_id is not None:
        conditions.append(EntryRow.case_id == case_id)
    if since:
        conditions.append(EntryRow.at >= timestamp(since))
    if until:
        conditions.append(EntryRow.at < timestamp(until))
    # The database only narrows the entries down by their text. `wanted` reads their details.
    named: set[int] = set()
    if suspect:
        alike = SuspectRow.folded_name.contains(suspect, autoescape=True)
        named = set(session.scalars(select(SuspectRow.id).where(alike)))
        conditions.append(EntryRow.details.contains('"suspect"'))
    if search is not None:
        conditions += [EntryRow.details.contains('"search'), EntryRow.details.contains(str(search))]

    def wanted(row: EntryRow) -> bool:
        details = details_of(row) or {}
        people = (details.get("suspect"), details.get("into"))
        if suspect and not any(isinstance(each, int) and each in named for each in people):
            return False
        several = details.get("searches")
        searches = several if isinstance(several, list) else [details.get("search")]
        return search is None or search in searches

    query = select(EntryRow).where(*conditions).order_by(EntryRow.id.desc())
    with session.scalars(query.execution_options(yield_per=limit)) as rows:
        return list(islice(filter(wanted, rows), limit))


def details_of(row: EntryRow) -> dict[str, Any] | None:
    """None if they are damaged. They are parsed here, so that a damaged log can still be listed."""
    with suppress(TypeError, ValueError):
        return dict(json.loads(row.details))
    return None


def entry_with_hash(session: Session, start: str) -> EntryRow | None:
    return session.scalar(select(EntryRow).where(EntryRow.sha256.startswith(start)).limit(1))


def last_work(session: Session) -> str:
    """The hash of the newest entry that is no upgrade, since each copy upgrades by itself."""
    newest = (EntryRow.action == Action.FORMAT), EntryRow.id.desc()
    return session.scalar(select(EntryRow.sha256).order_by(*newest).limit(1)) or START


def continues(session: Session, sha256: str) -> bool:
    """Whether the log holds this entry, and has missed no erasure since, through a restore."""
    entry = entry_with_hash(session, sha256)
    if entry is None:
        return False
    restores = select(EntryRow).filter_by(action=Action.RESTORE).where(EntryRow.id > entry.id)
    return not any("later_erasures" in (details_of(row) or {}) for row in session.scalars(restores))


def was_exported(
    session: Session,
    sha256: str,
    kinds: Collection[str],
    case_name: str | None,
    original: str | None = None,
) -> bool:
    """Whether a file with this hash left as one of `kinds`, for this case and from `original`."""
    query = (
        select(EntryRow).filter_by(action=Action.EXPORT).where(EntryRow.details.contains(sha256))
    )
    if case_name is not None:
        query = query.where(EntryRow.case_id.in_(select(CaseRow.id).filter_by(name=case_name)))
    parts = session.scalars(select(ExcerptRow.id).filter_by(sha256=original)).all()
    return any(
        details.get("sha256") == sha256
        and details.get("what") in list(kinds)
        and (original is None or details.get("original") in parts)
        for details in filter(None, map(details_of, session.scalars(query).all()))
    )


def began_at_an_upgrade(session: Session) -> str | None:
    """The time at which the log began, if the workspace had rows before it had a log."""
    first = session.get(EntryRow, 1)
    return str(first.at) if first and "earlier" in (details_of(first) or {}) else None


def file_name(session: Session, sha256: str) -> str | None:
    """A name under which the evidence file was enrolled, searched or compared."""
    analyses = select(AnalysisRow.id).join(ExcerptRow).where(ExcerptRow.sha256 == sha256)
    for use in (ReferenceRow, SearchInputRow, ComparisonInputRow, PersonReferenceRow):
        query = select(use.file_name).where(use.analysis_id.in_(analyses)).order_by(use.id)
        if name := session.scalar(query.limit(1)):
            return name
    return None


def searched_files(session: Session, search_ids: Sequence[int]) -> list[str]:
    query = select(SearchInputRow.file_name).where(SearchInputRow.search_id.in_(search_ids))
    return list(dict.fromkeys(session.scalars(query.order_by(SearchInputRow.id))))


def compared_files(session: Session, comparison_id: int) -> Sequence[str]:
    query = select(ComparisonInputRow.file_name).filter_by(comparison_id=comparison_id)
    return session.scalars(query.order_by(ComparisonInputRow.id)).all()
