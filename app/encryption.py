"""Encrypting a workspace, and changing its passphrase."""

from dataclasses import dataclass
from pathlib import Path

from app.errors import CaseworkError
from app.job import Job
from app.names import clean_examiner
from app.workspace import Workspace
from database.files import keys
from database.files.keys import Key
from database.files.keys import check_new_passphrase as check_new_passphrase


@dataclass(frozen=True)
class Encrypted:
    key: Key  # opens the workspace, as its passphrase does
    files: int  # of evidence
    left_plain: tuple[Path, ...]  # what else lies in the folder, such as a saved report


def is_encrypted(folder: Path) -> bool:
    return keys.is_encrypted(folder.expanduser())


def encrypt(
    workspace: Workspace, passphrase: str, job: Job | None = None, examiner: str = ""
) -> Encrypted:
    """Encrypt the workspace in place, or leave it as it was. Afterwards, open the folder again."""
    if workspace.encrypted:
        raise CaseworkError(
            f"The workspace {workspace.folder} is already encrypted. "
            "`trident passphrase` changes its passphrase."
        )
    whole = job or Job()

    def step(done: int, count: int) -> None:
        text = f"Encrypting file {done + 1:,} of {count:,}" if done < count else "Finishing"
        whole.part(done, count + 1).report(text)

    key, files = workspace.store.encrypt(passphrase, clean_examiner(examiner), step)
    return Encrypted(key, files, tuple(workspace.store.plain_files()))


def change_passphrase(workspace: Workspace, new: str, examiner: str = "") -> None:
    """The key stays, so programs that have the workspace open carry on."""
    check_encrypted(workspace)
    workspace.store.change_passphrase(new, clean_examiner(examiner))


def check_encrypted(workspace: Workspace) -> None:
    if not workspace.encrypted:
        raise CaseworkError(
            f"The workspace {workspace.folder} isn't encrypted. `trident encrypt` encrypts it."
        )
