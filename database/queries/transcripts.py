"""Queries on transcripts."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from sqlalchemy import ColumnElement, select

from database.erased import ERASED
from database.queries.common import among
from database.session import Session
from database.tables.calls import CallRow
from database.tables.recordings import AnalysisRow, ExcerptRow
from database.tables.transcripts import TranscriptLineRow, TranscriptRow

Versions: TypeAlias = list[TranscriptLineRow]  # of one line, oldest first


def of_call(call_id: int) -> ColumnElement[bool]:
    return TranscriptRow.call_id == call_id


def of_excerpts(ids: Iterable[int]) -> ColumnElement[bool]:
    return among(TranscriptRow.excerpt_id, ids)


def current(session: Session, which: ColumnElement[bool]) -> Sequence[TranscriptRow]:
    return session.scalars(select(TranscriptRow).where(which, ~TranscriptRow.replaced)).all()


def lines(session: Session, which: ColumnElement[bool]) -> list[tuple[TranscriptRow, Versions]]:
    """The lines that hold, in the order in which they were said."""
    found: dict[int, tuple[TranscriptRow, Versions]] = {}
    query = select(TranscriptRow, TranscriptLineRow).join(TranscriptLineRow).where(which)
    for transcript, row in session.execute(query.order_by(TranscriptLineRow.id)):
        found.setdefault(row.first_id or row.id, (transcript, []))[1].append(row)
    holding = (each for each in found.values() if len(each[1]) > 1 or not each[0].replaced)
    return sorted(holding, key=lambda each: each[1][0].times[0][0])


def transcribed_calls(session: Session, case_id: int) -> Sequence[CallRow]:
    has_one = CallRow.id.in_(select(TranscriptRow.call_id))
    query = select(CallRow).filter_by(case_id=case_id).where(has_one)
    return session.scalars(query.order_by(CallRow.number)).all()


def any_lines(session: Session) -> bool:
    return session.scalar(select(TranscriptLineRow.id).limit(1)) is not None


def kept_excerpt(session: Session, sha256: str, selection: str) -> int | None:
    """The excerpt's id, unless its voice has been erased."""
    query = select(AnalysisRow).join(ExcerptRow).filter_by(sha256=sha256, selection=selection)
    return next(
        (row.excerpt_id for row in session.scalars(query) if ERASED not in row.details), None
    )
