"""Backing a workspace up, and restoring it. docs/backup.md describes the folder."""

import errno
import hashlib
import json
import os
import re
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import select

from app.audit import record_export
from app.errors import CaseworkError
from app.job import Job
from app.names import clean_examiner
from app.verify import verify_folder
from app.workspace import Workspace
from database import audit, keys, private
from database.privacy import is_erased
from database.private import delete
from database.store import DATABASE, Store
from database.tables import RecordingRow

_LIST = "backup.json"
_FORMAT = 1
_CHUNK_BYTES = 1024**2
_ATTEMPTS = 5  # an erasure can take a file between the database's copy and its own
_EVIDENCE = re.compile(r"evidence/[0-9a-f]{2}/[0-9a-f]{64}(\.enc)?")


@dataclass(frozen=True)
class Backup:
    folder: Path
    made_at: datetime
    sha256: str  # of its list of files, which holds the hash of each
    evidence_files: int
    size_bytes: int
    encrypted: bool
    damages: int = 0  # that the workspace already had


@dataclass(frozen=True)
class Restored:
    folder: Path
    backup: Backup
    set_aside: Path | None  # where the workspace that stood there now is
    notes: tuple[str, ...] = ()  # always show them


class DamagedWorkspace(CaseworkError):
    """The workspace doesn't verify, so it is backed up only `despite_damage`."""


def back_up(
    workspace: Workspace,
    folder: Path,
    job: Job | None = None,
    *,
    examiner: str = "",
    despite_damage: bool = False,
) -> Backup:
    """Into a new or empty folder, which appears only once the copy has been verified."""
    job, examiner, folder = job or Job(), clean_examiner(examiner), folder.expanduser().resolve()
    store = workspace.store
    with _explained(folder):
        _check_apart(folder, store.folder)
        if _occupied(folder):
            raise CaseworkError(f"{folder} already exists and isn't empty. Choose a new name.")
        with _unfinished(folder) as copy:
            made_at, files = _copy_workspace(store, copy, job.part(0, 2))
            damages = verify_folder(copy, job.part(1, 2), passphrase=store.key).damages
            if damages and not despite_damage:
                raise DamagedWorkspace(
                    f"No backup was made, because the copy doesn't verify. {damages[0].text} "
                    "Verify the workspace. To copy it as it is, add --despite-damage, and keep "
                    "your earlier backups."
                )
            listed = {
                "format": _FORMAT,
                "made_at": made_at.isoformat(),
                "damages": len(damages),
                "size_bytes": sum((copy / name).stat().st_size for name in files),
                "files": files,
            }
            _write(copy / _LIST, iter([_encoded(listed)]))
            job.check()
            _put_in_place(copy, folder)
    backup = describe_backup(folder)
    record_export(workspace, "backup", backup.sha256, examiner=examiner)
    return backup


def describe_backup(folder: Path) -> Backup:
    """What it says of itself. `restore` checks that."""
    return _read_list(folder.expanduser().resolve())[0]


def restore(
    backup: Path,
    folder: Path,
    job: Job | None = None,
    *,
    passphrase: str | keys.Key | None = None,
    set_aside: bool = False,
    examiner: str = "",
) -> Restored:
    """As a workspace in a new or empty folder, which appears only once it has been verified.

    With `set_aside`, a workspace that stands there is renamed at the last moment. Nothing is
    ever deleted.
    """
    job, examiner, folder = job or Job(), clean_examiner(examiner), folder.expanduser().resolve()
    found, files = _read_list(backup.expanduser().resolve())
    with _explained(folder):
        _check_apart(folder, found.folder)
        _check_destination(folder, set_aside)
        _check_sizes(found, files)
        if found.encrypted and passphrase is None and (ask := keys.key_source.get(None)):
            passphrase = ask(found.folder)
        key = keys.unlock(found.folder, passphrase) if found.encrypted else None
        with _unfinished(folder) as copy:
            for index, (name, sha256) in enumerate(files.items()):
                part = job.part(0, 2).part(index, len(files))
                part.report(f"Restoring file {index + 1:,} of {len(files):,}")
                if _copy(found.folder / name, copy / name, job) != sha256:
                    raise _damaged(found.folder, f"{name} has changed")
                if name in (DATABASE, keys.KEY_FILE):
                    (copy / name).chmod(stat.S_IRUSR | stat.S_IWUSR)
            damages = verify_folder(copy, job.part(1, 2), passphrase=key).damages
            if len(damages) > found.damages:
                raise _damaged(found.folder, damages[0].text.rstrip("."))
            with Store(copy, create=False, passphrase=key).writing() as session:
                made = f"{found.made_at:%Y-%m-%d %H:%M:%S} UTC"
                audit.record(
                    session, audit.Action.RESTORE, examiner=examiner, backup=found.sha256, made=made
                )
            job.check()
            _check_destination(folder, set_aside)
            aside = _swap(copy, folder)
    restored = Restored(folder, found, aside)
    return replace(restored, notes=tuple(_cautions(restored)))


