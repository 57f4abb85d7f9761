"""Reading and hashing a file of any size in little memory."""

import hashlib
import io
from collections.abc import Callable, Iterator
from typing import BinaryIO, cast

CHUNK_BYTES = 1024**2


def read_chunks(file: BinaryIO, check: Callable[[], None] = lambda: None) -> Iterator[bytes]:
    """The rest of the file. `check` is called for each chunk, and may raise to stop."""
    while chunk := file.read(CHUNK_BYTES):
        check()
        yield chunk


def sha256_of(file: BinaryIO) -> str:
    return hashlib.file_digest(cast(io.BufferedIOBase, file), "sha256").hexdigest()
