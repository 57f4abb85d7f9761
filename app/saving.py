"""Writes a file whole or not at all, and never over a file of another kind."""

import hashlib
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from app.errors import CaseworkError
from database import private


def check_replaceable(path: Path, kind: str, start: bytes) -> None:
    """A slip of the keyboard must not cost a recording or a database. `kind` starts so."""
    with _explained(path):
        if not path.parent.is_dir():
            raise CaseworkError(
                f"{path} can't be written: there is no folder {path.parent}. "
                "Create it, or choose another."
            )
        if path.exists() and not (path.is_file() and _starts_or_is_empty(path, start)):
            raise CaseworkError(f"{path} already exists and isn't {kind}. Choose another name.")


def write_whole(
    content: bytes | Iterable[bytes], path: Path, announce: Callable[[str], None] = lambda _: None
) -> str:
    """Returns its SHA-256. `announce` gets that just before the file appears, and may raise."""
    partial, digest = path.with_name(f".{secrets.token_hex(8)}.part"), hashlib.sha256()
    with _explained(path):
        try:
            with private.create(partial) as file:
                for chunk in [content] if isinstance(content, bytes) else content:
                    digest.update(chunk)
                    file.write(chunk)
                file.flush()
                private.flush(file.fileno())
            announce(digest.hexdigest())
            partial.replace(path)
        finally:
            with suppress(OSError):
                partial.unlink()
    return digest.hexdigest()


def _starts_or_is_empty(path: Path, start: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(start)) in (start, b"")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CaseworkError(
            f"{path} can't be written: {error.strerror}. "
            "Close it if another program has it open, or choose another place."
        ) from error
