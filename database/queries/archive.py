"""Queries on archived callers and the hits on them."""

from collections.abc import Iterable, Sequence

from sqlalchemy import select

from database.queries import findings, imports, privacy, rulings
from database.queries.common import among
from database.session import Session
from database.tables.findings import FindingRow
from database.tables.gallery import ReferenceRow, SuspectRow
from database.tables.privacy import ErasedCallRow
from database.tables.recordings import AnalysisRow, ExcerptRow
from database.tables.results import ArchiveRow, HitRow, ReviewRow, SearchInputRow, SearchRow

NOT_ERASED = ArchiveRow.id.not_in(select(ErasedCallRow.archive_id))
# A victim, witness or officer is out of the archive for as long as their voice is known. So are the
# voices that a correction of their call replaced, which may hold their speech.
_THEIR_CALLS = select(FindingRow.call_id).where(findings.KNOWN).correlate(None)
_OF_KNOWN_PEOPLE = findings.ARCHIVED.with_only_columns(ArchiveRow.id).where(
    findings.KNOWN | (FindingRow.retired & FindingRow.call_id.in_(_THEIR_CALLS))
)
_LISTED = NOT_ERASED & ArchiveRow.id.not_in(_OF_KNOWN_PEOPLE)


def add(session: Session, search: SearchRow) -> None:
    """Archive the search's recordings, unless its case has archived them already."""
    for searched in search.inputs:
        key = {"case_id": search.case_id, "excerpt_id": searched.analysis.excerpt_id}
        if session.scalar(select(ArchiveRow.id).filter_by(**key)) is None:
            session.insert(ArchiveRow(**key, search_id=search.id))


def entries(session: Session) -> Sequence[ArchiveRow]:
    """The calls that are neither erased nor a known person's, newest first."""
    return session.scalars(select(ArchiveRow).where(_LISTED).order_by(ArchiveRow.id.desc())).all()


def erased_entries(session: Session) -> set[int]:
    return set(session.scalars(select(ErasedCallRow.archive_id)))


def of_known_people(session: Session) -> set[int]:
    return set(session.scalars(_OF_KNOWN_PEOPLE))


def entries_of_files(session: Session, hashes: Iterable[str]) -> Sequence[ArchiveRow]:
    query = select(ArchiveRow).join(ExcerptRow).where(NOT_ERASED)
    return session.scalars(query.where(among(ExcerptRow.sha256, hashes))).all()


def voiceprints(session: Session, model_sha256: str) -> list[tuple[int, int, bytes | None]]:
    """(entry id, excerpt id, this model's voiceprint if it has made one), oldest first."""
    by_model = (AnalysisRow.excerpt_id == ArchiveRow.excerpt_id) & (
        AnalysisRow.model_sha256 == model_sha256
    )
    query = select(ArchiveRow.id, ArchiveRow.excerpt_id, AnalysisRow.voiceprint).where(_LISTED)
    made_here = AnalysisRow.voiceprint.is_not(None) & (AnalysisRow.edition > 0)
    query = query.outerjoin(AnalysisRow, by_model & made_here)
    rows = session.execute(query.order_by(ArchiveRow.id, AnalysisRow.id))  # the newest edition last
    return list({entry: (entry, excerpt, found) for entry, excerpt, found in rows}.values())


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


def hits(session: Session, case_id: int | None = None) -> list[HitRow]:
    """The hits of every case, or those on one case's remaining calls, newest first.

    A removed suspect's hits are left out, unless they were reviewed or came with a bundle.
    """
    query = select(HitRow).order_by(HitRow.id.desc())
    if case_id is not None:
        query = query.join(ArchiveRow).where(ArchiveRow.case_id == case_id, NOT_ERASED)
    listed = imports.imported_people(session) | privacy.merged_into_enrolled(session)
    return [
        hit
        for hit in session.scalars(query).all()
        if hit.reviews or hit.suspect.removed_in is None or hit.suspect_id in listed
    ]


def hits_on_files(session: Session, hashes: Iterable[str]) -> Sequence[HitRow]:
    query = select(HitRow).join(ArchiveRow).join(ExcerptRow).where(NOT_ERASED)
    return session.scalars(query.where(among(ExcerptRow.sha256, hashes)).order_by(HitRow.id)).all()


def any_hit(session: Session) -> bool:
    return session.scalar(select(HitRow.id).order_by(HitRow.id.desc()).limit(1)) is not None


def files_with_hits(session: Session, hashes: Iterable[str]) -> set[str]:
    """Those of these hashes whose call has a hit that isn't dismissed."""
    last = select(ReviewRow.verdict).filter_by(hit_id=HitRow.id).order_by(ReviewRow.id.desc())
    standing = last.limit(1).scalar_subquery().is_distinct_from("dismissed")
    query = select(ExcerptRow.sha256).select_from(HitRow).join(ArchiveRow).join(ExcerptRow)
    return set(session.scalars(query.where(NOT_ERASED, standing, among(ExcerptRow.sha256, hashes))))


def hits_on_removed_references(session: Session) -> set[int]:
    """The ids of the hits that rest on a reference which has since been removed."""
    query = (
        select(HitRow.id)
        .join(ReferenceRow, ReferenceRow.suspect_id == HitRow.suspect_id)
        .where(ReferenceRow.added_in <= HitRow.gallery_revision)
        .where(ReferenceRow.removed_in > HitRow.gallery_revision)
        .where(~rulings.set_aside(ReferenceRow.id.expression))
        .where(ReferenceRow.removed_in.not_in(imports.closing_revisions()))
    )
    return set(session.scalars(query))


def entries_hit_by(session: Session, suspect_id: int) -> set[int]:
    person = HitRow.suspect_id.in_(privacy.merged_with(session, suspect_id))
    return set(session.scalars(select(HitRow.archive_id).where(person)))


def sources(session: Session) -> Sequence[tuple[int, int, int]]:
    """(entry id, excerpt id, id of the search's input) for each entry that isn't erased."""
    query = (
        select(ArchiveRow.id, ArchiveRow.excerpt_id, SearchInputRow.id)
        .join(SearchInputRow, SearchInputRow.search_id == ArchiveRow.search_id)
        .join(SearchInputRow.analysis)
        .where(AnalysisRow.excerpt_id == ArchiveRow.excerpt_id, NOT_ERASED)
    )
    return session.execute(query).all()
