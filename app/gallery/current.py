"""The gallery that a voice is ranked against today."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from app.gallery.expiry import expired_suspects
from app.workspace import Workspace
from database.queries import gallery, templates
from database.ranking import Ranking
from database.session import Session

# Query vectors as (query, dimension), and how many templates to return; None returns them all.
Request: TypeAlias = tuple[np.ndarray, int | None]


class CurrentGallery:
    """The gallery as it stands, without the suspects whose retention date has passed."""

    def __init__(self, workspace: Workspace, session: Session) -> None:
        self._index, self._session = workspace.index, session
        self.expired = expired_suspects(session)
        self._left_out = templates.current_ids(session, self.expired) if self.expired else []
        revision = gallery.latest_revision(session)
        self.version = (revision and revision.token, *self.expired)  # changes if a ranking can

    def rank_each(self, requests: Sequence[Request]) -> list[Ranking]:
        wider = [(queries, count and count + len(self.expired)) for queries, count in requests]
        found = zip(self._index.rank_each(self._session, wider), requests, strict=True)
        return [self._without_expired(ranking, count) for ranking, (_, count) in found]

    def unranked(self) -> Ranking:
        """An empty ranking with the gallery's size, for a voice that can't be scored."""
        return self._without_expired(self._index.unranked(self._session), 0)

    def _without_expired(self, ranking: Ranking, count: int | None) -> Ranking:
        kept = ranking.entries[~np.isin(ranking.entries["template"], self._left_out)]
        size = ranking.gallery_size - len(self.expired)
        return replace(ranking, entries=kept[:count], gallery_size=size)
