"""Blanking the rows of an erasure, and then deleting what no transaction can reach.

No row that a result rests on is deleted: old searches keep their ranks and scores.
"""

import re
import secrets
from collections.abc import Collection
from datetime import UTC, datetime

from sqlalchemy import Select, delete, select, update

from database import audit
from database.erased import ERASED
from database.erasure import casework, report_copies, scrubbing, transcripts
from database.erasure.occurrences import OwnTexts
from database.erasure.scope import Scope
from database.erasure.uses import Use
from database.errors import WorkspaceError
from database.files import index_folder, private, unfinished
from database.queries import gallery, privacy
from database.session import Session
from database.sqlite import cells
from database.store import Store
from database.tables.batches import FAILED, WAITING, BatchFileRow, BatchRow, BatchSearchRow
from database.tables.cases import ExhibitRow
from database.tables.gallery import FormerNameRow, ReferenceRow, SuspectRow, TemplateRow
from database.tables.people import PersonReferenceRow
from database.tables.privacy import (
    ErasedCallRow,
    ErasedSuspectRow,
    ErasureRow,
    HoldRow,
    RetentionRow,
)
from database.tables.recordings import AnalysisRow, ExcerptRow, FoundVoiceRow, RecordingRow
from database.tables.results import (
    ArchiveRow,
    ComparisonInputRow,
    ComparisonRow,
    HitRow,
    ReviewRow,
    SearchedVoiceRow,
    SearchInputRow,
    SearchRow,
)
from database.texts import Change

# An erased analysis gets this edition minus its id, which is unique and never current.
_NO_EDITION = -(2**40)
_DEFAULT_LABEL = re.compile(r"(Voice \d+)?")
_LEFT_OUT = "Left out:"
_PATH_ERASED = "Its path held a name that has been erased. Queue the file again if it is needed."
_FILE_ERASED = "The file has been erased."
_CASE_ERASED = "The case's recordings have been erased."


def own_texts(session: Session, scope: Scope) -> OwnTexts:
    """The texts that belong to the erasure's subject. Keep it in step with `blank`."""
    used = [use for use in scope.uses if use.table is not ExhibitRow]
    inputs = (session.get_one(SearchInputRow, u.id) for u in used if u.table is SearchInputRow)
    searches = [session.get_one(SearchRow, row.search_id) for row in inputs]
    queued = (session.get(BatchSearchRow, search.id) for search in searches)
    batches = session.scalars(select(BatchRow.id).filter_by(case_id=scope.case_id)).all()
    files = [
        *(session.get_one(BatchFileRow, each.file_id) for each in queued if each),
        *session.scalars(select(BatchFileRow).where(BatchFileRow.batch_id.in_(batches))),
        *_failures(session, scope.files),
    ]
    clips = (session.get_one(ReferenceRow, use.id) for use in used if use.table is ReferenceRow)
    reviews = select(ReviewRow.id).join(HitRow).where(HitRow.suspect_id.in_(scope.suspects))
    holds = select(HoldRow.id).where(
        ((HoldRow.kind == "suspect") & HoldRow.subject_id.in_(scope.suspects))
        | ((HoldRow.kind == "person") & HoldRow.subject_id.in_(scope.people))
    )
    blanked = {
        *((use.table.__tablename__, use.id) for use in used),
        *(("analyses", row.id) for row in scope.analyses),
        *(("reviews", id_) for id_ in session.scalars(reviews)),
        *(
            (f"{each.column.table.name}.{each.column.name}", id_)
            for each in casework.typed_cells(session, scope)
            for id_ in each.ids
        ),
        *(("rulings", ruling.id) for clip in clips for ruling in clip.rulings),
        *(("searched_voices", search.id) for search in searches),
        *(("search_groups", search.voice.group_id) for search in searches if search.voice),
        *(("transcript_lines", id_) for id_ in transcripts.in_scope(session, scope).lines),
        *(("batches", id_) for id_ in batches),
        *(("batch_files", file.id) for file in files),
    }
    about = {("holds", id_) for id_ in session.scalars(holds)}
    file_names = {each.name for each in used} | {file.name for file in files}
    # A warning names only suspects, so there a person's name is a namesake's.
    shared = {
        *privacy.shared_names(session, scope.suspects),
        *casework.names_of(session, scope.people),
    }
    return OwnTexts(blanked, about, file_names, shared)


def blank(session: Session, scope: Scope, changes: list[Change]) -> None:
    """Blank the scope's rows in the caller's transaction. Call `finish` after the commit.

    `changes` take names out of texts that stay.
    """
    report_copies.erase(session, report_copies.in_scope(session, scope))
    change_texts(session, changes)
    transcripts.erase(session, transcripts.in_scope(session, scope))
    erasure = session.insert(ErasureRow(files=sorted(scope.files)))
    session.add_all(ErasedCallRow(archive_id=id_, erasure_id=erasure.id) for id_ in scope.calls)
    _end_retention(session, "call", set(scope.calls))
    _end_retention(session, "case call", set(session.scalars(casework.erased_calls(scope))))
    _end_retention(session, "person", scope.people)
    if scope.suspects:
        _blank_suspects(session, scope.suspects, erasure)
    if scope.case_id:
        _blank_batches(session, scope.case_id)
        _end_retention(session, "case", {scope.case_id})
    _blank_failures(session, scope.files)
    stand_ins = _StandIns(session)
    for use in scope.uses:
        _blank_use(session, use, stand_ins if use.sha256 in scope.kept else None)
    for analysis in scope.analyses:
        _blank_analysis(session, analysis)
    session.flush()
    if scope.files:
        scrubbing.replace_hashes(session, {sha256: _mark() for sha256 in scope.files})
    session.expire_all()
    casework.blank_casework(session, scope)


