"""Writing a protected copy as a new file, and entering it in the audit log."""

import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from sqlalchemy.orm import Session

from app.cases import case_for
from app.errors import CaseworkError
from app.intake import staged_copy
from app.job import Job
from app.names import clean_name, printable
from app.protect.formats import format_for
from app.protect.records import ProtectedCopy, Protection
from app.protect.writing import write_sound
from app.records import Recording
from app.workspace import Workspace
from database import audit, cases, private, recordings, settings, uses
from database.evidence import Staged
from database.tables import CaseRow, ExhibitRow

_KIND = "protected copy"
_RF64 = "The copy is too large for plain WAV, so it is RF64, which some older programs can't open."
_LOSSY = "Lossy coding changes the sound again, and may weaken the protection. WAV and FLAC don't."


def check_output(workspace: Workspace, source: Path | Recording, output: Path) -> None:
    """The refusals that need no look at the sound."""
    workspace.store.check_writable()  # or the copy couldn't be logged
    shown, folder = printable(str(output)), output.parent
    with _explained(output):
        if isinstance(source, Path) and _same(source, output):
            raise CaseworkError(
                f"{shown} is the recording itself, which is never overwritten. Choose another name."
            )
        if not folder.is_dir():
            raise CaseworkError(
                f"{shown} can't be written: there is no folder {printable(str(folder))}. "
                "Create it, or choose another."
            )
        above = (folder.resolve(), *folder.resolve().parents)
        if workspace.store.evidence.holds(output) or any(_same(workspace.folder, a) for a in above):
            raise CaseworkError(f"{shown} lies in the workspace. Choose a folder outside it.")
        with suppress(FileNotFoundError):
            output.lstat()
            raise FileExistsError
        format_for(output)
        with _partial(output):  # shows that the folder takes a new file
            pass


def export_protected(
    workspace: Workspace,
    protection: Protection,
    output: Path,
    case: str | None = None,
    job: Job | None = None,
) -> ProtectedCopy:
    """The original becomes evidence, since the log may name a recording only by its number.

    A `case` is opened if it is new. Without one, the entry goes to the cases of the original.
    """
    job, case = job or Job(), None if case is None else clean_name(case, "case")
    check_output(workspace, protection.source, output)
    kind = format_for(output).suited_to(output, protection.survey)
    with (
        staged_copy(workspace, protection.source, job) as staged,
        _explained(output),
        _partial(output) as partial,
    ):
        if staged.sha256 != protection.sha256:
            raise CaseworkError(
                f"{protection.name} has changed since its protection was fitted. Start again."
            )
        with staged.source.open("rb") as original:
            warnings = write_sound(protection, original, partial, kind, job)
        with partial.open("rb") as written:
            sha256 = hashlib.file_digest(written, "sha256").hexdigest()
        job.check()
        if os.path.lexists(output):
            raise FileExistsError
        entry = {"sha256": sha256, "strength": protection.strength.name}
        _log(workspace, staged, case, _KIND, entry)
        try:
            _publish(partial, output)
        except OSError:
            _log(workspace, staged, case, f"{_KIND} withdrawn, as it couldn't be saved", entry)
            raise
    warnings += [_RF64] * (kind.container == "RF64") + [_LOSSY] * kind.lossy
    return ProtectedCopy(output, sha256, staged.sha256, tuple(warnings))


def _log(
    workspace: Workspace, original: Staged, case: str | None, what: str, entry: dict[str, str]
) -> None:
    with workspace.store.writing([original]) as session:
        excerpt = recordings.add_excerpt(session, original)
        held = (use for use in uses.all_uses(session) if use.sha256 == original.sha256)
        owners = sorted({use.case_id for use in held if use.case_id})
        if case is not None:
            row = case_for(session, case, "")
            if row.id not in owners:
                _add_exhibit(session, row, original.sha256)
            owners = [row.id]
        settings.mark_protected_copy(session, entry["sha256"])
        details: dict[str, Any] = {"what": what, "original": excerpt.id, **entry}
        logged_in: list[int | None] = [*owners] or [None]
        for owner in logged_in:
            audit.record(session, audit.Action.EXPORT, case_id=owner, **details)


def _add_exhibit(session: Session, case: CaseRow, sha256: str) -> None:
    """So that the case's holds, erasure and bundle reach the original."""
    taken = {each.label for each in cases.list_exhibits(session, case)}
    label = next(label for n in count(1) if (label := f"Original {n}") not in taken)
    description = "The recording from which a protected copy was made"
    exhibit = ExhibitRow(case_id=case.id, label=label, description=description, sha256=sha256)
    session.add(exhibit)
    session.flush()
    audit.record(session, audit.Action.CASE, case_id=case.id, what="added", exhibit=exhibit.id)


def _publish(partial: Path, output: Path) -> None:
    """The name is claimed first: a rename overwrites, and a memory stick has no hard links."""
    private.create(output).close()
    try:
        partial.replace(output)
    except BaseException:
        private.delete(output)
        raise


def _same(first: Path, second: Path) -> bool:
    with suppress(OSError):
        return first.samefile(second)
    return False


@contextmanager
def _partial(output: Path) -> Iterator[Path]:
    path = output.with_name(f".{secrets.token_hex(8)}.part")
    private.create(path).close()
    try:
        yield path
    finally:
        private.delete(path)


@contextmanager
def _explained(output: Path) -> Iterator[None]:
    shown = printable(str(output))
    try:
        yield
    except FileExistsError:
        raise CaseworkError(
            f"{shown} already exists, and may be somebody's recording. Choose another name."
        ) from None
    except OSError as error:
        raise CaseworkError(
            f"{shown} can't be written: {error.strerror}. "
            "Check the free space and the folder's permissions, or choose another place."
        ) from error
