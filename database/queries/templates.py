"""Reading templates by id, or as the gallery held them at some revision."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import select

from database.queries.common import among
from database.ranking import RANKING
from database.session import Session
from database.tables.gallery import TemplateRow

VECTOR = np.dtype("<f4")

_ROWS_AT_ONCE = 1000
_CACHE = "templates read"  # a key in `Session.info`


class Owner(NamedTuple):
    """A template's suspect, as searches of its time showed them."""

    suspect_id: int
    name: str
    reference_count: int


@contextmanager
def read_once(session: Session) -> Iterator[None]:
    """Cache the rows within the block, for a search, which asks about the same ones three times."""
    session.info[_CACHE] = {}
    try:
        yield
    finally:
        del session.info[_CACHE]


def owners(session: Session, ids: Sequence[int]) -> list[Owner]:
    """The owner of each template, whether or not it is still current."""
    found = _by_id(session, ids, "suspect_id", "suspect_name", "reference_count")
    return [Owner(*found[id_]) for id_ in ids]


def contents(session: Session, ids: Sequence[int]) -> tuple[np.ndarray, ...]:
    """The vectors, numbers of references, and narrowband and disguise flags. Needs an id."""
    found = _by_id(session, ids, "vector", "reference_count", "narrowband", "disguised")
    blobs, *facts = zip(*(found[id_] for id_ in ids), strict=True)
    return np.frombuffer(b"".join(blobs), VECTOR).reshape(len(ids), -1), *map(np.array, facts)


def vectors_at(
    session: Session, model_sha256: str, revision_id: int, ids: Sequence[int]
) -> list[bytes | None]:
    """Each template's vector, or None if it wasn't in this model's gallery at that revision."""
    rows = _by_id(session, ids, "vector", "model_sha256", "added_in", "removed_in")
    found = {
        id_: vector
        for id_, (vector, model, added_in, removed_in) in rows.items()
        if model == model_sha256 and added_in <= revision_id < (removed_in or revision_id + 1)
    }
    return [found.get(id_) for id_ in ids]


def gallery_at(
    session: Session,
    model_sha256: str,
    revision_id: int,
    without_suspects: Collection[int],
    id_range: tuple[int, int] | None,
    only_suspects: Collection[int] | None = None,
) -> Iterator[Sequence[tuple[int, bytes]]]:
    """Batches of (id, vector) of the gallery at that revision. An erased vector is empty."""
    query = select(TemplateRow.id, TemplateRow.vector).where(
        TemplateRow.model_sha256 == model_sha256,
        TemplateRow.added_in <= revision_id,
        TemplateRow.removed_in.is_(None) | (TemplateRow.removed_in > revision_id),
        ~among(TemplateRow.suspect_id, without_suspects),
    )
    if only_suspects is not None:
        query = query.where(among(TemplateRow.suspect_id, only_suspects))
    if id_range:
        query = query.where(TemplateRow.id.between(*id_range))
    return session.connection().execute(query).partitions(_ROWS_AT_ONCE)


def scored(stored: Mapping[int, bytes], queries: np.ndarray) -> np.ndarray:
    """Unsorted `RANKING` entries for these vectors, each by its best of (query, dimension)."""
    vectors = np.frombuffer(b"".join(stored.values()), VECTOR).reshape(-1, queries.shape[1])
    return np.fromiter(zip(stored, (vectors @ queries.T).max(axis=1), strict=True), RANKING)


def current_ids(session: Session, suspect_ids: Collection[int]) -> list[int]:
    query = select(TemplateRow.id).where(among(TemplateRow.suspect_id, suspect_ids))
    return list(session.scalars(query.filter_by(removed_in=None)))


def _by_id(session: Session, ids: Sequence[int], *wanted: str) -> dict[int, Any]:
    """The `wanted` columns of each of these templates that exists."""
    table, cache = TemplateRow.__table__, session.info.get(_CACHE)
    names, rows = (wanted, {}) if cache is None else (tuple(table.c.keys()), cache)
    if missing := [id_ for id_ in ids if id_ not in rows]:
        session.flush()
        query = select(table.c.id, *table.c[names]).where(among(table.c.id, missing))
        rows.update((row[0], row[1:]) for row in session.connection().execute(query))
    pick = itemgetter(*map(names.index, wanted))
    return {id_: pick(rows[id_]) for id_ in ids if id_ in rows}