def finish(store: Store) -> None:
    """Delete the files, backups and free pages of any erasure that is stored but not finished.

    Each step can be repeated, so a kill anywhere leaves the rest to the next call.
    """
    with store.reading() as session:
        ids = privacy.unfinished_erasures(session)
    if not ids:
        return
    try:
        _finish(store, select(ErasureRow).filter_by(finished_at=None).where(ErasureRow.id.in_(ids)))
    except WorkspaceError as error:
        raise WorkspaceError(
            f"An erasure is stored, but its files and free pages aren't all deleted yet. {error} "
            "It is finished when the workspace is next opened."
        ) from error


def _finish(store: Store, waiting: Select[ErasureRow]) -> None:
    with store.writing() as session:  # locked, since someone may be storing the same file anew
        hashes = {sha256 for row in session.scalars(waiting) for sha256 in row.files}
        gone = {sha256 for sha256 in hashes if session.get(RecordingRow, sha256) is None}
        _delete_files(store, gone)
    unfinished.sweep_beside(store.folder)
    store.compact()
    with store.writing() as session:
        for row in session.scalars(waiting).all():
            row.files, row.finished_at = [], datetime.now(UTC)
            audit.record(session, audit.Action.ERASURE, what="files and free pages deleted")


def _delete_files(store: Store, hashes: set[str]) -> None:
    evidence = store.evidence
    evidence.sweep()
    for sha256 in hashes:
        evidence.discard(sha256)
    store.drop_backups()
    paths = [evidence.path(sha256) for sha256 in hashes]
    indexes = index_folder.delete_all(store.folder)
    if left := [path for path in (*paths, *store.backups(), *indexes) if path.exists()]:
        raise WorkspaceError(
            f"{left[0]} can't be deleted. "
            "Close any program that has it open, and check its folder's permissions."
        )
    private.flush_folders(*{path.parent for path in paths})
    evidence.prune()  # a folder's name is the start of a hash


def change_texts(session: Session, changes: list[Change]) -> None:
    session.flush()
    report_copies.erase(session, report_copies.quoting(session, changes))
    cells.store(session, changes)
    for change in changes:
        if change.column.among({"batch_files.path"}):
            lost = update(BatchFileRow).filter_by(id=change.row, state=WAITING)
            session.execute(lost.values(state=FAILED, reason=_PATH_ERASED))
    session.expire_all()


def _mark() -> str:
    return f"{ERASED}-{secrets.token_hex(6)}"


def _end_retention(session: Session, kind: str, ids: set[int]) -> None:
    for row in session.scalars(select(RetentionRow).filter_by(kind=kind)).all():
        if row.subject_id in ids:
            session.delete(row)


def _blank_suspects(session: Session, ids: set[int], erasure: ErasureRow) -> None:
    revision = gallery.new_revision(session)  # every index drops their templates at this revision
    for id_ in ids:
        suspect = session.get_one(SuspectRow, id_)
        if suspect.removed_in is None:
            gallery.remove_suspect(session, revision, suspect)
        suspect.name = suspect.folded_name = ERASED
        session.add(ErasedSuspectRow(suspect_id=id_, erasure_id=erasure.id))
    templates = update(TemplateRow).where(TemplateRow.suspect_id.in_(ids))
    session.execute(templates.values(suspect_name=ERASED, vector=b""))
    session.execute(delete(FormerNameRow).where(FormerNameRow.suspect_id.in_(ids)))
    hits = select(HitRow.id).where(HitRow.suspect_id.in_(ids))
    notes = update(ReviewRow).where(ReviewRow.hit_id.in_(hits), ReviewRow.note != "")
    session.execute(notes.values(note=ERASED))
    _end_retention(session, "suspect", ids)


def _blank_batches(session: Session, case_id: int) -> None:
    for batch in session.scalars(select(BatchRow).filter_by(case_id=case_id)).all():
        batch.name = ERASED
        files = session.scalars(select(BatchFileRow.id).filter_by(batch_id=batch.id)).all()
        blank_batch_files(session, files, _CASE_ERASED)


def blank_batch_files(session: Session, ids: Collection[int], reason: str = _FILE_ERASED) -> None:
    for file in (session.get_one(BatchFileRow, id_) for id_ in ids):
        _blank_batch_file(file)
        if file.state in (WAITING, FAILED):
            file.state, file.reason, file.headerless = FAILED, reason, False


