"""Reading all that bears on some findings, in a few queries."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np
from sqlalchemy import LargeBinary, func, select

from database.findings.speech import Speech, speech_of
from database.queries import findings, imports, people, rulings, templates
from database.queries.common import among
from database.ranking import RANKING
from database.session import Session
from database.tables.findings import FindingInputRow, FindingReviewRow, FindingRow, RecognitionRow
from database.tables.gallery import ReferenceRow
from database.tables.imports import ImportedSearchRow, ImportedSuspectRow, ImportRow
from database.tables.recordings import AnalysisRow, ExcerptRow
from database.tables.results import (
    HitRow,
    SearchedVoiceRow,
    SearchGroupRow,
    SearchInputRow,
    SearchRow,
)

AUTOMATIC_REVIEWER = "Trident"  # dismisses a hit that turns out to rest on shared audio

_RANKS = 20  # more leads than this aren't offered one by one
_CHANNEL = AnalysisRow.details["channel"].as_integer()
_TRIES = (
    findings.INPUTS.add_columns(
        FindingRow.case_id,
        SearchRow.id.label("search_id"),
        *(SearchRow.outcome, SearchRow.reason, SearchRow.closed_set, SearchRow.searched_at),
        *(SearchRow.gallery_revision, SearchRow.gallery_size, SearchRow.model_sha256),
        *(SearchRow.decision[key].label(key) for key in ("threshold", "leads", "ratios")),
        func.substr(SearchRow.ranking, 1, _RANKS * RANKING.itemsize, type_=LargeBinary).label(
            "top"
        ),
        *(SearchGroupRow.chosen, ExcerptRow.sha256, AnalysisRow.speech_ranges),
        _CHANNEL.label("channel"),
        AnalysisRow.voiceprint.is_not(None).label("heard"),
        ImportedSearchRow.search_id.is_not(None).label("imported"),
    )
    .join(SearchRow, SearchRow.id == SearchInputRow.search_id)
    .outerjoin(SearchedVoiceRow, SearchedVoiceRow.search_id == SearchRow.id)
    .outerjoin(SearchGroupRow, SearchGroupRow.id == SearchedVoiceRow.group_id)
    .outerjoin(ImportedSearchRow, ImportedSearchRow.search_id == SearchRow.id)
    .order_by(SearchInputRow.id)
)


@dataclass
class Try:
    """One search that held a finding's voice."""

    search_id: int
    searched_at: datetime
    outcome: str
    reason: str | None
    closed_set: bool
    revision: int
    gallery_size: int
    model_sha256: str
    threshold: dict[str, Any] | None
    leads: int
    ranks: list[tuple[int, float, dict[str, Any] | None]]  # (suspect's id, score, ratio)
    chosen: dict[str, Any]
    imported: bool
    sha256: str
    heard: bool  # the voice has a voiceprint, which hasn't been erased
    members: set[int]  # the ids of the findings in it: several for a pool
    speech: Speech = field(default_factory=list)

    @property
    def pooled(self) -> bool:
        return len(self.members) > 1

    @property
    def assessed(self) -> bool:
        """An empty gallery is no fault of the voice."""
        return self.outcome != "cannot_assess" or (self.heard and not self.gallery_size)


@dataclass
class Evidence:
    """What is stored about one finding's voice. Each list is oldest first."""

    tries: list[Try] = field(default_factory=list)
    hits: list[HitRow] = field(default_factory=list)
    reviews: list[FindingReviewRow] = field(default_factory=list)
    recognition: RecognitionRow | None = None
    # (suspect's id, speech) of the references in use that come from the voice's file
    references: list[tuple[int, Speech]] = field(default_factory=list)


def read_evidence(session: Session, ids: Collection[int]) -> dict[int, Evidence]:
    found = {id_: Evidence() for id_ in ids}
    rows = session.execute(_TRIES.where(among(FindingRow.id, ids))).all()
    members, owners = _members(session, {row.search_id for row in rows}), _owners(session, rows)
    for row in rows:
        tries = found[row.id].tries
        if not tries or tries[-1].search_id != row.search_id:
            tries.append(_to_try(row, members[row.search_id], owners))
        tries[-1].speech += speech_of(row.channel, row.speech_ranges)
    for id_, hit in findings.hits(session, ids):
        found[id_].hits.append(hit)
    for review in findings.reviews(session, ids):
        found[review.finding_id].reviews.append(review)
    for id_, recognition in people.recognitions(session, ids).items():
        found[id_].recognition = recognition
    references = _references(session, {row.sha256 for row in rows})
    for row in rows:
        found[row.id].references = [
            *references[row.sha256, None],
            *references[row.sha256, row.case_id],
        ]
    return found


def _top(row: Any) -> list[tuple[int, float]]:
    """(template's id, score) of the leads, or else of the first rank."""
    return list(np.frombuffer(row.top or b"", RANKING)[: row.leads or 1].tolist())


def _owners(session: Session, rows: Sequence[Any]) -> dict[int, int]:
    ids = list({template for row in rows for template, _ in _top(row)})
    owners = templates.owners(session, ids)
    return {id_: owner.suspect_id for id_, owner in zip(ids, owners, strict=True)}


def _to_try(row: Any, members: set[int], owners: dict[int, int]) -> Try:
    ratios = [ratio for count, ratio in (row.ratios or ())[:_RANKS] for _ in range(count)]
    return Try(
        search_id=row.search_id,
        searched_at=row.searched_at,
        outcome=row.outcome,
        reason=row.reason,
        closed_set=row.closed_set,
        revision=row.gallery_revision or 0,
        gallery_size=row.gallery_size,
        model_sha256=row.model_sha256,
        threshold=row.threshold,
        leads=row.leads or 0,
        ranks=[
            (owners[template], score, ratios[at] if at < len(ratios) else None)
            for at, (template, score) in enumerate(_top(row))
        ],
        chosen=row.chosen or {},
        imported=row.imported,
        sha256=row.sha256,
        heard=row.heard,
        members=members,
    )


def _members(session: Session, search_ids: set[int]) -> dict[int, set[int]]:
    query = select(SearchInputRow.search_id, FindingInputRow.finding_id).join(FindingInputRow)
    found = defaultdict(set)
    for search, finding in session.execute(
        query.where(among(SearchInputRow.search_id, search_ids))
    ):
        found[search].add(finding)
    return found


def _references(
    session: Session, hashes: set[str]
) -> dict[tuple[str, int | None], list[tuple[int, Speech]]]:
    """By file, and by the case of an imported suspect, who counts in no other."""
    query = select(
        ExcerptRow.sha256,
        ReferenceRow.suspect_id,
        _CHANNEL,
        AnalysisRow.speech_ranges,
        ImportRow.case_id,
    )
    query = query.join_from(ReferenceRow, AnalysisRow).join(ExcerptRow)
    query = query.outerjoin(
        ImportedSuspectRow, ImportedSuspectRow.suspect_id == ReferenceRow.suspect_id
    )
    query = query.outerjoin(ImportRow, ImportRow.id == ImportedSuspectRow.import_id)
    imported = ReferenceRow.removed_in.in_(imports.closing_revisions().correlate(None))
    in_use = (ReferenceRow.removed_in.is_(None) | imported) & ~rulings.set_aside(
        ReferenceRow.id.expression
    )
    found: dict[tuple[str, int | None], list[tuple[int, Speech]]] = defaultdict(list)
    for sha256, suspect_id, channel, ranges, case_id in session.execute(
        query.where(among(ExcerptRow.sha256, hashes), in_use)
    ):
        found[sha256, case_id].append((suspect_id, speech_of(channel, ranges)))
    return found
