"""Making a workspace's later erasures again in its restored backup."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.privacy.scope import archived_calls
from database import audit
from database.erasure import blanking as erasure
from database.erasure import occurrences, report_copies, scrubbing, uses
from database.erasure.blanking import Scope
from database.erasure.erased import Erased, ErasedText
from database.erasure.mentions import Mentions
from database.erasure.scrubbing import Change
from database.erasure.uses import Use
from database.queries import privacy
from database.queries.batches import BatchFileRow
from database.queries.privacy import ERASED
from database.queries.reports import ReportRow
from database.store import Store
from database.tables import AnalysisRow, ArchiveRow, RecordingRow, SuspectRow
from database.tables.audit import EntryRow


@dataclass(frozen=True)
class ErasedAgain:
    suspects: int = 0
    calls: int = 0  # of the archive
    files: int = 0
    mentions_left: int = 0  # of those suspects' names


def erase_again(store: Store, later: Sequence[Erased], examiner: str) -> list[ErasedAgain]:
    """A hold in the backup doesn't stop it, since the erasure has shown that none was left."""
    done: list[ErasedAgain] = []
    for erased in later:
        with store.writing() as session:
            done += filter(None, [_blank(session, erased, examiner)])
    erasure.finish(store)
    return done


def _blank(session: Session, erased: Erased, examiner: str) -> ErasedAgain | None:
    scope, queued = _scope(session, erased), erased.still_in(session, BatchFileRow)
    chosen = [change for cell in erased.texts for change in _as_erased(session, cell)]
    reports = [session.get_one(ReportRow, id_) for id_ in erased.still_in(session, ReportRow)]
    if not any((scope.suspects, scope.files, scope.uses, scope.calls, queued, chosen, reports)):
        return None
    own, connection = erasure.own_texts(session, scope), session.connection()
    report_copies.erase(session, reports)
    erasure.change_texts(session, chosen)
    erasure.blank_batch_files(session, queued)
    session.flush()
    names = Mentions(privacy.names_of(session, scope.suspects))
    scrubbing.spare_others(connection, names, scope.suspects)
    certain, left = occurrences.find(connection, names, own)
    erasure.blank(session, scope, occurrences.changes(connection, certain))
    audit.record(
        session,
        audit.Action.ERASURE,
        examiner=examiner,
        what="made again after a restore",
        suspects=sorted(scope.suspects) or None,
        calls=scope.calls or None,
        files=len(scope.files),
    )
    counts = len(scope.suspects), len(scope.calls), len(scope.files), len(left)
    return ErasedAgain(*counts)


def _scope(session: Session, erased: Erased) -> Scope:
    scope = Scope(erased.still_in(session, SuspectRow), case_id=None)
    by_file: dict[str, list[Use]] = defaultdict(list)
    for use in uses.all_uses(session):
        by_file[use.sha256].append(use)
    tables = {use.table for of_file in by_file.values() for use in of_file}
    blanked = {table: erased.still_in(session, table) for table in tables}
    kept = select(RecordingRow).where(~RecordingRow.sha256.startswith(ERASED))
    for file in session.scalars(kept).all():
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
    analyses |= {row.id for sha256 in scope.files for row in uses.analyses_of(session, sha256)}
    scope.analyses = [session.get_one(AnalysisRow, id_) for id_ in sorted(analyses)]
    scope.calls = sorted({*erased.still_in(session, ArchiveRow), *archived_calls(session, scope)})
    return scope


def _as_erased(session: Session, cell: ErasedText) -> list[Change]:
    """The mentions that were chosen, if the backup holds that very row."""
    number, sha256 = cell.first_entry
    entry = session.get(EntryRow, number)
    if entry is None or entry.sha256 != sha256:
        return []
    return scrubbing.edited(session.connection(), cell.column, partial(_matched, cell), cell.row)


def _matched(cell: ErasedText, text: str) -> str:
    if text in cell.texts:
        return text
    # `scrubbing.store` adds the row's number to a name that would otherwise be taken.
    unnumbered = (each.removesuffix(f" ({cell.row})") for each in cell.texts)
    return next((each for each in (*cell.texts, *unnumbered) if _could_become(text, each)), text)


def _could_become(text: str, erased: str) -> bool:
    """Whether they are the same, but for stretches that now read "erased"."""
    if ERASED not in erased:
        return False
    first, *middle, last = erased.split(ERASED)
    done = len(first)
    for part in middle:
        if (found := text.find(part, done + 1)) < 0:
            return False
        done = found + len(part)
    return text.startswith(first) and text.endswith(last) and done < len(text) - len(last)
