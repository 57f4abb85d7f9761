"""A flat copy of one model's templates at one revision, which spares reading them row by row.

It holds the revision's id, a stamp of that revision's row, the templates' ids, their vectors, and
an XXH3 checksum of all that. Numbers are little-endian. In an encrypted workspace those bytes are
encrypted as evidence is.
"""

import hashlib
import shutil
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import xxhash
from sqlalchemy import func, select

from database.files import private
from database.files.drafts import replacing
from database.files.encrypted import EncryptedFile, encrypted
from database.files.evidence import ENCRYPTED
from database.files.index_folder import FOLDER
from database.session import Session
from database.store import Store
from database.tables.gallery import RevisionRow, TemplateRow

_HEAD = struct.Struct("<q32s")
_CHUNK_BYTES = 256 * 1024  # so that it is summed while it is in the processor's cache

# Given a count, arrays to fill: (template,) of ids and (template, dimension).
Allocate = Callable[[int], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class IndexFile:
    store: Store
    model_sha256: str
    dimension: int

    @property
    def path(self) -> Path:
        return (
            self.store.folder / FOLDER / f"{self.model_sha256}{ENCRYPTED if self.store.key else ''}"
        )

    def read(self, session: Session, allocate: Allocate) -> RevisionRow | None:
        """Fill the arrays that `allocate` gives. Returns its revision, or None if unusable."""
        key = self.store.key
        source = EncryptedFile(self.path, key.for_files) if key else self.path
        with suppress(OSError, struct.error):
            if self.path.is_file():
                with source.open("rb") as file:
                    return self._read(file, session, allocate)
        return None

    def write(self, session: Session, revision: RevisionRow, *contents: np.ndarray) -> None:
        """Save the ids and vectors, unless the workspace is read-only, short of space or locked."""
        # Erasure and encryption delete these files under the same lock.
        if not self.store.try_write_lock(session):
            return
        private.delete(self.path)
        key, chunks = self.store.key, _summed(self._head(revision), contents)
        with suppress(OSError):
            if shutil.disk_usage(self.store.folder).free >= 2 * sum(a.nbytes for a in contents):
                private.make_folder(self.path.parent)
                # The file isn't flushed, since its checksum exposes a power cut.
                with replacing(self.path) as draft, private.create(draft) as file:
                    file.writelines(encrypted(chunks, key.for_files) if key else chunks)

    def discard(self, session: Session) -> None:
        if self.path.exists() and self.store.try_write_lock(session):
            private.delete(self.path)

    def _read(self, file: BinaryIO, session: Session, allocate: Allocate) -> RevisionRow | None:
        head = file.read(_HEAD.size)
        revision = session.get(RevisionRow, _HEAD.unpack(head)[0])
        if revision is None or head != self._head(revision) or _erased_since(session, revision):
            return None
        checksum = xxhash.xxh3_128(head)
        for chunk in _chunks(*allocate(revision.suspect_count)):
            if file.readinto(chunk) != len(chunk):  # type: ignore[attr-defined]
                return None
            checksum.update(chunk)
        return revision if file.read(checksum.digest_size + 1) == checksum.digest() else None

    def _head(self, revision: RevisionRow) -> bytes:
        facts = 1, self.model_sha256, self.dimension, revision.token, revision.suspect_count
        return _HEAD.pack(revision.id, hashlib.sha256(repr(facts).encode()).digest())


def _erased_since(session: Session, revision: RevisionRow) -> bool:
    """Whether a template was erased after this revision, so that the file must not be used."""
    erased = select(TemplateRow.id).where(
        TemplateRow.removed_in > revision.id, func.length(TemplateRow.vector) == 0
    )
    return session.scalar(erased.limit(1)) is not None


def _chunks(*arrays: np.ndarray) -> Iterator[Any]:
    for array in arrays:
        view = array.reshape(-1).view(np.uint8).data
        for start in range(0, len(view), _CHUNK_BYTES):
            yield view[start : start + _CHUNK_BYTES]


def _summed(head: bytes, arrays: tuple[np.ndarray, ...]) -> Iterator[bytes]:
    checksum = xxhash.xxh3_128()
    for chunk in (head, *_chunks(*arrays)):
        checksum.update(chunk)
        yield chunk
    yield checksum.digest()
