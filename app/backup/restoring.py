"""Making a workspace of a backup, without overwriting anything."""

import secrets
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from app.audit.verify import verify_folder
from app.backup.erasures import ErasedAgain, erase_again
from app.backup.folders import check_apart, copy_file, explained, occupied, put_in_place
from app.backup.later_erasures import is_workspace, read_erasures, renamed_prefix
from app.backup.manifest import LIST, Backup, damaged, read_list
from app.errors import CaseworkError
from app.job import Job
from app.names import clean_examiner
from app.outcome.numbers import counted, utc_to_second
from database import audit
from database.files import keys, unfinished
from database.store import DATABASE, Store

_UNDONE = "The work that was done after the backup is undone."


@dataclass(frozen=True)
class Restored:
    folder: Path
    backup: Backup
    set_aside: Path | None  # where the workspace that stood there now is
    notes: tuple[str, ...] = ()  # always show them


def restore(
    backup: Path,
    folder: Path,
    job: Job | None = None,
    *,
    passphrase: str | keys.Key | None = None,
    set_aside: bool = False,
    examiner: str = "",
    erasures_from: Sequence[Path] = (),
) -> Restored:
    """Restore a backup to a new or empty folder, which appears only once it has verified.

    With `set_aside`, a workspace that stands there is renamed at the last moment, and nothing of it
    is deleted. Later erasures are made again: those of that workspace, of the one that was backed
    up, and of `erasures_from`. `passphrase` opens the backup, or else those workspaces.
    """
    job, examiner, folder = job or Job(), clean_examiner(examiner), folder.expanduser().resolve()
    for each in (backup.expanduser(), folder):
        unfinished.refuse(each)
    found, files = read_list(backup.expanduser().resolve())
    with explained(folder):
        check_apart(folder, found.folder)
        _check_destination(folder, set_aside)
        _check_sizes(found, files)
        if found.encrypted and passphrase is None and (ask := keys.key_source.get(None)):
            passphrase = ask(found.folder)
        key = keys.unlock(found.folder, passphrase) if found.encrypted else None
        was_encrypted, passphrases = keys.is_encrypted(folder), [*filter(None, (key, passphrase))]
        optional = [_a_workspace(each) for each in erasures_from]
        required = [folder, *filter(None, [found.workspace])]
        unfinished.sweep_beside(found.folder, *required, *optional)
        with unfinished.copy_for(folder) as copy:
            for index, (name, sha256) in enumerate(files.items()):
                part = job.part(0, 2).part(index, len(files))
                part.report(f"Restoring file {index + 1:,} of {len(files):,}")
                if copy_file(found.folder / name, copy / name, job) != sha256:
                    raise damaged(found.folder, f"{name} has changed")
                if name in (DATABASE, keys.KEY_FILE):
                    (copy / name).chmod(stat.S_IRUSR | stat.S_IWUSR)
            damages = verify_folder(copy, job.part(1, 2), passphrase=key).damages
            if len(damages) > found.damages:
                raise damaged(found.folder, damages[0].text.rstrip("."))
            store = Store(copy, create=False, passphrase=key or "")
            job.part(2, 2).report("Applying the later erasures")
            later = read_erasures(store, required, optional, passphrases)
            _record(store, found, later.complete, examiner)
            erased = erase_again(store, later.histories, examiner)
            job.check()
            _check_destination(folder, set_aside)
            renamed = _swap(copy, folder)
    restored = Restored(folder, found, renamed)
    notes = (_UNDONE, *_of_erasures(erased), *later.notes, *_cautions(restored, was_encrypted))
    return replace(restored, notes=notes)


def _record(store: Store, backup: Backup, erasures_known: bool, examiner: str) -> None:
    with store.writing() as session:
        audit.record(
            session,
            audit.Action.RESTORE,
            examiner=examiner,
            backup=backup.sha256,
            made=utc_to_second(backup.made_at),
            later_erasures=None if erasures_known else "unknown",  # `log.continues` reads it
        )


def _a_workspace(folder: Path) -> Path:
    unfinished.refuse(folder.expanduser())
    if not is_workspace(folder.expanduser()):
        raise CaseworkError(f"There is no workspace in {folder} to take erasures from.")
    return folder.expanduser().resolve()


def _check_sizes(backup: Backup, files: dict[str, str]) -> None:
    """Finds a copy that was cut short, before any time is spent on it."""
    for name in (DATABASE, *files):
        if name not in files or not (backup.folder / name).is_file():
            raise damaged(backup.folder, f"{name} is missing")
    if sum((backup.folder / name).stat().st_size for name in files) != backup.size_bytes:
        raise damaged(backup.folder, "its files haven't the size that they had")


def _of_erasures(erased: Sequence[ErasedAgain]) -> Iterator[str]:
    for each in erased:
        people = f"{each.people:,} of the cases' own people, " if each.people else ""
        yield (
            f"Erased again: {counted(each.suspects, 'suspect')}, {people}"
            f"{counted(each.calls, 'archived call')} and {counted(each.files, 'recording')}."
        )
        if each.mentions_left:
            yield (
                f"Texts hold {counted(each.mentions_left, 'mention')} of an erased name that "
                "nobody chose to erase. `trident erase --also NAME` offers them."
            )


def _cautions(restored: Restored, was_encrypted: bool) -> Iterator[str]:
    if was_encrypted and not restored.backup.encrypted:
        yield "The backup is older than the workspace's encryption. Encrypt the workspace again."
    if restored.backup.damages:
        yield "The workspace was already damaged when it was backed up. Verify it to see how."
    if restored.set_aside:
        yield (
            f"The earlier workspace is now {restored.set_aside}. It holds names and recordings "
            "that no erasure will reach, so delete it once you no longer need it."
        )


def _check_destination(folder: Path, set_aside: bool) -> None:
    if not occupied(folder):
        return
    has_casework = is_workspace(folder) or any(folder.glob("evidence/[0-9a-f][0-9a-f]"))
    if not has_casework or (folder / LIST).exists():
        raise CaseworkError(f"{folder} already exists and isn't empty. Choose a new folder.")
    if not set_aside:
        raise CaseworkError(
            f"There is a workspace in {folder}, and a restore never overwrites one. "
            "Choose a new folder, or have that one renamed with --set-aside."
        )


def _swap(copy: Path, folder: Path) -> Path | None:
    renamed = None
    if occupied(folder):
        moment = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        renamed = folder.rename(folder.with_name(renamed_prefix(folder) + moment))
    try:
        put_in_place(copy, folder)
    except OSError:
        if renamed:
            renamed.rename(folder)
        raise
    return renamed
