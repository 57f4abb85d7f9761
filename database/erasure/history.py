"""What a workspace has erased, in a form that finds the same things in an earlier copy of it.

Two copies that have gone their own ways reuse ids. So a row is known by its id together with the
microsecond at which it was made, which an erasure leaves as it is.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self, TypeAlias

from sqlalchemy import Select, func, select

from database.audit import Action
from database.erased import ERASED
from database.erasure import scrubbing
from database.session import Session
from database.tables.audit import EntryRow, SealRow
from database.tables.base import Row
from database.tables.batches import BatchFileRow, BatchRow
from database.tables.cases import CaseRow, ExhibitRow, ReportCopyRow, ReportRow
from database.tables.gallery import ReferenceRow, SuspectRow
from database.tables.people import PersonReferenceRow, PersonRow
from database.tables.privacy import ErasedCallRow, ErasedSuspectRow
from database.tables.recordings import AnalysisRow, ExcerptRow, RecordingRow
from database.tables.results import (
    ArchiveRow,
    ComparisonInputRow,
    ComparisonRow,
    SearchInputRow,
    SearchRow,
)
from database.texts import TextColumn

Identity: TypeAlias = tuple[int, datetime]

_NO_FILE = ExcerptRow.sha256.startswith(ERASED)
_OF_ERASED_FILE = select(AnalysisRow.id).join(ExcerptRow).where(_NO_FILE)
# For each table: the identities of its rows, and the condition that marks an erased one.
_TABLES: dict[type[Row], tuple[Select[int, datetime], Any]] = {
    SuspectRow: (
        select(SuspectRow.id, SuspectRow.enrolled_at),
        SuspectRow.id.in_(select(ErasedSuspectRow.suspect_id)),
    ),
    ArchiveRow: (
        select(ArchiveRow.id, SearchRow.searched_at).join(ArchiveRow.search),
        ArchiveRow.id.in_(select(ErasedCallRow.archive_id)),
    ),
    ReferenceRow: (
        select(ReferenceRow.id, ReferenceRow.added_at),
        ReferenceRow.analysis_id.in_(_OF_ERASED_FILE),
    ),
    PersonRow: (
        select(PersonRow.id, PersonRow.added_at),
        (PersonRow.name == ERASED) & PersonRow.removed_at.is_not(None),
    ),
    PersonReferenceRow: (
        select(PersonReferenceRow.id, PersonReferenceRow.added_at),
        PersonReferenceRow.analysis_id.in_(_OF_ERASED_FILE),
    ),
    SearchInputRow: (
        select(SearchInputRow.id, SearchRow.searched_at).join(SearchRow),
        SearchInputRow.analysis_id.in_(_OF_ERASED_FILE),
    ),
    ComparisonInputRow: (
        select(ComparisonInputRow.id, ComparisonRow.compared_at).join(ComparisonRow),
        ComparisonInputRow.analysis_id.in_(_OF_ERASED_FILE),
    ),
    ExhibitRow: (
        select(ExhibitRow.id, CaseRow.opened_at).join(CaseRow),
        ExhibitRow.sha256.is_(None) | ExhibitRow.sha256.startswith(ERASED),
    ),
    AnalysisRow: (
        select(AnalysisRow.id, RecordingRow.stored_at)
        .join(AnalysisRow.excerpt)
        .join(ExcerptRow.recording),
        AnalysisRow.details[ERASED].as_boolean(),
    ),
    BatchFileRow: (
        select(BatchFileRow.id, BatchRow.added_at).join(BatchRow),
        BatchFileRow.path == b"",
    ),
    ReportRow: (
        select(ReportRow.id, ReportRow.issued_at).join(ReportCopyRow),
        func.length(ReportCopyRow.pdf) == 0,
    ),
}


@dataclass(frozen=True)
class ErasedText:
    """A cell in which an erasure put "erased"."""

    column: TextColumn
    row: int
    texts: list[str]
    first_entry: tuple[int, str]  # the number and hash of the log's entry that made the row


@dataclass(frozen=True)
class ErasureHistory:
    """The rows, files and texts that one workspace has erased."""

    rows: dict[type[Row], set[Identity]]
    files: set[tuple[int, datetime]]  # each one's size, and when it was stored
    texts: list[ErasedText]

    @classmethod
    def read(cls, session: Session) -> Self:
        rows = {
            table: {(id_, made) for id_, made in session.execute(query.where(is_erased))}
            for table, (query, is_erased) in _TABLES.items()
        }
        gone = RecordingRow.sha256.startswith(ERASED)
        stored = select(RecordingRow.size_bytes, RecordingRow.stored_at)
        # A file that stayed for someone else has an erased stand-in with the same size and time.
        files = session.execute(stored.where(gone).except_(stored.where(~gone)))
        return cls(rows, {(size, at) for size, at in files}, list(_texts(session)))

    def still_in(self, session: Session, table: type[Row]) -> set[int]:
        """The ids of the erased rows that another copy of the workspace still holds whole."""
        query, is_erased = _TABLES[table]
        whole = session.execute(query.except_(query.where(is_erased)))
        return {id_ for id_, made in whole if (id_, made) in self.rows[table]}


def _texts(session: Session) -> Iterator[ErasedText]:
    found: dict[tuple[TextColumn, int], list[str]] = {}
    for column, row, text in scrubbing.texts(session):
        if ERASED in text or column.is_json:
            found.setdefault((column, row), []).append(text)
    for (column, row), texts in found.items():
        entries = _history(session, column.table, row) if ERASED in "".join(texts) else []
        if any(entry.action == Action.ERASURE for entry in entries):
            yield ErasedText(column, row, texts, (entries[-1].id, entries[-1].sha256))


def _history(session: Session, table: str, row: int) -> list[EntryRow]:
    """The log's entries that wrote a row, newest first."""
    seal = session.scalar(select(SealRow).filter_by(table_name=table, row_key=str(row)))
    entries = []
    while seal:
        entries.append(session.get(EntryRow, seal.entry_id))
        earlier = seal.replaces and seal.replaces < seal.id  # a damaged log might go in circles
        seal = session.get(SealRow, seal.replaces) if earlier else None
    return [entry for entry in entries if entry]
