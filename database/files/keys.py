"""A workspace's random key, which its key file holds locked under the passphrase.

The passphrase goes through Argon2id, and the lock is libsodium's secret box.
"""

import hashlib
import hmac
import json
import os
import secrets
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from nacl.exceptions import CryptoError
from nacl.pwhash import argon2id
from nacl.secret import SecretBox

from database.errors import (
    DamagedWorkspaceError,
    NewerWorkspaceError,
    PassphraseError,
    WorkspaceError,
    WrongPassphraseError,
)
from database.files import private
from database.files.drafts import replacing

KEY_FILE = "trident.key"
SHORTEST_PASSPHRASE = 8
_FORMAT = 1
_MOST_BYTES = 65536
_COST = (argon2id.OPSLIMIT_MODERATE, argon2id.MEMLIMIT_MODERATE)  # 3 passes over 256 MiB


@dataclass(frozen=True)
class Key:
    """A workspace's secret. The database, the files and their names each get a subkey."""

    secret: bytes = field(repr=False)

    @classmethod
    def random(cls) -> Self:
        return cls(secrets.token_bytes(SecretBox.KEY_SIZE))

    @property
    def for_database(self) -> bytes:
        return self._subkey("database")

    @property
    def for_files(self) -> bytes:
        return self._subkey("files")

    @property
    def label(self) -> str:
        """Tells keys apart, and reveals nothing of them."""
        return self._subkey("label").hex()

    def name_for(self, sha256: str) -> str:
        """An evidence file's name on disk, which reveals its hash to nobody without the key."""
        return hmac.new(self._subkey("names"), sha256.encode(), "sha256").hexdigest()

    def _subkey(self, use: str) -> bytes:
        return hmac.digest(self.secret, use.encode(), "sha256")


# Asked about a folder whenever a workspace is opened without a passphrase.
key_source: ContextVar[Callable[[Path], str | Key | None]] = ContextVar("key_source")


def is_encrypted(folder: Path) -> bool:
    return os.path.exists(folder / KEY_FILE)  # noqa: PTH110 (never raises)


def check_new_passphrase(passphrase: str) -> None:
    if len(_normal(passphrase).strip()) < SHORTEST_PASSPHRASE:
        raise PassphraseError(
            f"A passphrase needs at least {SHORTEST_PASSPHRASE} characters. "
            "Choose five or more unrelated words."
        )
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in passphrase):
        raise PassphraseError("A passphrase must be one line of text that can be typed again.")


def lock(key: Key, passphrase: str) -> bytes:
    """The contents of a key file."""
    check_new_passphrase(passphrase)
    salt = secrets.token_bytes(argon2id.SALTBYTES)
    fields = {
        "format": _FORMAT,
        "passes": _COST[0],
        "memory_bytes": _COST[1],
        "salt": salt.hex(),
        "locked_key": _box(passphrase, salt, *_COST).encrypt(key.secret).hex(),
        "label": key.label,
    }
    return json.dumps({**fields, "checksum": _checksum(fields)}, indent=1).encode()


@contextmanager
def writing_key_file(folder: Path, content: bytes) -> Iterator[None]:
    """Write a key file to the disk. It takes effect when the block ends without an error."""
    try:
        with replacing(folder / KEY_FILE) as draft:
            private.write(draft, [content])
            yield
    except OSError as error:
        raise WorkspaceError(
            f"{folder / KEY_FILE} can't be written: {error.strerror}. The passphrase wasn't set. "
            "Check the disk's free space and the folder's permissions."
        ) from error


def unlock(folder: Path, passphrase: str | Key | None) -> Key:
    """The key of an encrypted workspace."""
    path = folder / KEY_FILE
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES)
        return unlocked(content, passphrase, f"the workspace {folder}")
    except OSError as error:
        raise WorkspaceError(
            f"{path} can't be read: {error.strerror}. Check its permissions."
        ) from error
    except DamagedWorkspaceError as error:
        raise DamagedWorkspaceError(f"{error} Put back the {KEY_FILE} of a backup.") from None


def unlocked(content: bytes, passphrase: str | Key | None, what: str) -> Key:
    """The key that `lock` locked in `content`. Error messages call it the key of `what`."""
    fields = _fields(content, what)
    if passphrase is None:
        raise PassphraseError(f"A passphrase is needed, because {what} is encrypted.")
    if isinstance(passphrase, Key):
        if passphrase.label == fields["label"]:
            return passphrase
    else:
        box = _box(passphrase, fields["salt"], fields["passes"], fields["memory_bytes"])
        with suppress(CryptoError):
            return Key(box.decrypt(fields["locked_key"]))
    raise WrongPassphraseError(
        f"That is not the passphrase of {what}. Check the keyboard layout and Caps Lock."
    )


def _fields(content: bytes, what: str) -> dict:
    """Parse a key file. Its checksum tells damage from a wrong passphrase."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        fields = json.loads(content)
        sound = fields.pop("checksum") == _checksum(fields)
        if sound and fields["format"] > _FORMAT:
            raise NewerWorkspaceError(
                f"A newer Trident encrypted {what}, which was left untouched. "
                "Update Trident to open it."
            )
        fields |= {name: bytes.fromhex(fields[name]) for name in ("salt", "locked_key")}
        if (
            sound
            and isinstance(fields["label"], str)
            and argon2id.OPSLIMIT_MIN <= fields["passes"] <= argon2id.OPSLIMIT_SENSITIVE
            and argon2id.MEMLIMIT_MIN <= fields["memory_bytes"] <= argon2id.MEMLIMIT_SENSITIVE
            and len(fields["salt"]) == argon2id.SALTBYTES
        ):
            return fields
    raise DamagedWorkspaceError(f"The key of {what} is damaged.")


def _checksum(fields: dict) -> str:
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()


def _normal(passphrase: str) -> str:
    """Keyboards and systems differ in how they compose accents and full-width letters."""
    return unicodedata.normalize("NFKC", passphrase)


def _box(passphrase: str, salt: bytes, passes: int, memory_bytes: int) -> SecretBox:
    text = _normal(passphrase).encode(errors="surrogatepass")
    try:
        return SecretBox(argon2id.kdf(SecretBox.KEY_SIZE, text, salt, passes, memory_bytes))
    except CryptoError as error:
        raise WorkspaceError(
            f"A passphrase takes {memory_bytes // 1024**2} MB of memory to check. "
            "Close another program and try again."
        ) from error