def _copy_workspace(store: Store, copy: Path, job: Job) -> tuple[datetime, dict[str, str]]:
    """The database at one moment, and the evidence files that it then named. Those never change."""
    held: dict[str, str] = {}
    lost: set[str] = set()
    for _ in range(_ATTEMPTS):
        job.report("Copying the database")
        for name in (DATABASE, keys.KEY_FILE):
            delete(copy / name)
        made_at, files = datetime.now(UTC), {}
        store.copy_database(copy / DATABASE)
        (copy / DATABASE).chmod(stat.S_IRUSR)  # so that opening a backup can't change it
        with (copy / DATABASE).open("rb") as file:
            files[DATABASE] = hashlib.file_digest(file, "sha256").hexdigest()
        if store.key:
            files[keys.KEY_FILE] = _copy(store.folder / keys.KEY_FILE, copy / keys.KEY_FILE, job)
        with Store(copy, False, store.key, untouched=True).reading() as session:
            hashes = session.scalars(select(RecordingRow.sha256)).all()
        paths = [store.evidence.path(sha256) for sha256 in hashes if not is_erased(sha256)]
        names = {path.relative_to(store.folder).as_posix() for path in paths}
        for name in held.keys() - names:
            delete(copy / name)
            del held[name]
        for index, name in enumerate(waiting := sorted(names - held.keys())):
            job.part(index, len(waiting)).report(f"Copying file {index + 1:,} of {len(waiting):,}")
            try:
                held[name] = _copy(store.folder / name, copy / name, job)
            except _Unreadable:
                delete(copy / name)
        lost, lost_before = names - held.keys(), lost
        if lost <= lost_before:  # none, or none by an erasure: verifying will name them
            break
    return made_at, files | held


class _Unreadable(CaseworkError):
    pass


def _copy(source: Path, target: Path, job: Job) -> str:
    """Returns the SHA-256 of the bytes, which are encrypted if the workspace is."""

    def chunks() -> Iterator[bytes]:
        try:
            with source.open("rb") as file:
                while chunk := file.read(_CHUNK_BYTES):
                    job.check()
                    yield chunk
        except OSError as error:
            raise _Unreadable(
                f"{source} can't be read: {error.strerror}. Check its disk."
            ) from None

    return _write(target, chunks())


def _write(target: Path, chunks: Iterator[bytes]) -> str:
    private.make_folder(target.parent)
    digest = hashlib.sha256()
    with private.create(target) as file:
        for chunk in chunks:
            digest.update(chunk)
            file.write(chunk)
        file.flush()
        os.fsync(file.fileno())
    target.chmod(stat.S_IRUSR)
    return digest.hexdigest()


def _encoded(listed: dict) -> bytes:
    checksum = hashlib.sha256(json.dumps(listed).encode()).hexdigest()
    return json.dumps({**listed, "checksum": checksum}, indent=1).encode()


