"""Queries on archived callers and the hits on them."""

from collections.abc import Collection, Sequence

from sqlalchemy import select
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.orm import Session

from database.queries import rulings
from database.queries.imports import closing_revisions
from database.queries.privacy import ErasedCallRow, merged_with
from database.tables import (
    AnalysisRow,
    ArchiveRow,
    ExcerptRow,
    HitRow,
    ReferenceRow,
    SearchRow,
    SuspectRow,
)

_KEPT = ArchiveRow.id.not_in(select(ErasedCallRow.archive_id))


def add(session: Session, search: SearchRow) -> None:
    """Once for each case, however often the recording is searched."""
    for searched in search.inputs:
        entry = insert(ArchiveRow).values(
            case_id=search.case_id, excerpt_id=searched.analysis.excerpt_id, search_id=search.id
        )
        session.execute(entry.on_conflict_do_nothing())


def entries(session: Session) -> Sequence[ArchiveRow]:
    return session.scalars(select(ArchiveRow).where(_KEPT).order_by(ArchiveRow.id.desc())).all()


def voiceprints(session: Session, model_sha256: str) -> list[tuple[int, int, bytes | None]]:
    """(entry id, excerpt id, this model's voiceprint if it has made one), oldest first."""
    by_model = (AnalysisRow.excerpt_id == ArchiveRow.excerpt_id) & (
        AnalysisRow.model_sha256 == model_sha256
    )
    query = select(ArchiveRow.id, ArchiveRow.excerpt_id, AnalysisRow.voiceprint).where(_KEPT)
    made_here = AnalysisRow.voiceprint.is_not(None) & (AnalysisRow.edition > 0)
    query = query.outerjoin(AnalysisRow, by_model & made_here)
    rows = session.execute(query.order_by(ArchiveRow.id, AnalysisRow.id))  # the newest edition last
    return list({entry: (entry, excerpt, found) for entry, excerpt, found in rows}.values())


def entries_from(session: Session, hashes: Collection[str]) -> Sequence[ArchiveRow]:
    """Those that are parts of these files."""
    query = select(ArchiveRow).join(ExcerptRow).where(ExcerptRow.sha256.in_(hashes))
    return session.scalars(query).all()


def enrolled_as(session: Session) -> dict[int, str]:
    """For each archived excerpt that is now a reference, whose it is."""
    query = (
        select(AnalysisRow.excerpt_id, SuspectRow.name)
        .select_from(ReferenceRow)
        .join(AnalysisRow)
        .join(SuspectRow)
        .where(ReferenceRow.removed_in.is_(None))
        .where(AnalysisRow.excerpt_id.in_(select(ArchiveRow.excerpt_id)))
    )
    return {row.excerpt_id: row.name for row in session.execute(query)}


def hits(session: Session) -> Sequence[HitRow]:
    return session.scalars(select(HitRow).order_by(HitRow.id.desc())).all()


def hits_on_removed_references(session: Session) -> set[int]:
    """Those that were found with a reference that has since left the gallery."""
    query = (
        select(HitRow.id)
        .join(ReferenceRow, ReferenceRow.suspect_id == HitRow.suspect_id)
        .where(ReferenceRow.added_in <= HitRow.gallery_revision)
        .where(ReferenceRow.removed_in > HitRow.gallery_revision)
        .where(~rulings.set_aside(ReferenceRow.id.expression))
        .where(ReferenceRow.removed_in.not_in(closing_revisions()))
    )
    return set(session.scalars(query))


def entries_hit_by(session: Session, suspect_id: int) -> set[int]:
    person = HitRow.suspect_id.in_(merged_with(session, suspect_id))
    return set(session.scalars(select(HitRow.archive_id).where(person)))
