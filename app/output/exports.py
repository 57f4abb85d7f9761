"""Outputs that enter the audit log, which also tells Trident's own files from any other."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from app.audit import record_export
from app.output.atomic import Content
from app.output.target import Target
from app.workspace import Workspace
from database.files.chunks import sha256_of
from database.queries import log


@dataclass(frozen=True)
class ExportKind:
    """What an export is called, to the analyst and in the audit log."""

    noun: str  # in messages
    logged_as: tuple[str, ...]  # in the log. A file may replace one of any of these


CSV = ExportKind("export", ("CSV",))
JSON = ExportKind("export", ("JSON",))
REPORT = ExportKind("report", ("PDF report", "draft PDF report", "copy of PDF report"))
BUNDLE = ExportKind("bundle", ("case bundle",))
VALIDATION = ExportKind("validation report", ("validation report", "PDF"))


@dataclass(frozen=True)
class Export:
    workspace: Workspace
    kind: ExportKind
    case: str | None
    path: Path
    overwrite: bool = False

    @property
    def target(self) -> Target:
        owner = "case" if self.case else "workspace"
        earlier = f"an earlier, unedited {self.kind.noun} of this {owner}"
        return Target(self.path, self.workspace.folder, earlier, self._is_earlier, self.overwrite)

    def write(self, content: Content, what: str = "", **details: Any) -> str:
        """Write it and log it, as `what` or else as its kind. Returns its SHA-256."""
        what = what or self.kind.logged_as[0]

        def log(words: str, sha256: str) -> None:
            record_export(self.workspace, words, sha256, case=self.case, **details)

        return self.target.write(
            content, lambda sha256: log(what, sha256), lambda sha256: log(withdrawn(what), sha256)
        )

    def _is_earlier(self, path: Path) -> bool:
        """Whether the log has this file's hash. A file that was edited since has another."""
        sha256 = hash_of(path)
        with self.workspace.store.reading() as session:
            return log.was_exported(session, sha256, self.kind.logged_as, self.case)


def withdrawn(what: str) -> str:
    return f"{what} withdrawn, as it couldn't be saved"


def hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return sha256_of(file)
