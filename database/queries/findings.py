"""Queries on findings, and on the searches, hits, reviews and links behind them."""

from collections.abc import Collection, Iterable, Sequence
from itertools import product
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, case, delete, func, select
from sqlalchemy.orm import aliased

from database.queries import follow_ups
from database.queries.common import among
from database.session import Session
from database.tables.calls import CallRow
from database.tables.findings import (
    Basis,
    FindingInputRow,
    FindingReviewRow,
    FindingRow,
    LinkKind,
    LinkRow,
    Status,
)
from database.tables.recordings import AnalysisRow, ExcerptRow
from database.tables.results import (
    ArchiveRow,
    HitRow,
    SearchedVoiceRow,
    SearchGroupRow,
    SearchInputRow,
    SearchRow,
)

CURRENT = ~FindingRow.retired
KNOWN = FindingRow.person_id.is_not(None) & (FindingRow.status != Status.REJECTED)
UNNAMED = (Status.UNATTRIBUTED, Status.WORTH_LISTENING, Status.REJECTED, Status.LINKED)
_UNSETTLED = (FindingRow.status == Status.LEAD) | FindingRow.waits.is_not(None)
# A second suspect who passed the threshold, until a review settles the voice.
SECOND_LEAD = case((FindingRow.suspect_id.is_not(None) & _UNSETTLED, FindingRow.other_id))

# Each finding with its searches' inputs, to take any of those tables' columns from.
INPUTS = (
    select(FindingRow.id)
    .join_from(FindingRow, FindingInputRow)
    .join(SearchInputRow, SearchInputRow.id == FindingInputRow.input_id)
    .join(AnalysisRow, AnalysisRow.id == SearchInputRow.analysis_id)
    .join(ExcerptRow, ExcerptRow.id == AnalysisRow.excerpt_id)
    .correlate(None)
)
# The same, for the inputs that an entry of the archive was made from.
ARCHIVED = INPUTS.join(
    ArchiveRow,
    (ArchiveRow.search_id == SearchInputRow.search_id) & (ArchiveRow.excerpt_id == ExcerptRow.id),
)
_HIT_IDS = ARCHIVED.join(HitRow, HitRow.archive_id == ArchiveRow.id).with_only_columns(HitRow.id)
OWN_SPEECH = SearchInputRow.search_id == FindingRow.voice_search_id


def numbered(session: Session, case_id: int, number: int) -> FindingRow | None:
    query = select(FindingRow).filter_by(case_id=case_id, number=number)
    return session.scalar(query) if 0 < number < 2**63 else None


def by_ids(session: Session, ids: Iterable[int]) -> Sequence[FindingRow]:
    query = select(FindingRow).where(among(FindingRow.id, ids))
    return session.scalars(query.order_by(FindingRow.id)).all()


def of_calls(session: Session, call_ids: Iterable[int]) -> Sequence[FindingRow]:
    """Retired ones too."""
    query = select(FindingRow).where(among(FindingRow.call_id, call_ids))
    return session.scalars(query.order_by(FindingRow.number)).all()


def ids_of_calls(session: Session, call_ids: Iterable[int]) -> Sequence[int]:
    query = select(FindingRow.id).where(among(FindingRow.call_id, call_ids), CURRENT)
    return session.scalars(query.order_by(FindingRow.number)).all()


def of_callers(session: Session, caller_ids: Iterable[int]) -> Sequence[FindingRow]:
    query = select(FindingRow).where(among(FindingRow.caller_id, caller_ids), FindingRow.linked)
    return session.scalars(query.order_by(FindingRow.id)).all()


def ids_of_case(session: Session, case_id: int) -> Sequence[int]:
    """By call, and then by number."""
    query = select(FindingRow.id).join(CallRow).where(FindingRow.case_id == case_id)
    query = query.order_by(CallRow.number, FindingRow.number)
    return session.scalars(query.where(CURRENT)).all()


def ids_waiting(session: Session, case_id: int) -> Sequence[int]:
    """The most pressing first."""
    query = select(FindingRow.id).filter_by(case_id=case_id).where(FindingRow.waits.is_not(None))
    return session.scalars(query.order_by(FindingRow.waits, FindingRow.number)).all()


