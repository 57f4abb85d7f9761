"""Taking a bundle's case into the workspace, whole or not at all."""

import shutil
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from safetensors import SafetensorError

from app.bundles import container
from app.bundles.checking import check_rows, read_back, read_findings_back
from app.bundles.container import Malformed, TooLarge
from app.bundles.contents import BundleContents, decoded
from app.bundles.records import CaseExists, Imported, Origin, spaced
from app.bundles.signing import fingerprint_of, sender_of
from app.bundles.storing import store_rows
from app.errors import CaseworkError
from app.job import Job
from app.names import DEFAULT_CASE, clean_examiner, clean_name, file_name
from app.outcome.numbers import counted
from app.workspace import Workspace
from database import audit
from database.findings.filing import file_stored
from database.findings.settling import settle
from database.queries import archive, cases, imports
from database.session import Session
from database.tables.imports import (
    ImportedSearchRow,
    ImportedSuspectRow,
    ImportRow,
    ImportSignatureRow,
)
from models.errors import SelectionError

# What reading a value of the wrong shape raises.
_WRONG_SHAPE = (
    *(ValueError, LookupError, TypeError, AttributeError, AssertionError, ArithmeticError),
    *(SafetensorError, SelectionError),
)


def import_case(
    workspace: Workspace,
    path: Path,
    job: Job | None = None,
    *,
    name: str | None = None,
    passphrase: str | None = None,
    examiner: str = "",
) -> Imported:
    """Import a case under its own name, or as `name`. May raise `BundleLocked` or `CaseExists`."""
    job, examiner, store = job or Job(), clean_examiner(examiner), workspace.store
    store.check_writable()
    with _refusing(file_name(path)), container.opened(path, passphrase) as reader:
        job.report(f"Checking {file_name(path)}")
        contents = _contents(reader)
        sizes = contents.files
        _check_room(workspace, sum(sizes.values()))
        case = clean_name(contents.rows["cases"][0]["name"] if name is None else name, "case")
        sha256 = container.digest(path)
        with store.reading() as session:
            _check_new(session, path, sha256, case)
        with ExitStack() as staging:
            staged = []
            for index, entry in enumerate(sizes.items()):
                job.part(index, len(sizes)).report(f"Checking file {index + 1:,} of {len(sizes):,}")
                staged.append(staging.enter_context(store.evidence.stage(reader.evidence(*entry))))
            reader.finish()
            with store.writing(staged) as session:
                _check_new(session, path, sha256, case)
                row = _store(workspace, session, contents, sha256, case, job)
                signer = fingerprint_of(reader.signer) if reader.signer else None
                if signer:
                    session.add(ImportSignatureRow(import_id=row.id, fingerprint=signer))
                audit.record(
                    session,
                    audit.Action.BUNDLE_IMPORT,
                    examiner=examiner,
                    case_id=row.case_id,
                    sha256=sha256,
                    signed_by=spaced(signer) if signer else "nobody",
                    damages_at_source=contents.damages or None,
                )
                origin = _to_origin(session, row)
                archived = sum(each.case_id == row.case_id for each in archive.entries(session))
    counts = len(contents.rows["searches"]), len(contents.rows["comparisons"]), len(sizes)
    notes = _cautions(contents, origin, archived, reader.encrypted and not workspace.encrypted)
    return Imported(case, origin, *counts, contents.involved, notes)


def check_bundle(path: Path, passphrase: str | None = None, whole: bool = True) -> None:
    """Check a bundle's bytes as an import would, storing nothing. `whole` reads the audio too."""
    with _refusing(file_name(path)), container.opened(path, passphrase) as reader:
        files = _contents(reader).files
        if whole:
            for entry in files.items():
                deque(reader.evidence(*entry), maxlen=0)
            reader.finish()


def case_origin(workspace: Workspace, case: str) -> Origin | None:
    """Where an imported case came from. None for a case that was opened here."""
    with workspace.store.reading() as session:
        row = imports.import_of_case(session, clean_name(case, "case"))
        return _to_origin(session, row) if row else None


