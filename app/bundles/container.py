"""A bundle's bytes: an uncompressed tar file, perhaps encrypted, with exactly one valid form.

Reading compares each header with the one that would have been written. So no name or size in a
bundle is ever acted on, and a change to any byte shows. The first entry signs case.json's hash,
and case.json holds the hash of each recording.
"""

import hashlib
import json
import stat
import tarfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from nacl.exceptions import BadSignatureError
from nacl.signing import SigningKey, VerifyKey

from app.bundles.records import BundleLocked
from app.errors import CaseworkError
from app.names import file_name
from app.output.exports import hash_of
from database.errors import DamagedWorkspaceError, WrongPassphraseError
from database.files import keys
from database.files.chunks import CHUNK_BYTES
from database.files.encrypted import Altered, EncryptedFile, encrypted

FORMAT = 5
MOST_BYTES = 100 * 1024**3
MOST_CASE_BYTES = 256 * 1024**2
MOST_FILES = 20_000
START = b"trident-case-bundle"  # of an encrypted one, and the name of a plain one's first entry

_ENCRYPTED = START + b" encrypted\n"
_BLOCK = tarfile.BLOCKSIZE
_END = bytes(2 * _BLOCK)


class Malformed(Exception):
    """What is wrong with a bundle, worded to follow "it is damaged:"."""


class TooLarge(Exception):
    """Which limit a bundle passes, worded to follow its name."""


def packed(
    case: bytes,
    files: Iterable[tuple[str, int, Iterable[bytes]]],
    passphrase: str | None,
    signer: SigningKey | None = None,
) -> Iterator[bytes]:
    """Yield the bundle's bytes. Each of `files` is a SHA-256, a size and the file's chunks."""

    def plain() -> Iterator[bytes]:
        facts = _facts(FORMAT, len(case), hashlib.sha256(case).hexdigest())
        if signer:
            facts |= _signed(bytes(signer.verify_key), signer.sign(_message(facts)).signature)
        yield _opening(facts)
        yield from (_header("case.json", len(case)), case, _padding(len(case)))
        for sha256, size, chunks in files:
            yield _header(f"evidence/{sha256}", size)
            yield from chunks
            yield _padding(size)
        yield _END

    if passphrase is None:
        yield from plain()
    else:
        key = keys.Key.random()
        yield _ENCRYPTED + _one_line(keys.lock(key, passphrase))
        yield from encrypted(plain(), key.for_files)


def checked_size(case_bytes: int, sizes: Mapping[str, int]) -> int:
    """The size of the tar file for this case.json and these files. Raises `TooLarge`."""
    if case_bytes > MOST_CASE_BYTES:
        raise TooLarge(f"has more results than the limit of {MOST_CASE_BYTES // 1024**2} MB")
    if len(sizes) > MOST_FILES:
        raise TooLarge(f"has more recordings than the limit of {MOST_FILES:,}")
    entries = (_BLOCK, case_bytes, *sizes.values())
    return _within_limit(sum(_BLOCK + size + -size % _BLOCK for size in entries) + len(_END))


class BundleReader:
    """Call `case`, `expect`, `evidence` for each file in order, and `finish`."""

    def __init__(self, file: BinaryIO, name: str, size: int | None) -> None:
        self._file, self._name, self._size = file, name, size
        self._case_bytes = 0
        self.encrypted = size is None
        self.signer: bytes | None = None  # the public key, once `case` has checked its signature

    def case(self) -> Any:
        opening = self._read(2 * _BLOCK, exactly=False)
        if not opening.startswith(START):
            raise CaseworkError(
                f"{self._name} is not a case bundle. Choose a file that Trident exported."
            )
        facts = _parsed(opening[_BLOCK:], "its first entry")
        if not isinstance(facts, dict) or type(facts.get("format")) is not int:
            raise Malformed("its first entry can't be read")
        if facts["format"] > FORMAT:
            raise CaseworkError(
                f"{self._name} was made by a newer Trident (bundle format {facts['format']}). "
                "Update Trident to import it."
            )
        size, sha256 = facts.get("case_bytes"), facts.get("case_sha256")
        if type(size) is not int or size < 0 or facts["format"] < 1:
            raise Malformed("its first entry has changed")
        checked_size(size, {})
        expected = _facts(facts["format"], size, str(sha256))
        if "signer" in facts and facts["format"] > 1:
            self.signer, signature = _checked_signature(facts, _message(expected))
            expected |= _signed(self.signer, signature)
        if opening != _opening(expected):
            raise Malformed("its first entry has changed")
        self._case_bytes = size
        return _parsed(b"".join(self._entry("case.json", size, str(sha256))), "case.json")

    def expect(self, sizes: Mapping[str, int]) -> None:
        """Check the bundle's length, which exposes a cut or an extra entry before any is read."""
        size = checked_size(self._case_bytes, sizes)
        if self._size not in (None, size):
            raise Malformed(f"it has {self._size:,} bytes, and should have {size:,}")

    def evidence(self, sha256: str, size: int) -> Iterator[bytes]:
        return self._entry(f"evidence/{sha256}", size, sha256)

    def finish(self) -> None:
        if self._read(len(_END)) != _END or self._read(1, exactly=False):
            raise Malformed("it doesn't end as a bundle does")

    def _entry(self, name: str, size: int, sha256: str) -> Iterator[bytes]:
        if self._read(_BLOCK) != _header(name, size):
            raise Malformed(f"another entry stands where {name} should")
        digest = hashlib.sha256()
        for start in range(0, size, CHUNK_BYTES):
            digest.update(chunk := self._read(min(CHUNK_BYTES, size - start)))
            yield chunk
        if digest.hexdigest() != sha256 or self._read(-size % _BLOCK) != _padding(size):
            raise Malformed(f"{name} has changed")

    def _read(self, size: int, exactly: bool = True) -> bytes:
        with _explained(self._name):  # or staging would blame the workspace's disk
            content = self._file.read(size)
        if exactly and len(content) < size:
            raise Malformed("it is cut short")
        return content