def _unlinked(model_sha256: str) -> ColumnElement[bool]:
    new = FindingRow.compared_sha256.is_distinct_from(model_sha256)
    return FindingRow.usable & FindingRow.status.in_(UNNAMED) & new


def ids_to_link(
    session: Session, case_id: int, model_sha256: str, ids: Iterable[int] | None = None
) -> Sequence[int]:
    """The unnamed voices whose links this model has yet to look for."""
    scope = FindingRow.case_id == case_id if ids is None else among(FindingRow.id, ids)
    query = select(FindingRow.id).where(scope, CURRENT, _unlinked(model_sha256))
    return session.scalars(query.order_by(FindingRow.id)).all()


def count_pending(session: Session, case_id: int, model_sha256: str) -> int:
    """How many voices wait to be searched again, or for their links to be looked for."""
    stale = FindingRow.outdated | (FindingRow.model_sha256 != model_sha256)
    stale |= bool(follow_ups.of_case(session, case_id))
    due = (FindingRow.asked_rate.is_not(None) & stale) | _unlinked(model_sha256)
    query = select(func.count()).where(FindingRow.case_id == case_id, CURRENT, due)
    return session.execute(query).scalar_one()


def leads_in_files(session: Session, hashes: Iterable[str]) -> Sequence[FindingRow]:
    """The undecided leads that a search of this workspace gave to a voice of these files."""
    ids = INPUTS.where(among(ExcerptRow.sha256, hashes), OWN_SPEECH, CURRENT)
    ids = ids.where(FindingRow.status == Status.LEAD, FindingRow.basis == Basis.SEARCH)
    return by_ids(session, session.scalars(ids.where(FindingRow.asked_rate.is_not(None))).all())


def cases_with_voices(session: Session) -> Sequence[int]:
    query = select(FindingRow.case_id).where(CURRENT, FindingRow.usable).distinct()
    return session.scalars(query.order_by(FindingRow.case_id)).all()


def tallies(session: Session, case_id: int) -> Sequence[Any]:
    """(status, suspect, second lead, person, caller if linked, findings, waiting, calls' numbers).

    There is a row for each kind of finding, and its calls' numbers are joined by commas.
    """
    kind = (
        FindingRow.status,
        FindingRow.suspect_id,
        SECOND_LEAD,
        FindingRow.person_id,
        func.nullif(FindingRow.caller_id * FindingRow.linked, 0),
    )
    numbers = func.aggregate_strings(CallRow.number, ",")
    query = select(*kind, func.count(), func.count(FindingRow.waits), numbers)
    query = query.join_from(FindingRow, CallRow).where(FindingRow.case_id == case_id, CURRENT)
    return session.connection().execute(query.group_by(*kind)).all()


def with_context(session: Session, ids: Iterable[int]) -> Sequence[Any]:
    """(finding, call's number, call's time, file's name, voice's label, search's reason)."""
    query = (
        select(FindingRow, CallRow.number, CallRow.time, SearchInputRow.file_name)
        .add_columns(SearchedVoiceRow.label, SearchRow.reason)
        .join_from(FindingRow, CallRow)
        .join(SearchInputRow, SearchInputRow.id == CallRow.input_id)
        .outerjoin(SearchedVoiceRow, SearchedVoiceRow.search_id == FindingRow.voice_search_id)
        .outerjoin(SearchRow, SearchRow.id == FindingRow.search_id)
    )
    return session.execute(query.where(among(FindingRow.id, ids))).all()


def speech_inputs(session: Session, finding_id: int) -> Sequence[SearchInputRow]:
    """The recordings that the voice consists of: one, unless it is on several channels."""
    ids = INPUTS.with_only_columns(SearchInputRow.id).where(FindingRow.id == finding_id)
    query = select(SearchInputRow).where(SearchInputRow.id.in_(ids.where(OWN_SPEECH)))
    return session.scalars(query.order_by(SearchInputRow.id)).all()


