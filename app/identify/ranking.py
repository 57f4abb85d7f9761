"""Step 1: rank a gallery by its scores against a voiceprint."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.gallery.current import CurrentGallery, Request
from app.records.choices import expired_in, only_in
from database.queries import templates
from database.queries.templates import VECTOR
from database.ranking import RANKING, Ranking, best_first, template_ids
from database.session import Session
from database.tables.imports import ImportedSearchRow
from database.tables.results import SearchRow
from models.voiceprint import Voiceprint


@dataclass(frozen=True)
class Rankings:
    speaker: Ranking  # who spoke
    imitated: Ranking | None = None  # whom a disguised voice sounds like


class PastGallery:
    """The gallery of a stored search. It doesn't use the index, so a rerun checks the index too."""

    def __init__(self, session: Session, search: SearchRow) -> None:
        self._session, self._search = session, search
        self.imported = session.get(ImportedSearchRow, search.id) is not None
        self.erased = 0  # templates that the last ranking had to do without

    def rank_each(self, requests: Sequence[Request]) -> list[Ranking]:
        return [self._rank(queries, count) for queries, count in requests]

    def _rank(self, queries: np.ndarray, count: int | None) -> Ranking:
        search, dimension = self._search, queries.shape[1]
        # An import numbers its templates in one run, which sets them apart from the workspace's.
        ids = template_ids(search.ranking + search.imitated)
        id_range = (min(ids), max(ids)) if self.imported else None
        revision, expired = search.gallery_revision or 0, expired_in(search)
        batches = templates.gallery_at(
            self._session, search.model_sha256, revision, expired, id_range, only_in(search)
        )
        parts, self.erased = [np.empty(0, RANKING)], 0
        for rows in batches:
            self.erased += sum(not vector for _, vector in rows)
            whole = {
                id_: vector for id_, vector in rows if len(vector) == dimension * VECTOR.itemsize
            }
            parts.append(templates.scored(whole, queries))
        entries = best_first(np.concatenate(parts))
        return Ranking(entries[:count], search.gallery_revision, len(entries))


def rank(
    suspects: CurrentGallery | PastGallery,
    voiceprint: Voiceprint,
    keep: int | None,
    keep_imitated: int | None = 0,
) -> Rankings:
    """The best `keep` suspects as the speaker, and `keep_imitated` as the imitated person.

    None keeps everyone. Both rankings come from one search of the gallery.
    """
    requests: list[Request] = [(voiceprint.queries, keep)]
    if voiceprint.imitated is not None and keep_imitated != 0:
        requests.append((voiceprint.imitated[None], keep_imitated))
    return Rankings(*suspects.rank_each(requests))
