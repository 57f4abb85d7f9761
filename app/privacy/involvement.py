"""Which suspects a case is about. Whatever leaves the laboratory masks all the others."""

from collections.abc import Collection, Iterator

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.errors import CaseworkError
from app.names import clean_name
from app.records import Outcome
from database.queries import gallery, imports, privacy
from database.ranking import RANKING
from database.tables import ArchiveRow, ComparisonRow, HitRow, SearchRow, SuspectRow


def involved_in(session: Session, case_id: int, include: Collection[str] = ()) -> set[int]:
    """Their ids. `include` names suspects of the case's rankings who count as involved too."""
    compared = select(ComparisonRow.suspect_id).filter_by(case_id=case_id)
    named = {
        *_of_searches(session, case_id),
        *_of_hits(session, case_id),
        *filter(None, session.scalars(compared)),
        *(_included(session, case_id, include) if include else ()),
    }
    return {same for each in named for same in privacy.merged_with(session, each)} - nobody(session)


def nobody(session: Session) -> set[int]:
    """The ids that stand for no person: erased suspects, and the masks of imported rankings."""
    erased = session.scalars(select(privacy.ErasedSuspectRow.suspect_id))
    return {*erased, *imports.masks(session)}


def _of_searches(session: Session, case_id: int) -> Iterator[int]:
    """Each lead, the first of a closed set, and a first whose passing score was withheld."""
    leads = SearchRow.grounds["leads"].as_integer()
    query = select(SearchRow.outcome, SearchRow.reason, SearchRow.ranking, leads)
    for outcome, reason, ranking, count in session.execute(query.filter_by(case_id=case_id)).all():
        if outcome == Outcome.RANKED or (outcome == Outcome.NO_MATCH and reason):
            count = 1
        first = gallery.template_owners(session, _templates(ranking)[: count or 0])
        yield from (suspect for suspect, *_ in first)


def _of_hits(session: Session, case_id: int) -> Iterator[int]:
    """As hits are listed: those of a removed suspect no longer wait."""
    query = select(HitRow).join(ArchiveRow).where(ArchiveRow.case_id == case_id)
    query = query.where(ArchiveRow.id.not_in(select(privacy.ErasedCallRow.archive_id)))
    listed = imports.imported_people(session) | privacy.merged_into_enrolled(session)
    for hit in session.scalars(query).all():
        if hit.reviews or hit.suspect.removed_in is None or hit.suspect_id in listed:
            yield hit.suspect_id


def _included(session: Session, case_id: int, names: Collection[str]) -> Iterator[int]:
    rankings = select(SearchRow.ranking, SearchRow.imitated).filter_by(case_id=case_id)
    ids = {id_ for row in session.execute(rankings) for each in row for id_ in _templates(each)}
    owners = gallery.template_owners(session, list(ids))
    for name in (clean_name(each, "suspect") for each in names):
        called = set(session.scalars(select(SuspectRow.id).filter_by(name=name)))
        found = {owner for owner, shown, _ in owners if owner in called or shown == name}
        if not found:
            raise CaseworkError(f"No search of the case ranks {name}. Check the name.")
        yield from found


def _templates(ranking: bytes) -> list[int]:
    return list(np.frombuffer(ranking, RANKING)["template"].tolist())
