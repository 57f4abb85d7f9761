"""Queries on the log, and on what its entries refer to."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, case, func, select
from sqlalchemy.orm import Session

from database.audit.actions import Action
from database.audit.chain import timestamp
from database.tables import (
    AnalysisRow,
    CaseRow,
    ComparisonInputRow,
    ExcerptRow,
    ReferenceRow,
    SearchInputRow,
    SuspectRow,
)
from database.tables.audit import EntryRow

# A log that was tampered with must still be listed.
_DETAILS = case((func.json_valid(EntryRow.details), EntryRow.details), else_="{}")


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
    """Newest first. `suspect` is a part of a folded name."""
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
    if suspect:
        named = select(SuspectRow.id).where(func.instr(SuspectRow.folded_name, suspect) > 0)
        conditions.append(_detail("suspect").in_(named) | _detail("into").in_(named))
    if search is not None:
        listed = func.json_each(_DETAILS, "$.searches").table_valued("value")
        among = select(listed.c.value).where(listed.c.value == search).exists()
        conditions.append((_detail("search") == search) | among)
    query = select(EntryRow).where(*conditions).order_by(EntryRow.id.desc()).limit(limit)
    return session.scalars(query).all()


def entry_with_hash(session: Session, start: str) -> EntryRow | None:
    return session.scalar(select(EntryRow).where(EntryRow.sha256.startswith(start)).limit(1))


def was_exported(
    session: Session,
    sha256: str,
    kinds: Collection[str],
    case_name: str | None,
    original: str | None = None,
) -> bool:
    """Whether a file with this hash left as one of `kinds`, for this case and from `original`."""
    query = select(EntryRow.id).filter_by(action=Action.EXPORT)
    query = query.where(_detail("sha256") == sha256, _detail("what").in_(kinds))
    if case_name is not None:
        query = query.where(EntryRow.case_id.in_(select(CaseRow.id).filter_by(name=case_name)))
    if original is not None:
        parts = select(ExcerptRow.id).filter_by(sha256=original)
        query = query.where(_detail("original").in_(parts))
    return session.scalar(query.limit(1)) is not None


def began_at_an_upgrade(session: Session) -> str | None:
    """When, if the workspace had rows before it had a log."""
    query = select(EntryRow.at).where(EntryRow.id == 1, _detail("earlier").is_not(None))
    at = session.scalar(query)
    return None if at is None else str(at)


def file_name(session: Session, sha256: str) -> str | None:
    """One under which the evidence file was enrolled, searched or compared."""
    analyses = select(AnalysisRow.id).join(ExcerptRow).where(ExcerptRow.sha256 == sha256)
    for use in (ReferenceRow, SearchInputRow, ComparisonInputRow):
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


def _detail(key: str) -> ColumnElement[int]:
    return func.json_extract(_DETAILS, f"$.{key}")
