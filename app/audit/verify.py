"""Check a workspace: its database, every row, the audit log and every evidence file."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from app.audit import stored_head
from app.audit.records import Head
from app.errors import CaseworkError
from app.job import Job
from app.names import printable
from app.outcome.numbers import counted
from app.workspace import Workspace
from database.damage import UnreadableDatabase, expecting_damage
from database.files.evidence import ENCRYPTED
from database.files.keys import Key
from database.index.checks import index_faults
from database.queries import log, privacy, recordings
from database.store import Store
from database.tables.recordings import RecordingRow

_NAMED = 1_000  # damages of one check; the rest are counted
_SHA256 = re.compile(r"[0-9a-f]{64}")
_HEAD = re.compile(r"[0-9a-f]{16,64}")
_OF_FILE_MANAGERS = {".DS_Store", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Damage:
    kind: str  # "database", "schema", "row", "log", "head", "index" or "evidence"
    text: str


@dataclass(frozen=True)
class Verification:
    damages: tuple[Damage, ...]
    notes: tuple[str, ...] = ()  # worth knowing, and no damage
    head: Head | None = None
    # How many were checked.
    entries: int = 0
    rows: int = 0
    files: int = 0

    @property
    def sound(self) -> bool:
        return not self.damages

    @property
    def sentence(self) -> str:
        if self.damages:
            return (
                "The workspace is damaged, or was changed outside Trident. "
                "Keep it as it is, and restore a backup to another folder."
            )
        return (
            f"No damage was found. Log entries checked: {self.entries:,}; "
            f"sealed rows: {self.rows:,}; evidence files: {self.files:,}."
        )


def verify(
    workspace: Workspace, job: Job | None = None, *, head: str | None = None, evidence: bool = True
) -> Verification:
    """Run every check. `head` is a hash that the log must hold, such as one from a report."""
    wanted = None if head is None else clean_head(head)
    return _Verifier(workspace.store, job or Job()).run(wanted, evidence)


def verify_folder(
    folder: Path,
    job: Job | None = None,
    *,
    head: str | None = None,
    passphrase: str | Key | None = None,
) -> Verification:
    """Like `verify`, for a workspace that may not open. It is neither upgraded nor tidied."""
    wanted = None if head is None else clean_head(head)
    try:
        with expecting_damage():
            store = Store(
                folder.expanduser().absolute(), create=False, passphrase=passphrase, untouched=True
            )
    except UnreadableDatabase as error:
        text = f"The database can't be opened, so nothing was checked. {printable(str(error))}"
        return Verification((Damage("database", text),))
    return _Verifier(store, job or Job()).run(wanted, evidence=True)


def clean_head(text: str) -> str:
    """A hash as it is copied from a page: in groups, over two lines, or only its start."""
    head = "".join(text.split()).lower()
    if not _HEAD.fullmatch(head):
        raise CaseworkError(
            f"{printable(text)} is not the head of a log. "
            "Give the 64 hexadecimal digits that the report prints, or at least the first 16."
        )
    return head


class _Verifier:
    def __init__(self, store: Store, job: Job) -> None:
        self._store, self._job = store, job
        self._checks = store.checks(job.check)
        self._damages: list[Damage] = []
        self._notes: list[str] = []
        self._head: Head | None = None
        self._file_count = 0

    def run(self, head: str | None, evidence: bool) -> Verification:
        store, checks, whole = self._store, self._checks, self._job
        steps: list[tuple[str, str, Callable[[], Iterator[str]]]] = [
            ("database", "the database's structure", checks.structure),
            ("log", "the log's head", self._read_head),
            ("schema", "the tables' definitions", checks.definitions),
            ("log", "the log's entries", checks.entries),
            ("log", "the log's seals", checks.seals),
            ("row", "the rows", self._rows),
            ("database", "the references between rows", checks.references),
            (
                "index",
                "the index files",
                partial(index_faults, store, self._notes.append, whole.check),
            ),
        ]
        if store.key and not store.in_memory:
            steps.insert(0, ("database", "the encrypted pages", checks.pages))
        if head:
            steps.append(("head", "the given head", partial(self._find_head, head)))
        if evidence:
            steps.append(("evidence", "the evidence files", self._evidence))
        for index, (kind, what, check) in enumerate(steps):
            self._job = whole.part(index, len(steps))
            self._job.report(f"Checking {what}")
            self._collect(kind, what, check())
        logged = self._head is not None
        return Verification(
            damages=tuple(self._damages),
            notes=tuple(map(printable, self._notes)),
            head=self._head,
            entries=checks.entry_count - store.in_memory if logged else 0,
            rows=checks.row_count if logged else 0,
            files=self._file_count,
        )

    def _collect(self, kind: str, what: str, found: Iterator[str]) -> None:
        """Note a check's findings. If damage stops the check, note that and carry on."""
        try:
            with expecting_damage():
                for text in islice(found, _NAMED):
                    self._damages.append(Damage(kind, printable(text)))
                if more := sum(1 for _ in found):
                    self._damages.append(Damage(kind, f"There are {more:,} more faults in {what}."))
        except UnreadableDatabase as error:
            text = f"Damage to the database stopped the check of {what}. {printable(str(error))}"
            self._damages.append(Damage("database", text))

    def _read_head(self) -> Iterator[str]:
        self._head = stored_head(self._store)
        with self._store.reading() as session:
            upgraded = log.began_at_an_upgrade(session)
            erasing = privacy.unfinished_erasures(session)
        if self._store.in_memory and self._head is None:
            self._notes.append(
                "This workspace's format is from before the audit log, so an edited or removed "
                "row can't be noticed. Its structure and evidence files can be checked."
            )
        elif upgraded:
            self._notes.append(
                f"The log began on {upgraded[:10]}, when the workspace was upgraded. "
                "It vouches for older rows only as they were then."
            )
        if erasing:
            self._notes.append(
                "An erasure isn't finished, so what it erased may still be on the disk. "
                "Any other command, or the window, finishes it."
            )
        if self._store.encryption_unfinished:
            self._notes.append(self._unfinished_encryption())
        yield from ()

    def _unfinished_encryption(self) -> str:
        if not self._store.key:
            return (
                "An encryption was begun and isn't finished, so the workspace is NOT encrypted. "
                "Unless `trident encrypt` is still running, run it again."
            )
        plain = sum(path.suffix != ENCRYPTED for path in self._store.evidence.files())
        return (
            "The encryption isn't finished, so anyone can still read the plain copies that it "
            f"left: {counted(plain, 'evidence file')}, and perhaps the database. "
            "Any other command, or the window, deletes them."
        )

    def _rows(self) -> Iterator[str]:
        tables = self._checks.tables()
        for index, table in enumerate(tables):
            self._job.part(index, len(tables)).report("Checking the rows")
            self._collect("row", f"the table {table.name}", self._checks.rows(table))
        yield from ()

    def _find_head(self, head: str) -> Iterator[str]:
        with self._store.reading() as session:
            entry = log.entry_with_hash(session, head)
        if entry is None:
            yield (
                f"No entry of the log has the hash {head}. The log was cut short or rewritten, "
                "an older backup was restored, or the hash is mistyped or another workspace's."
            )
        else:
            self._notes.append(f"The given head is entry {entry.id}, of {str(entry.at)[:19]} UTC.")

    def _evidence(self) -> Iterator[str]:
        evidence = self._store.evidence
        # Listed first, so that a file which is stored meanwhile isn't taken for a stray.
        strays = set(map(str, evidence.files()))
        with self._store.reading() as session:
            hashes = list(map(str, recordings.kept_hashes(session)))
        for index, sha256 in enumerate(hashes):
            self._job.part(index, len(hashes)).report("Checking the evidence files")
            if not _SHA256.fullmatch(sha256):
                yield f"A recording is listed under {sha256}, which is no SHA-256."
                continue
            self._file_count += 1
            strays.discard(str(evidence.path(sha256)))
            if fault := evidence.fault(sha256):
                yield from self._faulty_file(sha256, fault)
        for path in map(Path, sorted(strays)):
            if path.name in _OF_FILE_MANAGERS or not path.exists():
                continue
            as_evidence = _SHA256.fullmatch(path.stem) and path.parent.name == path.name[:2]
            if as_evidence and path.suffix == ("" if self._store.key else ENCRYPTED):
                yield from self._of_other_kind(path)
            elif as_evidence:
                self._notes.append(
                    f"Nothing refers to {self._shown(path)}, so no result rests on it. "
                    "A power cut while a file is stored or erased leaves such a file."
                )
            else:
                yield f"{self._shown(path)} lies among the evidence, and Trident didn't store it."

    def _of_other_kind(self, path: Path) -> Iterator[str]:
        """Report a plain file in an encrypted workspace, or the reverse."""
        if self._store.encryption_unfinished:  # its note accounts for them
            return
        if self._store.key:
            yield f"{self._shown(path)} isn't encrypted, though the workspace is. Move it away."
        else:
            yield f"{self._shown(path)} is encrypted, though the workspace isn't. Move it away."

    def _faulty_file(self, sha256: str, fault: str) -> Iterator[str]:
        with self._store.reading() as session:
            if session.get(RecordingRow, sha256) is None:  # erased a moment ago
                return
            name = log.file_name(session, sha256)
        place = self._shown(self._store.evidence.path(sha256))
        yield f"The evidence file {place}{f' ({name})' if name else ''} {fault}."

    def _shown(self, path: Path) -> str:
        return path.relative_to(self._store.folder).as_posix()
