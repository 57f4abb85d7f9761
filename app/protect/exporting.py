"""Writing a protected copy as a file, and entering it in the audit log."""

from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from app.cases import case_for
from app.errors import CaseworkError
from app.intake import staged_copy
from app.job import Job
from app.names import clean_name, printable
from app.output.exports import hash_of, withdrawn
from app.output.target import Target, same_file
from app.protect.formats import format_for
from app.protect.records import ProtectedCopy, Protection
from app.protect.writing import write_sound
from app.records import Recording
from app.workspace import Workspace
from database import audit
from database.erasure import uses
from database.files.evidence import Staged
from database.queries import cases, log, recordings, settings
from database.session import Session
from database.tables.cases import CaseRow, ExhibitRow

_KIND = "protected copy"
_RF64 = "The copy is too large for plain WAV, so it is RF64, which some older programs can't open."
_LOSSY = "Lossy coding changes the sound again, and may weaken the protection. WAV and FLAC don't."


def check_output(
    workspace: Workspace,
    source: Path | Recording,
    output: Path,
    case: str | None = None,
    *,
    overwrite: bool = False,
) -> None:
    """Raise any refusal that can be known before the recording is decoded."""
    workspace.store.check_writable()  # or the copy couldn't be logged
    if isinstance(source, Path) and same_file(source, output):
        raise _is_the_recording(output)
    _target(workspace, source, output, case, overwrite).check_early()
    with suppress(OSError):  # a stored recording's file may still lie where it was found
        if isinstance(source, Recording) and hash_of(output) == source.sha256:
            raise _is_the_recording(output)
    format_for(output)


def export_protected(
    workspace: Workspace,
    protection: Protection,
    output: Path,
    case: str | None = None,
    job: Job | None = None,
    *,
    overwrite: bool = False,
) -> ProtectedCopy:
    """Write the copy and log it. The original is kept as evidence, so the log can refer to it.

    A `case` is opened if it is new. Without one, the entry goes to the cases of the original.
    """
    job, case = job or Job(), None if case is None else clean_name(case, "case")
    check_output(workspace, protection.source, output, case, overwrite=overwrite)
    audio_format = format_for(output).suited_to(output, protection.survey)
    warnings: list[str] = []
    with staged_copy(workspace, protection.source, job) as staged:
        if staged.sha256 != protection.sha256:
            raise CaseworkError(
                f"{protection.name} has changed since its protection was fitted. Start again."
            )

        def fill(file: BinaryIO) -> None:
            with staged.source.open("rb") as original:
                warnings.extend(write_sound(protection, original, file.fileno(), audio_format, job))
            job.check()

        def log(what: str, sha256: str) -> None:
            entry = {"sha256": sha256, "strength": protection.strength.name}
            _log(workspace, staged, case, what, entry)

        target = _target(workspace, protection.source, output, case, overwrite)
        sha256 = target.write(fill, partial(log, _KIND), partial(log, withdrawn(_KIND)))
    warnings += [_RF64] * (audio_format.container == "RF64") + [_LOSSY] * audio_format.lossy
    return ProtectedCopy(output, sha256, staged.sha256, tuple(warnings))


def _target(
    workspace: Workspace, source: Path | Recording, output: Path, case: str | None, overwrite: bool
) -> Target:
    def is_earlier(path: Path) -> bool:
        if case is None or (isinstance(source, Path) and not source.is_file()):
            return False
        original = hash_of(source) if isinstance(source, Path) else source.sha256
        copy = hash_of(path)
        with workspace.store.reading() as session:
            return log.was_exported(session, copy, [_KIND], case, original)

    earlier = "an earlier copy of this recording for the case that you named"
    return Target(output, workspace.folder, earlier, is_earlier, overwrite)


def _is_the_recording(output: Path) -> CaseworkError:
    return CaseworkError(
        f"{printable(str(output))} is the recording itself, which is never overwritten. "
        "Choose another name."
    )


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
    """List the original as an exhibit, so that the case's holds, erasure and bundle cover it."""
    taken = {each.label for each in cases.rows_of(session, case, ExhibitRow)}
    label = next(label for n in count(1) if (label := f"Original {n}") not in taken)
    description = "The recording from which a protected copy was made"
    exhibit = ExhibitRow(case_id=case.id, label=label, description=description, sha256=sha256)
    session.insert(exhibit)
    audit.record(session, audit.Action.CASE, case_id=case.id, what="added", exhibit=exhibit.id)