def _failures(session: Session, hashes: Collection[str]) -> list[BatchFileRow]:
    """The failed batch files with these hashes, which were later taken in some other way."""
    failed = session.scalars(select(BatchFileRow).filter_by(state=FAILED))
    return [file for file in failed if file.sha256 in hashes]


def _blank_failures(session: Session, hashes: Collection[str]) -> None:
    for file in _failures(session, hashes):
        batch = session.get_one(BatchRow, file.batch_id)
        batch.name = scrubbing.with_file_names(batch.name, {file.name: ERASED})
        _blank_batch_file(file)
        file.reason, file.headerless = _FILE_ERASED, False


def _blank_batch_file(file: BatchFileRow) -> None:
    file.name, file.path, file.folder, file.sha256 = ERASED, b"", None, None


def _blank_analysis(session: Session, analysis: AnalysisRow) -> None:
    # A list of a file's voices that lacks one would pass for the whole list.
    among = select(FoundVoiceRow.excerpt_id).filter_by(analysis_id=analysis.id)
    session.execute(delete(FoundVoiceRow).where(FoundVoiceRow.excerpt_id.in_(among)))
    searches = select(SearchInputRow.search_id).filter_by(analysis_id=analysis.id)
    pools = update(SearchedVoiceRow).where(SearchedVoiceRow.search_id.in_(searches))
    session.execute(pools.where(SearchedVoiceRow.pooled.is_not(None)).values(pooled=None))
    analysis.voiceprint, analysis.warnings = None, []
    analysis.edition = _NO_EDITION - analysis.id
    analysis.details = analysis.details | {ERASED: True}


class _StandIns:
    """Makes erased copies of analyses, for rows that must let go of a file which others keep."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._recordings: dict[str, RecordingRow] = {}
        self._excerpts: dict[int, ExcerptRow] = {}

    def of(self, analysis: AnalysisRow) -> AnalysisRow:
        part, file = analysis.excerpt, analysis.excerpt.recording
        if file.sha256 not in self._recordings:
            self._recordings[file.sha256] = RecordingRow(
                sha256=_mark(), size_bytes=file.size_bytes, stored_at=file.stored_at
            )
        if part.id not in self._excerpts:
            recording = self._recordings[file.sha256]
            self._excerpts[part.id] = ExcerptRow(recording=recording, selection=part.selection)
        facts = {name: getattr(analysis, name) for name in AnalysisRow.__table__.columns.keys()}  # noqa: SIM118
        del facts["id"], facts["excerpt_id"]
        copy = AnalysisRow(**facts | {"voiceprint": None}, excerpt=self._excerpts[part.id])
        self._session.add(copy)
        self._session.flush()
        _blank_analysis(self._session, copy)
        return copy


def _blank_use(session: Session, use: Use, stand_ins: _StandIns | None) -> None:
    row = session.get_one(use.table, use.id)
    if isinstance(row, ExhibitRow):
        row.sha256 = None if stand_ins else row.sha256
        return
    assert isinstance(row, ReferenceRow | PersonReferenceRow | SearchInputRow | ComparisonInputRow)
    row.file_name = ERASED
    if isinstance(row, ReferenceRow):
        row.warnings = []
        for ruling in row.rulings:
            ruling.note = ruling.note and ERASED
    elif isinstance(row, SearchInputRow):
        _blank_search(session, session.get_one(SearchRow, row.search_id), use.name)
    elif isinstance(row, ComparisonInputRow):
        _drop_file_name(session.get_one(ComparisonRow, row.comparison_id), use.name)
    if stand_ins:
        excerpt_id, row.analysis = row.analysis.excerpt_id, stand_ins.of(row.analysis)
        if isinstance(row, SearchInputRow):
            entry = update(ArchiveRow).filter_by(search_id=row.search_id, excerpt_id=excerpt_id)
            session.execute(entry.values(excerpt_id=row.analysis.excerpt_id))


def _blank_search(session: Session, search: SearchRow, file_name: str) -> None:
    _drop_file_name(search, file_name)
    # These name the caller's other files, which were never stored.
    search.warnings = [
        f"{_LEFT_OUT} {ERASED}" if text.startswith(_LEFT_OUT) else text for text in search.warnings
    ]
    if voice := search.voice:
        voice.pooled = None
        voice.label, chosen = _blank_label(voice.label), voice.group.chosen
        excluded = [[_blank_label(label), parts] for label, parts in chosen["excluded"]]
        voice.group.chosen = chosen | {"excluded": excluded}
    if queued := session.get(BatchSearchRow, search.id):
        file = session.get_one(BatchFileRow, queued.file_id)
        batch = session.get_one(BatchRow, file.batch_id)
        batch.name = scrubbing.with_file_names(batch.name, {file_name: ERASED})
        _blank_batch_file(file)


def _blank_label(label: str) -> str:
    return label if _DEFAULT_LABEL.fullmatch(label) else ERASED


def _drop_file_name(result: SearchRow | ComparisonRow, name: str) -> None:
    result.warnings = [scrubbing.with_file_names(text, {name: ERASED}) for text in result.warnings]
    result.reason = result.reason and scrubbing.with_file_names(result.reason, {name: ERASED})
