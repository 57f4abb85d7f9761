"""Making a workspace's later erasures again in its restored backup."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from app.privacy.scope import archived_calls
from database import audit
from database.erased import ERASED
from database.erasure import blanking, casework, occurrences, report_copies, scrubbing, uses
from database.erasure.history import ErasedText, ErasureHistory
from database.erasure.mentions import Mentions
from database.erasure.scope import Scope
from database.queries import privacy, recordings
from database.session import Session
from database.store import Store
from database.tables.audit import EntryRow
from database.tables.batches import BatchFileRow
from database.tables.cases import ReportRow
from database.tables.gallery import SuspectRow
from database.tables.people import PersonRow
from database.tables.recordings import AnalysisRow, RecordingRow
from database.tables.results import ArchiveRow
from database.texts import Change


@dataclass(frozen=True)
class ErasedAgain:
    suspects: int = 0
    calls: int = 0  # of the archive
    files: int = 0
    mentions_left: int = 0  # of those suspects' and people's names
    people: int = 0  # of cases


def erase_again(store: Store, later: Sequence[ErasureHistory], examiner: str) -> list[ErasedAgain]:
    """Repeat the erasures. Holds in the backup are ignored: they were released before then."""
    done: list[ErasedAgain] = []
    for erased in later:
        with store.writing() as session:
            done += filter(None, [_blank(session, erased, examiner)])
    blanking.finish(store)
    return done


def _blank(session: Session, erased: ErasureHistory, examiner: str) -> ErasedAgain | None:
    scope, queued = _scope(session, erased), erased.still_in(session, BatchFileRow)
    chosen = [change for cell in erased.texts for change in _as_erased(session, cell)]
    reports = [session.get_one(ReportRow, id_) for id_ in erased.still_in(session, ReportRow)]
    reached = scope.suspects, scope.people, scope.files, scope.uses, scope.calls
    if not any((*reached, queued, chosen, reports)):
        return None
    own, people = blanking.own_texts(session, scope), casework.names_of(session, scope.people)
    report_copies.erase(session, reports)
    blanking.change_texts(session, chosen)
    blanking.blank_batch_files(session, queued)
    session.flush()
    names = Mentions([*privacy.names_of(session, scope.suspects), *people])
    scrubbing.spare_others(session, names, scope.suspects, people)
    certain, left = occurrences.find(session, names, own)
    blanking.blank(session, scope, occurrences.changes(session, certain))
    audit.record(
        session,
        audit.Action.ERASURE,
        examiner=examiner,
        what="made again after a restore",
        suspects=sorted(scope.suspects) or None,
        people=sorted(scope.people) or None,
        calls=scope.calls or None,
        files=len(scope.files),
    )
    counts = len(scope.suspects), len(scope.calls), len(scope.files), len(left)
    return ErasedAgain(*counts, len(scope.people))


def _scope(session: Session, erased: ErasureHistory) -> Scope:
    scope = Scope(erased.still_in(session, SuspectRow), case_id=None)
    scope.people = erased.still_in(session, PersonRow)
    by_file = uses.by_file(session)
    tables = {use.table for of_file in by_file.values() for use in of_file}
    blanked = {table: erased.still_in(session, table) for table in tables}
    for sha256 in recordings.kept_hashes(session):
        file = session.get_one(RecordingRow, sha256)
        of_file = by_file[file.sha256]
        own = [use for use in of_file if use.id in blanked[use.table]]
        others = [use for use in of_file if use not in own]
        # A file that stayed only for work that was done since the backup has nobody left.
        if (file.size_bytes, file.stored_at) in erased.files or (own and not others):
            scope.files[file.sha256] = ""
            scope.uses += of_file
        elif own:
            scope.kept[file.sha256] = others
            scope.uses += own
    analyses = erased.still_in(session, AnalysisRow)
    analyses |= {
        row.id for sha256 in scope.files for row in recordings.analyses_of(session, sha256)
    }
    scope.analyses = [session.get_one(AnalysisRow, id_) for id_ in sorted(analyses)]
    scope.calls = sorted({*erased.still_in(session, ArchiveRow), *archived_calls(session, scope)})
    return scope


def _as_erased(session: Session, cell: ErasedText) -> list[Change]:
    """The changes that repeat this cell's erasure, if the backup holds the same row."""
    number, sha256 = cell.first_entry
    entry = session.get(EntryRow, number)
    if entry is None or entry.sha256 != sha256:
        return []
    return scrubbing.edited(session, cell.column, partial(_matched, cell), cell.row)


def _matched(cell: ErasedText, text: str) -> str:
    if text in cell.texts:
        return text
    # `cells.store` adds the row's number to a name that would otherwise be taken.
    unnumbered = (each.removesuffix(f" ({cell.row})") for each in cell.texts)
    return next((each for each in (*cell.texts, *unnumbered) if _could_become(text, each)), text)


def _could_become(text: str, erased: str) -> bool:
    """Whether replacing parts of `text` with "erased" could give the `erased` text."""
    if ERASED not in erased:
        return False
    first, *middle, last = erased.split(ERASED)
    done = len(first)
    for part in middle:
        if (found := text.find(part, done + 1)) < 0:
            return False
        done = found + len(part)
    return text.startswith(first) and text.endswith(last) and done < len(text) - len(last)
