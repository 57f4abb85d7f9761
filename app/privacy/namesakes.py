"""Suspects out of the gallery who bear another's name. A name alone never makes them one person."""

from collections.abc import Collection
from dataclasses import dataclass

from app.privacy.subjects import origin_of
from database.queries import privacy
from database.session import Session
from database.tables.gallery import SuspectRow


@dataclass(frozen=True)
class Namesake:
    """They may be the same person, or another laboratory's. They stay unless they are chosen."""

    id: int
    name: str
    origin: str  # such as "imported with the case 2031-007"
    chosen: bool

    def __str__(self) -> str:
        return f"{self.name}, {self.origin}"


def namesakes_of(
    session: Session, suspect_id: int, chosen: Collection[int]
) -> tuple[Namesake, ...]:
    """The removed and imported suspects who are called by one of this person's names."""
    person = privacy.merged_with(session, suspect_id)
    called = privacy.people_called(session, privacy.names_of(session, person))
    others = {privacy.survivor(session, row.id) for row in called} - person
    rows = (session.get_one(SuspectRow, id_) for id_ in sorted(others))
    return tuple(
        Namesake(row.id, row.name, origin_of(session, row), row.id in chosen)
        for row in rows
        if row.removed_in is not None
    )
