"""Queries on recordings and their analyses."""

from collections.abc import Iterable, Sequence

from sqlalchemy import bindparam, select

from database.erased import ERASED
from database.files.evidence import Staged
from database.queries import archive, findings
from database.queries.common import among
from database.session import Session
from database.tables.findings import FindingRow
from database.tables.gallery import ReferenceRow
from database.tables.people import PersonReferenceRow
from database.tables.recordings import (
    EDITION,
    SCREENED_EDITION,
    SCREENED_OFFSET,
    AnalysisRow,
    ExcerptRow,
    FoundVoiceRow,
    RecordingRow,
)
from database.tables.results import ArchiveRow

WHOLE = ""  # the selection that takes all of a recording

# What every search asks is built once, since building a query takes longer than running it.
_EXCERPT = select(ExcerptRow).filter_by(sha256=bindparam("file"), selection=bindparam("part"))
_CURRENT = select(AnalysisRow).where(
    AnalysisRow.model_sha256 == bindparam("model"),
    AnalysisRow.edition.in_((EDITION, SCREENED_EDITION)),
)
_ANALYSIS = _CURRENT.filter_by(excerpt_id=bindparam("excerpt")).order_by(AnalysisRow.edition)
_VOICES = (
    _CURRENT.join(FoundVoiceRow)
    .where(FoundVoiceRow.excerpt_id == bindparam("excerpt"))
    .order_by(FoundVoiceRow.id)
)


def find_excerpt(session: Session, sha256: str, selection: str = WHOLE) -> ExcerptRow | None:
    return session.scalar(_EXCERPT, {"file": sha256, "part": selection})


def add_excerpt(session: Session, staged: Staged, selection: str = WHOLE) -> ExcerptRow:
    """The file's excerpt, added with its recording if they are new."""
    if excerpt := find_excerpt(session, staged.sha256, selection):
        return excerpt
    recording = session.get(RecordingRow, staged.sha256) or RecordingRow(
        sha256=staged.sha256, size_bytes=staged.size_bytes
    )
    return session.insert(ExcerptRow(recording=recording, selection=selection))


def find_analysis(session: Session, excerpt_id: int, model_sha256: str) -> AnalysisRow | None:
    """This model's newest full analysis that has a voiceprint, or else its newest. No import."""
    query = select(AnalysisRow).filter_by(excerpt_id=excerpt_id, model_sha256=model_sha256)
    query = query.where(AnalysisRow.edition.between(1, EDITION))
    return session.scalar(query.order_by(AnalysisRow.voiceprint.is_(None), AnalysisRow.id.desc()))


def current_analysis(
    session: Session, excerpt_id: int, model_sha256: str, or_screened: bool = False
) -> AnalysisRow | None:
    """The full analysis of today's edition. With `or_screened`, failing that, the screened one."""
    row = session.scalar(_ANALYSIS, {"excerpt": excerpt_id, "model": model_sha256})
    return row if row and (or_screened or row.edition == EDITION) else None


def screened_ids(session: Session, excerpt_id: int, model_sha256: str) -> Sequence[int]:
    """The ids of this model's screened analyses of the excerpt, in every edition."""
    query = select(AnalysisRow.id).filter_by(excerpt_id=excerpt_id, model_sha256=model_sha256)
    return session.scalars(query.where(AnalysisRow.edition > SCREENED_OFFSET)).all()


def found_voices(session: Session, excerpt_id: int, model_sha256: str) -> Sequence[AnalysisRow]:
    """The voices that this model found in an excerpt. Empty if it has not looked yet."""
    return session.scalars(_VOICES, {"excerpt": excerpt_id, "model": model_sha256}).all()


def add_found_voices(session: Session, excerpt: ExcerptRow, voices: Sequence[AnalysisRow]) -> None:
    session.add_all(FoundVoiceRow(excerpt_id=excerpt.id, analysis_id=each.id) for each in voices)
    session.flush()


def analyses_by_id(session: Session, ids: Iterable[int]) -> dict[int, AnalysisRow]:
    rows = session.scalars(select(AnalysisRow).where(among(AnalysisRow.id, ids)))
    return {row.id: row for row in rows}


def analyses_of(session: Session, sha256: str) -> list[AnalysisRow]:
    """The analyses of every part of a file, by every model and edition."""
    return list(session.scalars(select(AnalysisRow).join(ExcerptRow).filter_by(sha256=sha256)))


def needs_voiceprint(session: Session, excerpt_id: int) -> bool:
    """Whether the excerpt is someone's reference, a call in the archive or a finding's voice."""
    clips = select(ReferenceRow.id).filter_by(removed_in=None).join(AnalysisRow)
    calls = select(ArchiveRow.id).where(archive.NOT_ERASED)
    heard = (AnalysisRow.excerpt_id == excerpt_id) & AnalysisRow.voiceprint.is_not(None)
    queries = (
        clips.filter_by(excerpt_id=excerpt_id),
        calls.filter_by(excerpt_id=excerpt_id),
        select(PersonReferenceRow.id).filter_by(removed_at=None).join(AnalysisRow).where(heard),
        findings.INPUTS.where(heard, FindingRow.usable),
    )
    return any(session.scalar(query.limit(1)) for query in queries)


def kept_hashes(session: Session) -> list[str]:
    """The hashes of the evidence files that haven't been erased."""
    query = select(RecordingRow.sha256).where(~RecordingRow.sha256.startswith(ERASED))
    return list(session.scalars(query.order_by(RecordingRow.sha256)))
