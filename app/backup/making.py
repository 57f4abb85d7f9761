"""Copying a workspace that may be in use."""

import stat
from datetime import UTC, datetime
from pathlib import Path

from app.audit import record_export
from app.audit.verify import verify_folder
from app.backup.folders import (
    UnreadableFile,
    check_apart,
    copy_file,
    explained,
    occupied,
    put_in_place,
    write_file,
)
from app.backup.manifest import FORMAT, LIST, Backup, describe_backup, encoded
from app.errors import CaseworkError
from app.job import Job
from app.names import clean_examiner
from app.output.exports import hash_of
from app.workspace import DEMO_MARK, Workspace
from database.errors import WorkspaceError
from database.files import keys, unfinished
from database.files.private import delete
from database.queries import recordings
from database.store import DATABASE, Store

_ATTEMPTS = 5  # an erasure can take a file between the database's copy and its own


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
    """Copy the workspace to a new or empty folder, which appears once the copy has verified."""
    job, examiner, folder = job or Job(), clean_examiner(examiner), folder.expanduser().resolve()
    store = workspace.store
    with explained(folder):
        unfinished.refuse(folder)
        check_apart(folder, store.folder)
        if occupied(folder):
            raise CaseworkError(f"{folder} already exists and isn't empty. Choose a new name.")
        unfinished.sweep_beside(folder, store.folder)
        with unfinished.copy_for(folder) as copy:
            made_at, files = _copy_workspace(store, copy, job.part(0, 2))
            if workspace.is_demo:  # or the restored copy would refuse its own voices
                files[DEMO_MARK] = copy_file(store.folder / DEMO_MARK, copy / DEMO_MARK, job)
            damages = verify_folder(copy, job.part(1, 2), passphrase=store.key).damages
            if damages and not despite_damage:
                raise DamagedWorkspace(
                    f"No backup was made, because the copy doesn't verify. {damages[0].text} "
                    "Verify the workspace. To copy it as it is, add --despite-damage, and keep "
                    "your earlier backups."
                )
            listed = {
                "format": FORMAT,
                "made_at": made_at.isoformat(),
                "workspace": str(store.folder.resolve()),
                "damages": len(damages),
                "size_bytes": sum((copy / name).stat().st_size for name in files),
                "files": files,
            }
            write_file(copy / LIST, [encoded(listed)])
            job.check()
            put_in_place(copy, folder)
    backup = describe_backup(folder)
    try:  # last, since a workspace that can't be written to is the one that most needs a backup
        record_export(workspace, "backup", backup.sha256, examiner=examiner)
    except WorkspaceError as error:
        raise WorkspaceError(
            f"The backup {folder} is complete, but it isn't in the log. {error}"
        ) from error
    return backup


def _copy_workspace(store: Store, copy: Path, job: Job) -> tuple[datetime, dict[str, str]]:
    """Copy the database and the evidence that it names. Returns the time and each hash."""
    held: dict[str, str] = {}
    lost: set[str] = set()
    for _ in range(_ATTEMPTS):
        job.report("Copying the database")
        for name in (DATABASE, keys.KEY_FILE):
            delete(copy / name)
        made_at, files = datetime.now(UTC), {}
        store.copy_database(copy / DATABASE)
        (copy / DATABASE).chmod(stat.S_IRUSR)  # so that opening a backup can't change it
        files[DATABASE] = hash_of(copy / DATABASE)
        if store.key:
            files[keys.KEY_FILE] = copy_file(
                store.folder / keys.KEY_FILE, copy / keys.KEY_FILE, job
            )
        with Store(copy, create=False, passphrase=store.key, untouched=True).reading() as session:
            hashes = recordings.kept_hashes(session)
        paths = [store.evidence.path(sha256) for sha256 in hashes]
        names = {path.relative_to(store.folder).as_posix() for path in paths}
        for name in held.keys() - names:
            delete(copy / name)
            del held[name]
        for index, name in enumerate(waiting := sorted(names - held.keys())):
            job.part(index, len(waiting)).report(f"Copying file {index + 1:,} of {len(waiting):,}")
            try:
                held[name] = copy_file(store.folder / name, copy / name, job)
            except UnreadableFile:
                delete(copy / name)
        lost, lost_before = names - held.keys(), lost
        if lost <= lost_before:  # no erasure explains what is missing, so verifying will name it
            break
    return made_at, files | held
