"""The FAISS index of one model's templates. It lives in memory and follows the database."""

import threading
from collections.abc import Sequence

import numpy as np
from sqlalchemy import func, select

from database.index.index_file import IndexFile
from database.index.vectors import Vectors
from database.queries import gallery, templates
from database.queries.templates import VECTOR
from database.ranking import Ranking
from database.session import Session
from database.store import Store
from database.tables.gallery import RevisionRow, TemplateRow

_ROWS_AT_ONCE = 1000
# The file is rewritten once it lacks this many changes. Reading them from the database takes 50 ms.
_WORTH_A_FILE = 5000


class IncompleteGallery(Exception):
    """Some suspect has no template of this model, so a search would overlook them."""


class GalleryIndex:
    """Ranks the gallery. It catches up with the caller's transaction first, so it is never stale.

    Given its `store`, it caches a large gallery in a file there, and starts from that next time.
    """

    def __init__(self, model_sha256: str, dimension: int, store: Store | None = None) -> None:
        self._model = model_sha256
        self._dimension = dimension
        self._file = IndexFile(store, model_sha256, dimension) if store else None
        self._lock = threading.Lock()
        self._clear()

    def is_complete(self, session: Session) -> bool:
        latest = gallery.latest_revision(session)
        with self._lock:
            return self._catch_up(session, latest)

    def rank(self, session: Session, queries: np.ndarray, count: int | None) -> Ranking:
        """The best `count` templates, or all. Each scores its best over (query, dimension)."""
        return self.rank_each(session, [(queries, count)])[0]

    def rank_each(
        self, session: Session, requests: Sequence[tuple[np.ndarray, int | None]]
    ) -> list[Ranking]:
        """`rank` of each (queries, count), from one search of the gallery."""
        latest = gallery.latest_revision(session)
        with self._lock:
            while self._catch_up(session, latest):
                size = len(self._vectors)
                found = self._vectors.best_of_each(
                    [(queries, size if n is None else min(n, size)) for queries, n in requests]
                )
                if not self._from_file or all(
                    self._confirmed(session, entries["template"], at) for entries, at in found
                ):
                    return [Ranking(each, latest.id if latest else None, size) for each, _ in found]
                self._start_over(session, with_file=False)
            raise IncompleteGallery

    def unranked(self, session: Session) -> Ranking:
        """The gallery as it stands, for a recording that has no voiceprint."""
        return self.rank(session, np.empty((0, self._dimension), np.float32), 0)

    def _confirmed(self, session: Session, ids: np.ndarray, places: np.ndarray) -> bool:
        """The index file is only a cache, so check each result's vector against the database."""
        assert self._revision
        stored = templates.vectors_at(session, self._model, self._revision[0], ids.tolist())
        return len(np.unique(ids)) == len(ids) and stored == self._vectors.bytes_at(places)

    def _clear(self) -> None:
        self._vectors = Vectors(self._dimension)
        self._revision: tuple[int, str] | None = None
        self._from_file = False
        self._unsaved = 0

    def _catch_up(self, session: Session, latest: RevisionRow | None) -> bool:
        """Apply the revisions up to `latest`. Returns whether every suspect has a template."""
        if latest is None:
            self._clear()
            return True
        if self._revision != (latest.id, latest.token):
            known, token = self._revision or (0, None)
            ancestor = session.get(RevisionRow, known)
            if ancestor is None or ancestor.token != token:  # a first load, or a restored backup
                self._start_over(session, with_file=True)
            else:
                self._advance(session, known)
            if self._from_file and len(self._vectors) != latest.suspect_count:
                self._start_over(session, with_file=False)
        complete = len(self._vectors) == latest.suspect_count
        if complete and self._file and self._unsaved >= _WORTH_A_FILE:
            self._unsaved = 0  # also if it fails: the next opening tries again
            self._file.write(session, latest, *self._vectors.packed())
        return complete

    def _start_over(self, session: Session, with_file: bool) -> None:
        self._clear()
        if self._file:
            if with_file and (saved := self._file.read(session, self._vectors.extend)):
                self._from_file = True
                self._advance(session, saved.id)
                return
            self._clear()
            self._file.discard(session)
        stored = session.scalar(select(func.max(TemplateRow.id))) or 0
        self._vectors.reserve(min(gallery.count_suspects(session), stored))
        self._advance(session, 0)

    def _advance(self, session: Session, known: int) -> None:
        self._revision = None  # if this is interrupted, the next call starts afresh
        self._drop_removed(session, known)
        self._load_added(session, known)
        latest = gallery.latest_revision(session)
        assert latest
        self._revision = (latest.id, latest.token)

    def _drop_removed(self, session: Session, known: int) -> None:
        query = select(TemplateRow.id, TemplateRow.added_in).where(
            TemplateRow.model_sha256 == self._model, TemplateRow.removed_in > known
        )
        if removed := [id_ for id_, added_in in session.execute(query) if added_in <= known]:
            self._vectors.remove(removed)
            self._unsaved += len(removed)

    def _load_added(self, session: Session, known: int) -> None:
        query = select(TemplateRow.id, TemplateRow.vector).where(
            TemplateRow.model_sha256 == self._model,
            TemplateRow.added_in > known,
            TemplateRow.removed_in.is_(None),
        )
        for found in session.connection().execute(query).partitions(_ROWS_AT_ONCE):
            new_ids, blobs = zip(*found, strict=True)
            ids, rows = self._vectors.extend(len(found))
            ids[:] = new_ids
            rows[:] = np.frombuffer(b"".join(blobs), VECTOR).reshape(rows.shape)
            self._unsaved += len(found)
