"""Comparing the index files with the database, template by template."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from sqlalchemy import func, select

from database.files.drafts import DRAFT
from database.files.evidence import ENCRYPTED
from database.files.index_folder import FOLDER, files_in
from database.index.index_file import IndexFile
from database.queries import templates
from database.queries.templates import VECTOR
from database.store import Store
from database.tables.gallery import TemplateRow

_ROWS_AT_ONCE = 10_000


def index_faults(
    store: Store, note: Callable[[str], None], check: Callable[[], None]
) -> Iterator[str]:
    """A sentence for each wrong index file. One that no search would use only gets a `note`."""
    for path in files_in(store.folder):
        shown = f"{FOLDER}/{path.name}"
        if store.key and path.suffix not in (ENCRYPTED, DRAFT):
            yield f"{shown} isn't encrypted, and Trident didn't put it there. Delete it."
        elif (held := _contents(store, path)) is None:
            if path.exists():
                note(f"{shown} is damaged or doesn't fit the database. No search uses it.")
        elif not _agrees(store, path.stem, *held, check):
            yield (
                f"{shown} differs from the templates in the database, so a search may have "
                "overlooked a suspect. Delete it, and rerun the searches."
            )


def _contents(store: Store, path: Path) -> tuple[int, np.ndarray, np.ndarray] | None:
    held: list[np.ndarray] = []
    size = func.length(TemplateRow.vector)

    def allocate(count: int) -> tuple[np.ndarray, np.ndarray]:
        held.extend([np.empty(count, "<i8"), np.empty((count, file.dimension), VECTOR)])
        return held[0], held[1]

    with store.reading() as session:
        query = select(size).where(TemplateRow.model_sha256 == path.stem, size > 0).limit(1)
        file = IndexFile(store, path.stem, (session.scalar(query) or 0) // VECTOR.itemsize)
        revision = file.read(session, allocate) if file.path == path else None
    return (revision.id, held[0], held[1]) if revision else None


def _agrees(
    store: Store,
    model_sha256: str,
    revision: int,
    ids: np.ndarray,
    rows: np.ndarray,
    check: Callable[[], None],
) -> bool:
    """Whether the file's vectors are the database's. With distinct ids, none can be missing."""
    for start in range(0, len(ids), _ROWS_AT_ONCE):
        check()
        some = slice(start, start + _ROWS_AT_ONCE)
        with store.reading() as session:
            stored = templates.vectors_at(session, model_sha256, revision, ids[some].tolist())
        # An empty one was erased a moment ago.
        if any(s not in (r.tobytes(), b"") for s, r in zip(stored, rows[some], strict=True)):
            return False
    return len(np.unique(ids)) == len(ids)
