"""For whom each recording is kept: a suspect, a case, or several of them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from database.queries import gallery
from database.queries.privacy import ERASED, ErasedCallRow
from database.ranking import RANKING
from database.tables import (
    AnalysisRow,
    ArchiveRow,
    ComparisonInputRow,
    ComparisonRow,
    ExcerptRow,
    ExhibitRow,
    HitRow,
    RecordingRow,
    ReferenceRow,
    SearchInputRow,
    SearchRow,
)

UsingRow: TypeAlias = ReferenceRow | SearchInputRow | ComparisonInputRow | ExhibitRow


@dataclass(frozen=True)
class Use:
    """A row that rests on a recording which hasn't been erased."""

    table: type[UsingRow]
    id: int
    sha256: str
    name: str
    analysis_id: int | None  # None for an entry in a case's list of exhibits
    suspect_id: int | None  # whose reference it is, or was in that comparison
    case_id: int | None


def all_uses(session: Session) -> Iterator[Use]:
    kept = ~ExcerptRow.sha256.startswith(ERASED)
    sha256, analysis = ExcerptRow.sha256, AnalysisRow.id

    clip = ReferenceRow
    clips = select(clip.id, sha256, clip.file_name, analysis, clip.suspect_id).select_from(clip)
    for a, b, c, d, owner in session.execute(clips.join(AnalysisRow).join(ExcerptRow).where(kept)):
        yield Use(clip, a, b, c, d, owner, None)

    call = SearchInputRow
    calls = select(call.id, sha256, call.file_name, analysis, SearchRow.case_id).select_from(call)
    calls = calls.join(SearchRow).join(AnalysisRow, call.analysis).join(AnalysisRow.excerpt)
    for a, b, c, d, case in session.execute(calls.where(kept)):
        yield Use(call, a, b, c, d, None, case)

    side = ComparisonInputRow
    questioned = set(session.scalars(select(func.min(side.id)).group_by(side.comparison_id)))
    owners = ComparisonRow.suspect_id, ComparisonRow.case_id
    sides = select(side.id, sha256, side.file_name, analysis, *owners).select_from(side)
    sides = sides.join(ComparisonRow).join(AnalysisRow, side.analysis).join(AnalysisRow.excerpt)
    for a, b, c, d, suspect, case in session.execute(sides.where(kept)):
        known = suspect is not None and a not in questioned
        yield Use(side, a, b, c, d, suspect if known else None, None if known else case)

    for exhibit in session.scalars(select(ExhibitRow).where(~ExhibitRow.sha256.startswith(ERASED))):
        assert exhibit.sha256
        yield Use(
            ExhibitRow, exhibit.id, exhibit.sha256, exhibit.label, None, None, exhibit.case_id
        )


def kept_recordings(session: Session) -> set[str]:
    query = select(RecordingRow.sha256).where(~RecordingRow.sha256.startswith(ERASED))
    return set(session.scalars(query))


def analyses_of(session: Session, sha256: str) -> list[AnalysisRow]:
    """Of every part, model and edition."""
    return list(session.scalars(select(AnalysisRow).join(ExcerptRow).filter_by(sha256=sha256)))


def needs_voiceprint(session: Session, excerpt_id: int) -> bool:
    """Whether it is in the gallery or the archive."""
    clips = select(ReferenceRow.id).filter_by(removed_in=None).join(AnalysisRow)
    calls = select(ArchiveRow.id).where(ArchiveRow.id.not_in(select(ErasedCallRow.archive_id)))
    queries = clips.filter_by(excerpt_id=excerpt_id), calls.filter_by(excerpt_id=excerpt_id)
    return any(session.scalar(query.limit(1)) for query in queries)


def pointed_to(session: Session, case_ids: Collection[int]) -> set[tuple[int, int]]:
    """(case, suspect) for each lead, first rank of a closed set, hit and comparison."""
    hits = select(ArchiveRow.case_id, HitRow.suspect_id).select_from(HitRow).join(ArchiveRow)
    compared = select(ComparisonRow.case_id, ComparisonRow.suspect_id)
    found = {
        (case, suspect)
        for query in (
            hits.where(ArchiveRow.case_id.in_(case_ids)),
            compared.where(ComparisonRow.case_id.in_(case_ids)),
        )
        for case, suspect in session.execute(query)
        if suspect
    }
    searches = select(SearchRow.case_id, SearchRow.ranking, SearchRow.grounds["leads"].as_integer())
    searches = searches.where(
        SearchRow.case_id.in_(case_ids), SearchRow.outcome.in_(("lead", "ranked"))
    )
    for case, ranking, leads in session.execute(searches).all():
        first = np.frombuffer(ranking, RANKING)["template"][: leads or 1].tolist()
        found |= {(case, owner) for owner, _, _ in gallery.template_owners(session, first)}
    return found