def _read_list(folder: Path) -> tuple[Backup, dict[str, str]]:
    try:
        content = (folder / _LIST).read_bytes()
        listed = json.loads(content)
        if listed["format"] > _FORMAT:
            raise CaseworkError(f"{folder} was made by a newer Trident. Update Trident.")
        files = listed["files"]
        evidence = files.keys() - {DATABASE, keys.KEY_FILE}
        del listed["checksum"]
        if _encoded(listed) != content or not all(map(_EVIDENCE.fullmatch, evidence)):
            raise ValueError
        made_at, sha256 = datetime.fromisoformat(listed["made_at"]), hashlib.sha256(content)
        facts = len(evidence), int(listed["size_bytes"]), keys.KEY_FILE in files
        return Backup(folder, made_at, sha256.hexdigest(), *facts, int(listed["damages"])), files
    except OSError as error:
        raise CaseworkError(
            f"{folder} is not a backup: its {_LIST} can't be read ({error.strerror}). "
            "Choose the folder that the backup made."
        ) from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise _damaged(folder, f"{_LIST} has changed") from None


def _check_sizes(backup: Backup, files: dict[str, str]) -> None:
    """Finds a copy that was cut short, before any time is spent on it."""
    for name in (DATABASE, *files):
        if name not in files or not (backup.folder / name).is_file():
            raise _damaged(backup.folder, f"{name} is missing")
    if sum((backup.folder / name).stat().st_size for name in files) != backup.size_bytes:
        raise _damaged(backup.folder, "its files haven't the size that they had")


def _damaged(backup: Path, how: str) -> CaseworkError:
    return CaseworkError(
        f"The backup {backup} is damaged: {how}. Nothing was restored. Use another backup."
    )


def _cautions(restored: Restored) -> Iterator[str]:
    yield (
        "Whatever was done after the backup is undone, erasures included. "
        "Erase again anyone who has been erased since."
    )
    if restored.backup.damages:
        yield "The workspace was already damaged when it was backed up. Verify it to see how."
    if restored.set_aside:
        yield (
            f"The earlier workspace is now {restored.set_aside}. It holds names and recordings "
            "that no erasure will reach, so delete it once you no longer need it."
        )


def _occupied(folder: Path) -> bool:
    return folder.exists() and (not folder.is_dir() or any(folder.iterdir()))


def _check_apart(target: Path, source: Path) -> None:
    source = source.resolve()
    if target.is_relative_to(source) or source.is_relative_to(target):
        raise CaseworkError(
            f"{target} and {source} lie one within the other. "
            "Keep a backup and its workspace apart."
        )
    if os.path.ismount(target):
        raise CaseworkError(f"{target} is a whole disk. Name a new folder on it.")


def _check_destination(folder: Path, set_aside: bool) -> None:
    if not _occupied(folder):
        return
    is_workspace = (folder / DATABASE).exists() or any(folder.glob("evidence/[0-9a-f][0-9a-f]"))
    if not is_workspace or (folder / _LIST).exists():
        raise CaseworkError(f"{folder} already exists and isn't empty. Choose a new folder.")
    if not set_aside:
        raise CaseworkError(
            f"There is a workspace in {folder}, and a restore never overwrites one. "
            "Choose a new folder, or have that one renamed with --set-aside."
        )


@contextmanager
def _unfinished(folder: Path) -> Iterator[Path]:
    """A folder beside it, which is deleted unless it was put in place."""
    copy = folder.with_name(f"{folder.name[:60]}.unfinished-{secrets.token_hex(4)}")
    private.make_folder(copy)
    try:
        yield copy
    finally:
        for path in [path for path in copy.rglob("*") if path.is_file()]:
            delete(path)
        shutil.rmtree(copy, ignore_errors=True)


def _put_in_place(copy: Path, folder: Path) -> None:
    private.flush_folders(copy, *(path for path in copy.rglob("*") if path.is_dir()))
    if folder.exists():
        folder.rmdir()  # fails if anything has been put there meanwhile
    copy.rename(folder)
    private.flush_folders(folder.parent)


def _swap(copy: Path, folder: Path) -> Path | None:
    aside = None
    if _occupied(folder):
        moment = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        aside = folder.rename(folder.with_name(f"{folder.name[:60]}.set-aside-{moment}"))
    try:
        _put_in_place(copy, folder)
    except OSError:
        if aside:
            aside.rename(folder)
        raise
    return aside


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = "Free some space" if error.errno == errno.ENOSPC else "Check the path"
        raise CaseworkError(
            f"{folder} can't be written: {error.strerror}. {advice}, or choose another place."
        ) from error
