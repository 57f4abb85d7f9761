"""The gallery that a voice is ranked against today."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from app.gallery.expiry import expired_suspects
from app.workspace import Workspace
from database.queries import gallery, templates
from database.ranking import RANKING, Ranking, best_first
from database.session import Session

# Query vectors as (query, dimension), and how many templates to return; None returns them all.
Request: TypeAlias = tuple[np.ndarray, int | None]


class CurrentGallery:
    """The gallery as it stands, without the suspects whose retention date has passed."""

    def __init__(
        self, workspace: Workspace, session: Session, only: Collection[int] | None = None
    ) -> None:
        """`only` are the suspects to whom a case is limited."""
        self._index, self.session = workspace.index, session
        self._model, self.only = workspace.model.sha256, only
        self.expired = [each for each in expired_suspects(session) if not only or each in only]
        self._left_out = templates.current_ids(session, self.expired) if self.expired else []
        revision = gallery.latest_revision(session)
        self._revision = revision.id if revision else None
        # It changes whenever a ranking can.
        self.version = (revision and revision.token, *self.expired, frozenset(only or ()))

    def rank_each(self, requests: Sequence[Request]) -> list[Ranking]:
        if self.only:
            return [self._rank_only(queries, count) for queries, count in requests]
        wider = [(queries, count and count + len(self.expired)) for queries, count in requests]
        found = zip(self._index.rank_each(self.session, wider), requests, strict=True)
        return [self._without_expired(ranking, count) for ranking, (_, count) in found]

    def unranked(self) -> Ranking:
        """An empty ranking with the gallery's size, for a voice that can't be scored."""
        if self.only:
            return Ranking(np.empty(0, RANKING), self._revision, len(self._only_templates))
        return self._without_expired(self._index.unranked(self.session), 0)

    @cached_property
    def _only_templates(self) -> dict[int, bytes]:
        asked = self._model, self._revision or 0, self.expired, None, self.only
        return dict(row for rows in templates.gallery_at(self.session, *asked) for row in rows)

    def _rank_only(self, queries: np.ndarray, count: int | None) -> Ranking:
        entries = templates.scored(self._only_templates, queries)
        return Ranking(best_first(entries)[:count], self._revision, len(entries))

    def _without_expired(self, ranking: Ranking, count: int | None) -> Ranking:
        kept = ranking.entries[~np.isin(ranking.entries["template"], self._left_out)]
        size = ranking.gallery_size - len(self.expired)
        return replace(ranking, entries=kept[:count], gallery_size=size)
