"""Files in libsodium's secretstream format: a header, then authenticated chunks of 64 KiB.

The last chunk is shorter than the others, if need be empty, and has the final tag.
"""

import errno
import io
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, Literal, cast

from nacl.bindings import crypto_secretstream as sodium
from nacl.exceptions import CryptoError

_CHUNK = 64 * 1024
_HEADER = sodium.crypto_secretstream_xchacha20poly1305_HEADERBYTES
_OVERHEAD = sodium.crypto_secretstream_xchacha20poly1305_ABYTES
_FINAL = sodium.crypto_secretstream_xchacha20poly1305_TAG_FINAL


class Altered(OSError):
    def __init__(self) -> None:
        super().__init__(errno.EIO, "it has changed since it was encrypted")


@dataclass(frozen=True)
class EncryptedFile:
    """Opens as a `Path` does, and can be sent to another process."""

    path: Path
    key: bytes = field(repr=False)
    offset: int = 0  # where in the file the stream starts

    def open(self, mode: Literal["rb"] = "rb") -> BinaryIO:
        """The plain bytes, seekable. Reading a chunk that was changed raises `Altered`."""
        return io.BufferedReader(_Decrypting(self.path, self.key, self.offset), _CHUNK)


def encrypted(chunks: Iterable[bytes], key: bytes) -> Iterator[bytes]:
    state = sodium.crypto_secretstream_xchacha20poly1305_state()
    yield sodium.crypto_secretstream_xchacha20poly1305_init_push(state, key)
    waiting = bytearray()
    for chunk in chunks:
        waiting += chunk
        while len(waiting) >= _CHUNK:
            yield sodium.crypto_secretstream_xchacha20poly1305_push(state, bytes(waiting[:_CHUNK]))
            del waiting[:_CHUNK]
    yield sodium.crypto_secretstream_xchacha20poly1305_push(state, bytes(waiting), tag=_FINAL)


class _Decrypting(io.RawIOBase):
    """A stream only runs forward, so seeking resumes from the state noted before each chunk."""

    def __init__(self, path: Path, key: bytes, offset: int) -> None:
        self._file: BinaryIO = io.BytesIO()  # `close` is called even if the file can't be opened
        self._file = path.open("rb")
        self._start = self._file.seek(offset) + _HEADER
        stored = os.fstat(self._file.fileno()).st_size - self._start
        self._last, rest = divmod(stored, _CHUNK + _OVERHEAD)
        if stored < 0 or rest < _OVERHEAD:
            raise Altered
        self._size = self._last * _CHUNK + rest - _OVERHEAD
        self._state = sodium.crypto_secretstream_xchacha20poly1305_state()
        header = self._file.read(_HEADER)
        sodium.crypto_secretstream_xchacha20poly1305_init_pull(self._state, header, key)
        self._states = [bytes(self._state.statebuf)]
        self._position, self._held, self._plain = 0, -1, b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        # At the end this still reads the last chunk, which shows that nothing was cut off.
        index, start = divmod(min(self._position, self._size), _CHUNK)
        if index != self._held:
            for each in range(min(index, len(self._states) - 1), index + 1):
                self._pull(each)
        part = memoryview(self._plain)[start : start + len(buffer)]
        buffer[: len(part)] = part
        self._position += len(part)
        return len(part)

    def close(self) -> None:
        self._file.close()
        super().close()

    def _pull(self, index: int) -> None:
        before = self._states[index]
        cast(bytearray, self._state.statebuf)[0 : len(before)] = before
        self._file.seek(self._start + index * (_CHUNK + _OVERHEAD))
        try:
            plain, tag = sodium.crypto_secretstream_xchacha20poly1305_pull(
                self._state, self._file.read(_CHUNK + _OVERHEAD)
            )
        except CryptoError:
            raise Altered from None
        if (tag == _FINAL) != (index == self._last):
            raise Altered
        self._held, self._plain = index, plain
        if index + 1 == len(self._states):
            self._states.append(bytes(self._state.statebuf))
