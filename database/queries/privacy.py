"""Queries on who a suspect is and was, and on legal holds and erasures."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session, object_session

from database.tables.gallery import FormerNameRow, MergeRow, SuspectRow
from database.tables.imports import ImportedSuspectRow
from database.tables.privacy import ErasedSuspectRow, ErasureRow, HoldRow

# Suspects who are enrolled or removed, but neither erased nor a mask in an imported ranking.
_PEOPLE = select(SuspectRow).where(
    SuspectRow.id.not_in(select(ErasedSuspectRow.suspect_id)),
    SuspectRow.id.not_in(select(ImportedSuspectRow.suspect_id).filter_by(masked=True)),
)


def survivor(session: Session, suspect_id: int) -> int:
    """The suspect into whom this one was merged, or else this one."""
    merge = session.get(MergeRow, suspect_id)
    return merge.into_id if merge else suspect_id


def merged_with(session: Session, suspect_id: int) -> set[int]:
    """Every id that is known to be this person."""
    last = survivor(session, suspect_id)
    return {last, *session.scalars(select(MergeRow.suspect_id).filter_by(into_id=last))}


def merged_into_enrolled(session: Session) -> set[int]:
    enrolled = select(SuspectRow.id).filter_by(removed_in=None)
    return set(session.scalars(select(MergeRow.suspect_id).where(MergeRow.into_id.in_(enrolled))))


def former_names(session: Session, suspect_ids: Collection[int]) -> Sequence[FormerNameRow]:
    query = select(FormerNameRow).where(FormerNameRow.suspect_id.in_(suspect_ids))
    return session.scalars(query.order_by(FormerNameRow.id)).all()


def holds(session: Session, released: bool = False) -> Sequence[HoldRow]:
    query = select(HoldRow).order_by(HoldRow.id)
    return session.scalars(query if released else query.filter_by(released_at=None)).all()


def names_of(session: Session, suspect_ids: Collection[int]) -> list[str]:
    """The suspects' present and former names, each once."""
    query = select(SuspectRow.name).where(SuspectRow.id.in_(suspect_ids))
    present = session.scalars(query.order_by(SuspectRow.removed_in.is_not(None), SuspectRow.id))
    return list(dict.fromkeys([*present, *(r.name for r in former_names(session, suspect_ids))]))


def name_at(suspect: SuspectRow, when: datetime) -> str:
    session = object_session(suspect)
    former = former_names(session, [suspect.id]) if session else ()
    return next((row.name for row in former if row.until > when), suspect.name)


def every_name(session: Session) -> Sequence[tuple[int, str]]:
    """(suspect id, name) for every present and former name."""
    former = select(FormerNameRow.suspect_id, FormerNameRow.name)
    return session.execute(select(SuspectRow.id, SuspectRow.name).union_all(former)).all()


def people_called(session: Session, names: Collection[str]) -> Sequence[SuspectRow]:
    return session.scalars(_PEOPLE.where(SuspectRow.name.in_(names))).all()


def bearers_of(session: Session, name: str) -> list[SuspectRow]:
    """The enrolled suspect of that name, or else everyone who has or had it, oldest first."""
    renamed = select(FormerNameRow.suspect_id).filter_by(name=name)
    query = _PEOPLE.where((SuspectRow.name == name) | SuspectRow.id.in_(renamed))
    rows = session.scalars(query).all()
    enrolled = [row for row in rows if row.name == name and row.removed_in is None]
    people = {survivor(session, row.id) for row in enrolled or rows}
    return [session.get_one(SuspectRow, id_) for id_ in sorted(people)]


def shared_names(session: Session, suspect_ids: Collection[int]) -> dict[str, set[int]]:
    """Those names of these suspects that others have or had too, each with those others."""
    names, shared = set(names_of(session, suspect_ids)), defaultdict(set)
    for id_, name in every_name(session) if names else ():
        if name in names and id_ not in suspect_ids:
            shared[name].add(id_)
    return dict(shared)


def removed_people(session: Session) -> Sequence[SuspectRow]:
    """The suspects who were removed, but not merged or erased, by name."""
    merged = select(MergeRow.suspect_id)
    query = _PEOPLE.where(SuspectRow.removed_in.is_not(None), SuspectRow.id.not_in(merged))
    return session.scalars(query.order_by(SuspectRow.folded_name, SuspectRow.id)).all()


def erased_suspects(session: Session) -> set[int]:
    return set(session.scalars(select(ErasedSuspectRow.suspect_id)))


def unfinished_erasures(session: Session) -> list[int]:
    return list(session.scalars(select(ErasureRow.id).filter_by(finished_at=None)))