class VoicePart(NamedTuple):
    finding_id: int
    excerpt_id: int
    file_name: str
    analysis_id: int | None  # None if the model hasn't embedded it here


def voice_parts(
    session: Session, model_sha256: str, case_id: int, ids: Iterable[int] | None = None
) -> list[VoicePart]:
    """The recordings of the case's usable voices, or of some of them."""
    scope = FindingRow.case_id == case_id if ids is None else among(FindingRow.id, ids)
    return _parts(session, model_sha256, scope)


def compared_parts(
    session: Session, model_sha256: str, case_id: int, call_id: int | None = None
) -> list[VoicePart]:
    """The recordings of the voices that one of this call could be linked with."""
    others = (FindingRow.case_id == case_id) & FindingRow.call_id.is_distinct_from(call_id)
    return _parts(
        session, model_sha256, others & ~KNOWN & (FindingRow.compared_sha256 == model_sha256)
    )


def _parts(session: Session, model_sha256: str, scope: ColumnElement[bool]) -> list[VoicePart]:
    own = aliased(AnalysisRow)
    embedded = select(func.max(own.id)).where(
        own.excerpt_id == ExcerptRow.id,
        own.model_sha256 == model_sha256,
        own.edition > 0,
        own.voiceprint.is_not(None),
    )
    query = INPUTS.add_columns(ExcerptRow.id, SearchInputRow.file_name, embedded.scalar_subquery())
    query = query.where(scope, CURRENT, FindingRow.usable, OWN_SPEECH)
    return [VoicePart(*row) for row in session.execute(query.order_by(SearchInputRow.id))]


def reviews(session: Session, finding_ids: Iterable[int]) -> Sequence[FindingReviewRow]:
    """Oldest first."""
    query = select(FindingReviewRow).where(among(FindingReviewRow.finding_id, finding_ids))
    return session.scalars(query.order_by(FindingReviewRow.id)).all()


def hits(session: Session, finding_ids: Iterable[int]) -> Sequence[tuple[int, HitRow]]:
    """(finding's id, hit), oldest first."""
    query = ARCHIVED.add_columns(HitRow).join(HitRow, HitRow.archive_id == ArchiveRow.id)
    return session.execute(query.where(among(FindingRow.id, finding_ids)).order_by(HitRow.id)).all()


def of_entries(session: Session, archive_ids: Iterable[int]) -> dict[int, FindingRow]:
    """The finding of each of these entries of the archive."""
    query = ARCHIVED.with_only_columns(ArchiveRow.id, FindingRow)
    return dict(session.execute(query.where(among(ArchiveRow.id, archive_ids))).all())


def undecided_entries(session: Session) -> set[int]:
    """The archive's entries whose findings wait for a second examiner, or are disputed."""
    query = ARCHIVED.with_only_columns(ArchiveRow.id).where(FindingRow.blind | FindingRow.disputed)
    return set(session.scalars(query))


def hit_is_blind(session: Session, hit_id: object) -> bool:
    """Whether the hit's finding waits for a second examiner. A damaged log may give any id."""
    return hit_id in session.scalars(_HIT_IDS.where(FindingRow.blind)).all()


def hits_on_known_people(session: Session) -> set[int]:
    """The ids of the hits on their voices, except any that a finding still rests on."""
    spent = KNOWN & FindingRow.hit_id.is_distinct_from(HitRow.id)
    return set(session.scalars(_HIT_IDS.where(spent)))


def cut_entries(session: Session) -> set[frozenset[int]]:
    """The pairs of the archive's entries whose voices an examiner has cut apart."""
    ids = set(session.scalars(select(LinkRow.first_id).filter_by(kind=LinkKind.CUT)))
    cuts = [(k.first_id, k.second_id) for k in links(session, ids) if k.kind == LinkKind.CUT]
    ends = among(FindingRow.id, {end for cut in cuts for end in cut})
    rows = session.execute(ARCHIVED.add_columns(ArchiveRow.id).where(ends)).all()
    return {
        frozenset((ours, theirs))
        for (first, ours), (second, theirs) in product(rows, rows)
        if (first, second) in cuts
    }


