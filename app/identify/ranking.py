"""Step 1: rank a gallery by its scores against a voiceprint."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from app.gallery.current import CurrentGallery, Request
from app.records.choices import expired_in, only_in
from database.queries import templates
from database.queries.templates import VECTOR
from database.ranking import RANKING, Ranking, best_first, template_ids
from database.session import Session
from database.tables.imports import ImportedSearchRow
from database.tables.results import SearchRow
from models.same_words import SameWords
from models.voiceprint import Voiceprint

_SPARE = 8  # templates that are ranked besides, since those with the call's words drop back
_READ_AT_ONCE = 1000


@dataclass(frozen=True)
class Rankings:
    speaker: Ranking  # who spoke
    imitated: Ranking | None = None  # whom a disguised voice sounds like


class PastGallery:
    """The gallery of a stored search. It doesn't use the index, so a rerun checks the index too."""

    def __init__(self, session: Session, search: SearchRow) -> None:
        self.session, self._search = session, search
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
            self.session, search.model_sha256, revision, expired, id_range, only_in(search)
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

    None keeps everyone. Both rankings come from one search of the gallery, unless many
    references have the call's words.
    """
    words = voiceprint.same_words
    asked = keep + _SPARE if keep and words else keep
    requests: list[Request] = [(voiceprint.queries, asked)]
    if voiceprint.imitated is not None and keep_imitated != 0:
        requests.append((voiceprint.imitated[None], keep_imitated))
    speaker, *imitated = suspects.rank_each(requests)
    while words and len(found := speaker.entries):
        best = _less_losses(suspects.session, found, words)[:keep]
        # A loss only lowers a score, so no template that wasn't found can beat the last that was.
        if not asked or len(found) < asked or best["score"][-1] >= found["score"][-1]:
            return Rankings(replace(speaker, entries=best), *imitated)
        asked *= 4
        (speaker,) = suspects.rank_each([(voiceprint.queries, asked)])
    return Rankings(speaker, *imitated)


def _less_losses(session: Session, entries: np.ndarray, words: SameWords) -> np.ndarray:
    entries = entries.copy()
    for start in range(0, len(entries), _READ_AT_ONCE):
        some = entries[start : start + _READ_AT_ONCE]
        some["score"] -= words.losses(templates.contents(session, some["template"].tolist())[0])
    return best_first(entries)
