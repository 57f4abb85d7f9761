"""Filling a folder that gets its name only once it is whole."""

import errno
import hashlib
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from app.errors import CaseworkError
from app.job import Job
from database.files import private
from database.files.chunks import read_chunks


class UnreadableFile(CaseworkError):
    pass


def copy_file(source: Path, target: Path, job: Job) -> str:
    """Copy a file as it is stored, encrypted or not, and return the SHA-256 of those bytes."""
    digest = hashlib.sha256()

    def chunks() -> Iterator[bytes]:
        try:
            with source.open("rb") as file:
                for chunk in read_chunks(file, job.check):
                    digest.update(chunk)
                    yield chunk
        except OSError as error:
            raise UnreadableFile(
                f"{source} can't be read: {error.strerror}. Check its disk."
            ) from None

    write_file(target, chunks())
    return digest.hexdigest()


def write_file(target: Path, chunks: Iterable[bytes]) -> None:
    private.make_folder(target.parent)
    private.write(target, chunks)
    target.chmod(stat.S_IRUSR)


def occupied(folder: Path) -> bool:
    return folder.exists() and (not folder.is_dir() or any(folder.iterdir()))


def check_apart(target: Path, source: Path) -> None:
    source = source.resolve()
    if target.is_relative_to(source) or source.is_relative_to(target):
        raise CaseworkError(
            f"{target} and {source} lie one within the other. "
            "Keep a backup and its workspace apart."
        )
    if os.path.ismount(target):
        raise CaseworkError(f"{target} is a whole disk. Name a new folder on it.")


def put_in_place(copy: Path, folder: Path) -> None:
    private.flush_folders(copy, *(path for path in copy.rglob("*") if path.is_dir()))
    if folder.exists():
        folder.rmdir()  # fails if anything has been put there meanwhile
    copy.rename(folder)
    private.flush_folders(folder.parent)


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = "Free some space" if error.errno == errno.ENOSPC else "Check the path"
        raise CaseworkError(
            f"{folder} can't be written: {error.strerror}. {advice}, or choose another place."
        ) from error
