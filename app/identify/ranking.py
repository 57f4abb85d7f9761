"""Step 1: rank a gallery by its scores against a voiceprint."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from app.gallery.expiry import expired_suspects
from app.records.choices import expired_in
from app.workspace import Workspace
from database.queries import gallery, templates
from database.queries.templates import VECTOR
from database.ranking import RANKING, Ranking, template_ids
from database.session import Session
from database.tables.imports import ImportedSearchRow
from database.tables.results import SearchRow
from models.voiceprint import Voiceprint

# Query vectors as (query, dimension), and how many templates to return; None returns them all.
_Request: TypeAlias = tuple[np.ndarray, int | None]


@dataclass(frozen=True)
class Rankings:
    speaker: Ranking  # who spoke
    imitated: Ranking | None = None  # whom a disguised voice sounds like


class CurrentGallery:
    """The gallery as it stands, without the suspects whose retention date has passed."""

    def __init__(self, workspace: Workspace, session: Session) -> None:
        self._index, self._session = workspace.index, session
        self.expired = expired_suspects(session)
        self._left_out = templates.current_ids(session, self.expired) if self.expired else []
        revision = gallery.latest_revision(session)
        self.version = (revision and revision.token, *self.expired)  # changes if a ranking can

    def rank_each(self, requests: Sequence[_Request]) -> list[Ranking]:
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


class PastGallery:
    """The gallery of a stored search. It doesn't use the index, so a rerun checks the index too."""

    def __init__(self, session: Session, search: SearchRow) -> None:
        self._session, self._search = session, search
        self.imported = session.get(ImportedSearchRow, search.id) is not None
        self.erased = 0  # templates that the last ranking had to do without

    def rank_each(self, requests: Sequence[_Request]) -> list[Ranking]:
        return [self._rank(queries, count) for queries, count in requests]

    def _rank(self, queries: np.ndarray, count: int | None) -> Ranking:
        search, dimension = self._search, queries.shape[1]
        # An import numbers its templates in one run, which sets them apart from the workspace's.
        ids = template_ids(search.ranking + search.imitated)
        id_range = (min(ids), max(ids)) if self.imported else None
        revision, expired = search.gallery_revision or 0, expired_in(search)
        batches = templates.gallery_at(
            self._session, search.model_sha256, revision, expired, id_range
        )
        parts, self.erased = [np.empty(0, RANKING)], 0
        for rows in batches:
            self.erased += sum(not vector for _, vector in rows)
            whole = {
                id_: vector for id_, vector in rows if len(vector) == dimension * VECTOR.itemsize
            }
            vectors = np.frombuffer(b"".join(whole.values()), VECTOR).reshape(-1, dimension)
            scores = (vectors @ queries.T).max(axis=1)
            parts.append(np.fromiter(zip(whole, scores, strict=True), RANKING))
        entries = np.concatenate(parts)
        order = np.lexsort((entries["template"], -entries["score"]))
        return Ranking(entries[order[:count]], search.gallery_revision, len(entries))


def rank(
    suspects: CurrentGallery | PastGallery,
    voiceprint: Voiceprint,
    keep: int | None,
    keep_imitated: int | None = 0,
) -> Rankings:
    """The best `keep` suspects as the speaker, and `keep_imitated` as the imitated person.

    None keeps everyone. Both rankings come from one search of the gallery.
    """
    requests: list[_Request] = [(voiceprint.queries, keep)]
    if voiceprint.imitated is not None and keep_imitated != 0:
        requests.append((voiceprint.imitated[None], keep_imitated))
    return Rankings(*suspects.rank_each(requests))