def _contents(reader: container.BundleReader) -> BundleContents:
    contents = decoded(reader.case())
    reader.expect(contents.files)
    with _as_malformed():
        check_rows(contents.rows)
    return contents


def _check_room(workspace: Workspace, size: int) -> None:
    if size > (free := shutil.disk_usage(workspace.folder).free):
        raise CaseworkError(
            f"The bundle's recordings take {size / 1024**2:,.0f} MB, and the workspace's disk has "
            f"{free / 1024**2:,.0f} MB free. Free some space and try again."
        )


def _check_new(session: Session, path: Path, sha256: str, case: str) -> None:
    if earlier := imports.import_of_bundle(session, sha256):
        raise CaseworkError(
            f"{file_name(path)} was already imported on {earlier.imported_at:%Y-%m-%d}, as the "
            f"case {earlier.case.name}. Nothing was changed."
        )
    if case == DEFAULT_CASE or cases.case_named(session, case):
        raise CaseExists(
            f"The name {case} is taken in this workspace, and cases are never mixed. "
            "Import it under another name (--as)."
        )


def _store(
    workspace: Workspace,
    session: Session,
    contents: BundleContents,
    sha256: str,
    case: str,
    job: Job,
) -> ImportRow:
    with _as_malformed():
        new = store_rows(session, contents.rows, case)
        (case_id,) = new["cases"].values()
        row = ImportRow(
            case_id=case_id,
            bundle_sha256=sha256,
            case_name=contents.rows["cases"][0]["name"],
            exported_at=contents.exported_at,
            exported_by=clean_examiner(contents.exported_by),
            chain_head=contents.chain_head,
            damages=contents.damages,
            last_report=max((each["number"] for each in contents.rows["reports"]), default=0),
        )
        session.insert(row)
        for there, here in new["suspects"].items():
            session.add(ImportedSuspectRow(suspect_id=here, import_id=row.id, masked=there < 0))
        for there, here in new["searches"].items():
            session.add(ImportedSearchRow(search_id=here, import_id=row.id, source_id=there))
        read_back(session, new, job)
        file_stored(session)
        settle(session, new["findings"].values())
        read_findings_back(workspace, session, new)
    return row


def _to_origin(session: Session, row: ImportRow) -> Origin:
    signature = session.get(ImportSignatureRow, row.id)
    return Origin(
        bundle_sha256=row.bundle_sha256,
        case=row.case_name,
        exported_at=row.exported_at,
        exported_by=row.exported_by,
        chain_head=row.chain_head,
        imported_at=row.imported_at,
        records=imports.source_ids(session, row.id),
        damages=row.damages,
        sender=sender_of(session, signature.fingerprint if signature else None),
    )


def _cautions(
    contents: BundleContents, origin: Origin, archived: int, now_plain: bool
) -> tuple[str, ...]:
    notes = []
    if origin.sender.fingerprint is None:
        notes.append("Ask its sender for the bundle's SHA-256, and compare the two.")
    if contents.damages:
        notes.append("The workspace that exported it didn't verify. Ask its sender why.")
    if now_plain:
        notes.append(
            "The bundle was encrypted, but this workspace isn't, so the case is plain now."
        )
    if archived:
        notes.append(
            f"{counted(archived, 'unmatched call')} joined the archive, "
            "with which later enrolments are compared."
        )
    if contents.rows["case_suspects"]:
        notes.append(
            "The sender limited the case to some suspects, so their earlier leads on any other "
            "don't count. Your own searches aren't limited."
        )
    if blind := sum(row["blind"] for row in contents.rows["findings"]):  # only in format 3
        notes.append(f"The sender asks for a blind second review of {counted(blind, 'finding')}.")
    return tuple(notes)


@contextmanager
def _as_malformed() -> Iterator[None]:
    try:
        yield
    except _WRONG_SHAPE as error:
        raise Malformed("its results can't be read") from error


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except Malformed as error:
        raise CaseworkError(
            f"{name} is damaged: {error}. Nothing was imported. Ask its sender for another copy."
        ) from error
    except TooLarge as error:
        raise CaseworkError(f"{name} {error}. Nothing was imported.") from None
