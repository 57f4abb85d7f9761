"""Queries on the files that have been searched, whatever the outcome was."""

from collections.abc import Iterable, Iterator, Sequence

from sqlalchemy import func, select

from database.queries.common import among
from database.session import Session
from database.tables.recordings import AnalysisRow, ExcerptRow
from database.tables.results import SearchInputRow, SharedAudioRow, SharedCallRow

_HEARD = AnalysisRow.voiceprint.is_not(None)  # an erased voice has none
_SEARCHED = select(SearchInputRow).join(AnalysisRow).join(ExcerptRow).where(_HEARD)


def voices(session: Session, model_sha256: str) -> dict[int, str]:
    """The ids of this model's analyses of any voice in those files, each with its file's hash."""
    files = _SEARCHED.with_only_columns(ExcerptRow.sha256).correlate(None)
    query = select(AnalysisRow.id, ExcerptRow.sha256).join(ExcerptRow)
    query = query.where(_HEARD, AnalysisRow.model_sha256 == model_sha256)
    return {
        row.id: row.sha256 for row in session.execute(query.where(ExcerptRow.sha256.in_(files)))
    }


def voiceprints(session: Session, analysis_ids: Iterable[int]) -> Iterator[tuple[int, bytes]]:
    query = select(AnalysisRow.id, AnalysisRow.voiceprint).where(
        among(AnalysisRow.id, analysis_ids)
    )
    return ((id_, voiceprint) for id_, voiceprint in session.execute(query) if voiceprint)


def shared_since(session: Session, after: int = 0) -> dict[str, list[tuple[float, float]]]:
    """For each file's hash, the times of the audio that other calls were found to hold too.

    With `after`, only what was found by the searches after the one with that id.
    """
    query = select(ExcerptRow.sha256, SharedAudioRow.other_ranges).select_from(SharedCallRow)
    query = query.join(SharedAudioRow).join(SharedCallRow.input).join(AnalysisRow).join(ExcerptRow)
    if after:
        query = query.where(SharedAudioRow.search_id > after)
    found: dict[str, list[tuple[float, float]]] = {}
    for sha256, ranges in session.execute(query.where(_HEARD)):
        found.setdefault(sha256, []).extend((start, end) for start, end in ranges)
    return found


def first_inputs(session: Session, hashes: Sequence[str]) -> list[SearchInputRow]:
    """For each of these files, which `voices` lists, its earliest input to a search."""
    if not hashes:
        return []
    first = _SEARCHED.with_only_columns(func.min(SearchInputRow.id)).correlate(None)
    first = first.where(ExcerptRow.sha256.in_(hashes)).group_by(ExcerptRow.sha256)
    rows = session.scalars(select(SearchInputRow).where(SearchInputRow.id.in_(first)))
    return sorted(rows, key=lambda row: hashes.index(row.analysis.excerpt.sha256))
