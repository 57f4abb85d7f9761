"""Writing a case's bundle."""

import hashlib
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from app.audit import chain_head
from app.audit.verify import verify
from app.bundles import container
from app.bundles.contents import BundleContents, encoded
from app.bundles.gathering import gather
from app.bundles.importing import case_origin
from app.bundles.records import Exported, spaced
from app.bundles.signing import fingerprint_of, signing_key
from app.cases import find_case
from app.errors import CaseworkError
from app.job import Job
from app.names import clean_examiner, clean_name
from app.output.exports import BUNDLE, Export
from app.workspace import Workspace
from database.errors import WorkspaceError
from database.files import keys
from database.files.chunks import read_chunks
from database.queries import cases, reports, transcripts


def export_case(
    workspace: Workspace,
    case: str,
    path: Path,
    job: Job | None = None,
    *,
    passphrase: str | None = None,
    plain: bool = False,
    examiner: str = "",
    include: Collection[str] = (),
    overwrite: bool = False,
) -> Exported:
    """Write the case to a bundle. If this fails or is cancelled, `path` is as it was.

    An encrypted workspace needs the bundle's own `passphrase`, or `plain`. `include` names suspects
    of the case's rankings to be treated as involved.
    """
    job, examiner, case = job or Job(), clean_examiner(examiner), find_case(workspace, case).name
    _check_request(workspace, passphrase, plain)
    export = Export(workspace, BUNDLE, case, path, overwrite)
    export.target.check_early()
    damages = verify(workspace, job.part(0, 2), evidence=False).damages
    head = chain_head(workspace)
    with workspace.store.reading() as session:
        row = cases.case_named(session, case)
        if row is None:
            raise CaseworkError(f"The case {case} has just been erased.")
        gathered = gather(session, row.id, [clean_name(name, "suspect") for name in include])
        elsewhere = sum(each.case_id != row.id for each in reports.searches_of_files(session, case))
        transcribed = bool(transcripts.transcribed_calls(session, row.id))
    who = examiner or workspace.store.examiner
    now, head_hash = datetime.now(UTC), head.sha256 if head else ""
    contents = BundleContents(now, who, head_hash, len(damages), gathered.rows)
    try:
        described, sizes = encoded(contents), contents.files
        container.checked_size(len(described), sizes)
    except container.TooLarge as error:
        raise CaseworkError(
            f"The bundle of {case} {error}. Hand over a backup of the workspace instead."
        ) from None
    files = (
        (sha256, size, _evidence(workspace, sha256, job.part(1, 2).part(index, len(sizes))))
        for index, (sha256, size) in enumerate(sizes.items())
    )
    encrypted, notes = passphrase is not None, gathered.notes
    key = signing_key(workspace)
    signer = spaced(fingerprint_of(bytes(key.verify_key))) if key else None
    packed = container.packed(described, files, passphrase, key)
    facts: dict[str, Any] = {"encrypted": encrypted, "involved": len(contents.involved)}
    sha256 = export.write(packed, examiner=examiner, **facts)
    if key is None:
        notes.append("The workspace has no signing key, so the bundle is unsigned.")
    if (origin := case_origin(workspace, case)) and not origin.sender.known:
        notes.append(
            "The case came from no known sender, and now carries this workspace's signature."
        )
    if workspace.encrypted and not encrypted:
        notes.append("The workspace is encrypted, but anyone who has this bundle can read it.")
    if elsewhere:
        notes.append(
            f"Its recordings were also searched in other cases ({elsewhere:,} in all). Those "
            "searches aren't in the bundle, so hand over a report too, which lists them."
        )
    if transcribed:
        notes.append("The case's transcripts, and their corrections, aren't in the bundle.")
    if damages:
        notes.append(f"The workspace doesn't verify, and the bundle says so. {damages[0].text}")
    if workspace.read_only:
        notes.append("The workspace is read-only, so this export isn't in its log.")
    size = path.stat().st_size
    return Exported(
        path, sha256, size, encrypted, contents.involved, gathered.masked, (*notes,), signer
    )


def _check_request(workspace: Workspace, passphrase: str | None, plain: bool) -> None:
    if passphrase is not None:
        keys.check_new_passphrase(passphrase)
    elif workspace.encrypted and not plain:
        raise CaseworkError(
            "The workspace is encrypted, so the bundle needs a passphrase of its own (--encrypt). "
            "Or ask for one that anyone can read (--plain)."
        )


def _evidence(workspace: Workspace, sha256: str, job: Job) -> Iterator[bytes]:
    job.report("Copying the recordings")
    digest, evidence = hashlib.sha256(), workspace.store.evidence
    try:
        with evidence.open(sha256) as file:
            for chunk in read_chunks(file, job.check):
                digest.update(chunk)
                yield chunk
    except OSError:
        digest.update(b"unread")
    if digest.hexdigest() != sha256:
        raise WorkspaceError(
            f"No bundle was written, because {evidence.path(sha256)} "
            f"{evidence.fault(sha256) or 'could not be read'}. Restore it from a backup."
        )
