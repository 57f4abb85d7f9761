"""Finding the workspaces that know what was erased after a backup was made."""

import glob
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from database.damage import Unreadable, expecting_damage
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
    known: bool  # one of them is of a workspace whose log continues the backup's
    notes: list[str]  # on what couldn't be read


def is_workspace(folder: Path) -> bool:
    return (folder / DATABASE).exists()


def aside_prefix(folder: Path) -> str:
    return f"{folder.name[:60]}.set-aside-"


def read_erasures(
    copy: Store, needed: Sequence[Path], further: Iterable[Path], passphrases: Sequence[str | Key]
) -> LaterErasures:
    """What each workspace has erased. None is changed.

    Only one whose log continues that of the restored `copy` can tell all that was erased since. One
    that went its own way earlier may still share suspects with it, so its erasures are taken too.

    A locked one among the `needed` raises. Those that earlier restores set aside are read too,
    because an erasure of someone whom that earlier backup lacked is recorded only there.
    """
    aside = (
        path for own in needed for path in own.parent.glob(f"{glob.escape(aside_prefix(own))}*")
    )
    with copy.reading() as session:
        backed_up = log.last_work(session)
    found, known, notes = [], False, []
    for folder in dict.fromkeys([*needed, *further, *sorted(aside)]):
        if not is_workspace(folder):
            continue
        try:
            with expecting_damage():
                store = Store(folder, False, _key(folder, passphrases), untouched=True)
                with store.reading() as session:
                    found.append(ErasureHistory.read(session))
                    known |= log.continues(session, backed_up)
        except PassphraseError as error:
            if folder in needed:
                raise PassphraseError(
                    f"Nothing was restored, because the later erasures of {folder} can't be read. "
                    f"{error} If that passphrase is lost, move the workspace away first."
                ) from None
            notes.append(_unread(folder, "it has another passphrase"))
        except NewerWorkspaceError:
            notes.append(_unread(folder, "a newer Trident wrote it"))
        except Unreadable:
            notes.append(_unread(folder, "it is damaged"))
    return LaterErasures(found, known, notes if known else [*notes, _UNKNOWN])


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
