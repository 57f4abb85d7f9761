"""What an erasure takes from transcripts. No result rests on them, so their rows are deleted."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import delete, select

from database.erasure import casework
from database.erasure.scope import Scope
from database.findings import speech
from database.queries import findings, transcripts
from database.queries.common import among
from database.session import Session
from database.tables.findings import FindingRow
from database.tables.recordings import AnalysisRow
from database.tables.transcripts import TranscriptLineRow, TranscriptRow

_TOUCH_S = 0.05  # two voices' turns may share this much where they meet


@dataclass(frozen=True)
class ErasedRows:
    transcripts: list[int]
    lines: list[int]  # every version


def in_scope(session: Session, scope: Scope) -> ErasedRows:
    """Call it before the scope's recordings are blanked."""
    used = among(AnalysisRow.id, (use.analysis_id for use in scope.uses if use.analysis_id))
    excerpts = {row.excerpt_id for row in scope.analyses}
    excerpts.update(session.scalars(select(AnalysisRow.excerpt_id).where(used)))
    whole = transcripts.of_excerpts(excerpts) | TranscriptRow.call_id.in_(
        casework.erased_calls(scope)
    )
    ids = list(session.scalars(select(TranscriptRow.id).where(whole)))
    theirs = select(TranscriptLineRow.id).where(among(TranscriptLineRow.transcript_id, ids))
    return ErasedRows(ids, sorted({*session.scalars(theirs), *_of_voices(session, scope)}))


def erase(session: Session, rows: ErasedRows) -> None:
    session.execute(delete(TranscriptLineRow).where(among(TranscriptLineRow.id, rows.lines)))
    session.execute(delete(TranscriptRow).where(among(TranscriptRow.id, rows.transcripts)))


def _of_voices(session: Session, scope: Scope) -> Iterator[int]:
    """In a call that loses a voice, only the lines that are clearly someone else's stay."""
    erased = set(session.scalars(casework.erased_voices(scope)))
    calls = select(FindingRow.call_id).where(among(FindingRow.id, erased))
    transcribed = select(TranscriptRow.call_id).where(TranscriptRow.call_id.in_(calls))
    for call_id in filter(None, set(session.scalars(transcribed))):
        voices = [row for row in findings.of_calls(session, [call_id]) if not row.retired]
        gone = [turn for row in voices if row.id in erased for turn in row.speech]
        kept = [turn for row in voices if row.id not in erased for turn in row.speech]
        lines = select(TranscriptLineRow).join(TranscriptRow).where(transcripts.of_call(call_id))
        for line in session.scalars(lines):
            if speech.shared(line.speech, gone) > _TOUCH_S or not speech.within(line.speech, kept):
                yield line.id
