"""How rows become hashes. Every stored chain rests on this, so it never changes."""

import hashlib
import struct
from collections.abc import Iterable


def encoded(values: Iterable[object]) -> bytes:
    """Each of SQLite's values as a letter for its type, its length and its bytes."""
    parts: list[bytes] = []
    for value in values:
        if value is None:
            kind, data = b"N", b""
        elif isinstance(value, int):
            kind, data = b"I", struct.pack(">q", value)
        elif isinstance(value, float):
            kind, data = b"R", struct.pack(">d", value)
        elif isinstance(value, bytes):
            kind, data = b"B", value
        else:
            kind, data = b"T", str(value).encode(errors="surrogateescape")
        parts += (kind, struct.pack(">I", len(data)), data)
    return b"".join(parts)


def of_values(values: Iterable[object]) -> bytes:
    return hashlib.sha256(encoded(values)).digest()


def salted(salt: object, row: bytes) -> bytes:
    """A seal's digest: the row's digest under a salt, which is dropped when the row changes."""
    return of_values((salt, row))
