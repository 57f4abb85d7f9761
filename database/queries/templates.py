"""Reading templates by id, or as the gallery held them at some revision."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, select

from database.queries.common import among
from database.session import Session
from database.tables.gallery import TemplateRow

VECTOR = np.dtype("<f4")

_ROWS_AT_ONCE = 1000


class Owner(NamedTuple):
    """A template's suspect, as searches of its time showed them."""

    suspect_id: int
    name: str
    reference_count: int


def owners(session: Session, ids: Sequence[int]) -> list[Owner]:
    """The owner of each template, whether or not it is still current."""
    columns = TemplateRow.suspect_id, TemplateRow.suspect_name, TemplateRow.reference_count
    found = _by_id(session, ids, columns)
    return [Owner(*found[id_]) for id_ in ids]


def contents(session: Session, ids: Sequence[int]) -> tuple[np.ndarray, ...]:
    """The vectors, numbers of references, and narrowband and disguise flags. Needs an id."""
    flags = TemplateRow.narrowband, TemplateRow.disguised
    found = _by_id(session, ids, (TemplateRow.vector, TemplateRow.reference_count, *flags))
    blobs, *facts = zip(*(found[id_] for id_ in ids), strict=True)
    return np.frombuffer(b"".join(blobs), VECTOR).reshape(len(ids), -1), *map(np.array, facts)


def vectors_at(
    session: Session, model_sha256: str, revision_id: int, ids: Sequence[int]
) -> list[bytes | None]:
    """Each template's vector, or None if it wasn't in this model's gallery at that revision."""
    columns = TemplateRow.vector, _in_gallery(model_sha256, revision_id)
    found = {id_: vector for id_, (vector, held) in _by_id(session, ids, columns).items() if held}
    return [found.get(id_) for id_ in ids]


def gallery_at(
    session: Session,
    model_sha256: str,
    revision_id: int,
    without_suspects: Collection[int],
    id_range: tuple[int, int] | None,
) -> Iterator[Sequence[tuple[int, bytes]]]:
    """Batches of (id, vector) of the gallery at that revision. An erased vector is empty."""
    query = select(TemplateRow.id, TemplateRow.vector).where(
        _in_gallery(model_sha256, revision_id), ~among(TemplateRow.suspect_id, without_suspects)
    )
    if id_range:
        query = query.where(TemplateRow.id.between(*id_range))
    return session.connection().execute(query).partitions(_ROWS_AT_ONCE)


def current_ids(session: Session, suspect_ids: Collection[int]) -> list[int]:
    query = select(TemplateRow.id).where(among(TemplateRow.suspect_id, suspect_ids))
    return list(session.scalars(query.filter_by(removed_in=None)))


def _in_gallery(model_sha256: str, revision_id: int) -> ColumnElement[bool]:
    kept = TemplateRow.removed_in.is_(None) | (TemplateRow.removed_in > revision_id)
    return (TemplateRow.model_sha256 == model_sha256) & (TemplateRow.added_in <= revision_id) & kept


def _by_id(session: Session, ids: Sequence[int], columns: Sequence[Any]) -> dict[int, Any]:
    query = select(TemplateRow.id, *columns).where(among(TemplateRow.id, ids))
    return {row[0]: row[1:] for row in session.execute(query)}