def entries_of_cases(session: Session, case_ids: Collection[int]) -> set[int]:
    query = ARCHIVED.with_only_columns(ArchiveRow.id).where(among(FindingRow.case_id, case_ids))
    return set(session.scalars(query)) if case_ids else set()


def links(session: Session, finding_ids: Collection[int]) -> list[LinkRow]:
    """The link that holds for each pair with one of these: the examiner's last, or the engine's."""
    touching = among(LinkRow.first_id, finding_ids) | among(LinkRow.second_id, finding_ids)
    order = LinkRow.model_sha256.is_(None), LinkRow.id
    rows = session.scalars(select(LinkRow).where(touching).order_by(*order))
    return list({(row.first_id, row.second_id): row for row in rows}.values())


def drop_found_links(session: Session, finding_id: int, except_by: str = "") -> set[int]:
    """Delete the engine's links of a voice, except one model's. Returns the ids at their ends."""
    touching = (LinkRow.first_id == finding_id) | (LinkRow.second_id == finding_id)
    found = LinkRow.kind.in_([LinkKind.FOUND, LinkKind.NEAR]) & (LinkRow.model_sha256 != except_by)
    query = delete(LinkRow).where(touching, found).returning(LinkRow.first_id, LinkRow.second_id)
    return {end for ends in session.execute(query) for end in ends}


def pools(session: Session, finding_ids: Iterable[int]) -> Sequence[SearchRow]:
    """The searches of several calls together that held any of these voices, oldest first."""
    ids = INPUTS.with_only_columns(SearchInputRow.search_id).where(
        among(FindingRow.id, finding_ids)
    )
    query = select(SearchRow).join(SearchedVoiceRow).join(SearchGroupRow)
    query = query.where(SearchRow.id.in_(ids), SearchGroupRow.chosen["together"].as_boolean())
    return session.scalars(query.order_by(SearchRow.id)).all()


def pooled_among(session: Session, search_ids: Collection[int]) -> set[int]:
    """Those of these searches that held several findings' voices."""
    query = select(SearchInputRow.search_id).join(FindingInputRow)
    query = query.where(among(SearchInputRow.search_id, search_ids))
    several = func.count(FindingInputRow.finding_id.distinct()) > 1
    query = query.group_by(SearchInputRow.search_id).having(several)
    return set(session.scalars(query)) if search_ids else set()


def tried_by_other_models(session: Session, finding_ids: Iterable[int]) -> Sequence[int]:
    """Those of these findings that were searched by a model other than their latest."""
    query = INPUTS.join(SearchRow, SearchRow.id == SearchInputRow.search_id).distinct()
    query = query.where(SearchRow.model_sha256 != FindingRow.model_sha256)
    return session.scalars(query.where(among(FindingRow.id, finding_ids))).all()


def calls_pooled_with(session: Session, call_ids: Collection[int]) -> Sequence[int]:
    """The numbers of the other calls that a search held together with any of these."""
    own = among(FindingRow.call_id, call_ids)
    searches = INPUTS.with_only_columns(SearchInputRow.search_id).where(own)
    others = INPUTS.with_only_columns(FindingRow.call_id)
    others = others.where(SearchInputRow.search_id.in_(searches), ~own)
    query = select(CallRow.number).where(CallRow.id.in_(others))
    return session.scalars(query.order_by(CallRow.number)).all()


def named_suspects(session: Session, case_id: int) -> set[int]:
    """The suspects whom a finding of the case names, or on whom its examiner has decided."""
    named = select(FindingRow.suspect_id).filter_by(case_id=case_id)
    named = named.where(CURRENT, FindingRow.status.in_([Status.LEAD, Status.CONFIRMED]))
    second = named.with_only_columns(FindingRow.other_id).where(FindingRow.suspect_id.is_not(None))
    reviewed = select(FindingReviewRow.suspect_id).join(FindingRow).filter_by(case_id=case_id)
    reviewed = reviewed.filter_by(blind=False)
    return set(filter(None, session.scalars(named.union(second, reviewed))))
