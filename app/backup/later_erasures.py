"""Finding the workspaces that know what was erased after a backup was made."""

import glob
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from database.damage import UnreadableDatabase, expecting_damage
from database.erasure.history import ErasureHistory
from database.errors import (
    NewerWorkspaceError,
    PassphraseError,
    WrongPassphraseError,
)
from database.files import keys
from database.files.keys import Key
from database.queries import log
from database.store import DATABASE, Store

_UNKNOWN = (
    "The workspace that the backup was made of wasn't found or can't be read, so its later "
    "erasures are undone. Restore it again with --erasures-from, or erase those people again."
)


@dataclass(frozen=True)
class LaterErasures:
    histories: list[ErasureHistory]
    complete: bool  # one history is from a workspace whose log continues the backup's
    notes: list[str]  # on what couldn't be read


def is_workspace(folder: Path) -> bool:
    return (folder / DATABASE).exists()


def renamed_prefix(folder: Path) -> str:
    """How the name starts that a restore gives to the workspace that it replaces."""
    return f"{folder.name[:60]}.set-aside-"


def read_erasures(
    copy: Store,
    required: Sequence[Path],
    optional: Iterable[Path],
    passphrases: Sequence[str | Key],
) -> LaterErasures:
    """Read what each workspace has erased, without changing any.

    Only a workspace whose log continues that of the restored `copy` can tell all that was erased
    since. One whose log branched off earlier may still share suspects, so its erasures count too.

    A wrong passphrase raises for a `required` workspace, and gives a note for an `optional` one.
    Workspaces that earlier restores renamed are read too, because only they record an erasure of
    someone whom that earlier backup lacked.
    """
    renamed = (
        path for own in required for path in own.parent.glob(f"{glob.escape(renamed_prefix(own))}*")
    )
    with copy.reading() as session:
        backed_up = log.last_work(session)
    found, complete, notes = [], False, []
    for folder in dict.fromkeys([*required, *optional, *sorted(renamed)]):
        if not is_workspace(folder):
            continue
        try:
            with expecting_damage():
                key = _key(folder, passphrases)
                store = Store(folder, create=False, passphrase=key, untouched=True)
                with store.reading() as session:
                    found.append(ErasureHistory.read(session))
                    complete |= log.continues(session, backed_up)
        except PassphraseError as error:
            if folder in required:
                raise PassphraseError(
                    f"Nothing was restored, because the later erasures of {folder} can't be read. "
                    f"{error} If that passphrase is lost, move the workspace away first."
                ) from None
            notes.append(_unread(folder, "it has another passphrase"))
        except NewerWorkspaceError:
            notes.append(_unread(folder, "a newer Trident wrote it"))
        except UnreadableDatabase:
            notes.append(_unread(folder, "it is damaged"))
    return LaterErasures(found, complete, notes if complete else [*notes, _UNKNOWN])


def _key(folder: Path, passphrases: Sequence[str | Key]) -> str | Key | None:
    """A backup's key fits its workspace, even after a change of passphrase."""
    if not keys.is_encrypted(folder):
        return ""  # so that nobody is asked for one
    for passphrase in passphrases:
        with suppress(WrongPassphraseError):
            return keys.unlock(folder, passphrase)
    return None


def _unread(folder: Path, why: str) -> str:
    return (
        f"The erasures of {folder} can't be read, because {why}. "
        "Erase again anyone who was erased there after the backup."
    )
