"""backup.json, in which a backup lists its files."""

import hashlib
import json
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from app.errors import CaseworkError
from app.workspace import DEMO_MARK
from database.files import keys
from database.store import DATABASE

LIST = "backup.json"
FORMAT = 1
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
    workspace: Path | None = None  # where that lay; None if the backup doesn't say


def describe_backup(folder: Path) -> Backup:
    """Read what a backup says about itself. Only `restore` checks that it is true."""
    return read_list(folder.expanduser().resolve())[0]


def encoded(listed: dict) -> bytes:
    checksum = hashlib.sha256(json.dumps(listed).encode()).hexdigest()
    return json.dumps({**listed, "checksum": checksum}, indent=1).encode()


def read_list(folder: Path) -> tuple[Backup, dict[str, str]]:
    try:
        content = (folder / LIST).read_bytes()
        listed = json.loads(content)
        if listed["format"] > FORMAT:
            raise CaseworkError(f"{folder} was made by a newer Trident. Update Trident.")
        files = listed["files"]
        evidence = files.keys() - {DATABASE, keys.KEY_FILE, DEMO_MARK}
        del listed["checksum"]
        if encoded(listed) != content or not all(map(_EVIDENCE.fullmatch, evidence)):
            raise ValueError
        made_at, sha256 = datetime.fromisoformat(listed["made_at"]), hashlib.sha256(content)
        facts = len(evidence), int(listed["size_bytes"]), keys.KEY_FILE in files
        damages = int(listed["damages"])
        workspace = Path(listed["workspace"]) if "workspace" in listed else None
        return Backup(folder, made_at, sha256.hexdigest(), *facts, damages, workspace), files
    except OSError as error:
        raise CaseworkError(
            f"{folder} is not a backup: its {LIST} can't be read ({error.strerror}). "
            "Choose the folder that the backup made."
        ) from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise damaged(folder, f"{LIST} has changed") from None


def damaged(backup: Path, how: str) -> CaseworkError:
    return CaseworkError(
        f"The backup {backup} is damaged: {how}. Nothing was restored. Use another backup."
    )