@contextmanager
def opened(path: Path, passphrase: str | None) -> Iterator[BundleReader]:
    name = file_name(path)
    with _explained(name):
        facts = path.stat()
        if not stat.S_ISREG(facts.st_mode):
            raise CaseworkError(f"{name} is a folder, a pipe or a device. Choose a bundle's file.")
        _within_limit(facts.st_size - facts.st_size // 1000)  # encryption adds a little
        with path.open("rb") as file:
            first, lock, start = file.readline(len(_ENCRYPTED)), file.readline(4096), file.tell()
        if first == _ENCRYPTED:
            key = _key(name, lock, passphrase)
            content, size = EncryptedFile(path, key.for_files, start).open(), None
        else:
            content, size = path.open("rb"), facts.st_size
    with content:
        yield BundleReader(content, name, size)


def digest(path: Path) -> str:
    with _explained(file_name(path)):
        return hash_of(path)


def _key(name: str, lock: bytes, passphrase: str | None) -> keys.Key:
    if passphrase is None:
        raise BundleLocked(f"{name} is encrypted. Give the passphrase that its sender chose.")
    try:
        if _one_line(lock) != lock:
            raise ValueError
        return keys.unlocked(lock, passphrase, name)
    except (ValueError, RecursionError, DamagedWorkspaceError):
        raise Malformed("its key has changed") from None
    except WrongPassphraseError as error:
        raise BundleLocked(str(error)) from None


def _one_line(lock: bytes) -> bytes:
    return json.dumps(json.loads(lock)).encode() + b"\n"


def _within_limit(size: int) -> int:
    if size > MOST_BYTES:
        raise TooLarge(f"is larger than the limit of {MOST_BYTES // 1024**3} GB")
    return size


def _facts(format_: int, case_bytes: int, case_sha256: str) -> dict[str, Any]:
    return {"format": format_, "case_bytes": case_bytes, "case_sha256": case_sha256}


def _message(facts: dict[str, Any]) -> bytes:
    return START + b"\n" + json.dumps(facts).encode()


def _signed(public_key: bytes, signature: bytes) -> dict[str, str]:
    return {"signer": public_key.hex(), "signature": signature.hex()}


def _checked_signature(facts: dict[str, Any], message: bytes) -> tuple[bytes, bytes]:
    try:
        public_key, signature = bytes.fromhex(facts["signer"]), bytes.fromhex(facts["signature"])
        VerifyKey(public_key).verify(message, signature)
    except (BadSignatureError, ValueError, TypeError, KeyError):
        raise Malformed("it has changed since it was signed") from None
    return public_key, signature


def _opening(facts: dict[str, Any]) -> bytes:
    return _header(f"{START.decode()}.json", _BLOCK) + json.dumps(facts).encode().ljust(_BLOCK)


def _header(name: str, size: int) -> bytes:
    entry = tarfile.TarInfo(name)
    entry.size, entry.mode = size, 0o600
    return entry.tobuf(tarfile.USTAR_FORMAT)


def _padding(size: int) -> bytes:
    return bytes(-size % _BLOCK)


def _parsed(content: bytes, what: str) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        raise Malformed(f"{what} can't be read") from None


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Altered:
        raise Malformed("it has changed since it was encrypted") from None
    except OSError as error:
        raise CaseworkError(
            f"{name} can't be read: {error.strerror}. Check the path and its permissions."
        ) from error
