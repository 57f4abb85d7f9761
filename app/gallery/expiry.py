"""A suspect whose retention date has passed is left out of searches, comparisons and hits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from app.outcome.numbers import counted
from database.queries import retention, rulings, templates
from database.ranking import Ranking
from database.session import Session
from database.tables.gallery import SuspectRow
from database.tables.results import SearchGroupRow, SearchRow

if TYPE_CHECKING:
    from database.index.gallery_index import GalleryIndex

ALL_EXPIRED = "Every suspect's retention date has passed. Extend a date, then search again."
STORED_AS = "expired"  # the key of their ids in a search group's `chosen`


@dataclass(frozen=True)
class Expired:
    """The suspects whom one request leaves out. A rerun leaves out the same ones."""

    suspects: Sequence[int] = ()
    template_ids: Sequence[int] = ()

    @classmethod
    def noted_in(cls, session: Session, group: SearchGroupRow) -> Self:
        """Those who are expired today. The new group records them, for all of its voices."""
        if STORED_AS not in group.chosen:
            expired = retention.expired_suspects(session)
            # A suspect whose clips are all set aside has no place in the gallery to lose.
            waiting = rulings.waiting_suspects(session) if expired else set()
            group.chosen = group.chosen | {STORED_AS: [i for i in expired if i not in waiting]}
        ids = group.chosen[STORED_AS]
        return cls(ids, templates.current_ids(session, ids)) if ids else cls()

    def rank_others(
        self,
        index: "GalleryIndex",
        session: Session,
        questions: Sequence[tuple[np.ndarray, int | None]],
    ) -> list[Ranking]:
        """As `GalleryIndex.rank_each`, of a gallery without these suspects."""
        wider = [(queries, n and n + len(self.suspects)) for queries, n in questions]
        found = zip(index.rank_each(session, wider), questions, strict=True)
        return [self.dropped(ranking, count) for ranking, (_, count) in found]

    def dropped(self, ranking: Ranking, count: int | None) -> Ranking:
        """The best `count` of the other suspects."""
        kept = ranking.entries[~np.isin(ranking.entries["template"], self.template_ids)]
        size = ranking.gallery_size - len(self.suspects)
        return replace(ranking, entries=kept[:count], gallery_size=size)

    @property
    def warnings(self) -> list[str]:
        if not self.suspects:
            return []
        return [
            f"Not searched: {counted(len(self.suspects), 'suspect')} whose retention date has "
            "passed. Extend the date, or erase the suspect."
        ]


def left_out_of(search: SearchRow) -> list[int]:
    """The suspects who were expired when the search was made."""
    return list(search.voice.group.chosen.get(STORED_AS, ())) if search.voice else []


def why_expired(session: Session, suspect: SuspectRow) -> str | None:
    """None for a suspect who may still be searched for."""
    row = retention.find(session, "suspect", suspect.id)
    if row is None or row.until >= retention.today():
        return None
    return (
        f"{suspect.name} was to be kept until {row.until}, and so gives no lead. "
        "Extend the retention date, or erase the suspect."
    )
