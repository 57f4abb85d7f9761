"""Which rows and files an erasure reaches, and which it must leave to somebody else."""

from collections.abc import Iterable, Sequence

from app.intake import shared_speech
from app.privacy.subjects import Subject, SubjectKind
from app.records.rows import to_analysis
from database.erasure import uses
from database.erasure.scope import Scope
from database.erasure.uses import Use
from database.queries import archive, privacy, recordings
from database.session import Session
from database.tables.recordings import AnalysisRow, ExcerptRow
from database.tables.results import ArchiveRow, SearchInputRow

_OVERLAP = 0.1  # of either one's speech; two voices of a call share less, at the ends of turns


def scope_of(
    session: Session, subject: Subject, with_exhibits: bool, namesakes: Iterable[int]
) -> Scope:
    """`namesakes` are the ids of further suspects whom the analyst takes for the same person."""
    people = (subject.id, *namesakes) if subject.kind is SubjectKind.SUSPECT else ()
    by_file: dict[str, list[Use]] = uses.by_file(session)
    scope = Scope(
        suspects={same for each in people for same in privacy.merged_with(session, each)},
        case_id=subject.id if subject.kind is SubjectKind.CASE else None,
    )
    if subject.kind is SubjectKind.LOOSE:
        scope.files = dict.fromkeys(sorted(recordings.kept_hashes(session) - by_file.keys()), "")

    if subject.kind is SubjectKind.CALL:
        excerpt = session.get_one(ExcerptRow, session.get_one(ArchiveRow, subject.id).excerpt_id)
        by_file = {excerpt.sha256: by_file[excerpt.sha256]}

    for sha256, of_file in by_file.items():
        own = _own(session, subject, scope, of_file)
        if not own:
            continue
        others = [use for use in of_file if use not in own]
        only_exhibits = bool(others) and not any(use.suspect_id for use in others)
        optional = only_exhibits and subject.kind is not SubjectKind.CASE
        scope.shared_exhibits += optional
        if not others or (optional and with_exhibits):
            scope.files[sha256] = own[0].name
            scope.uses += of_file
        else:
            scope.kept[sha256] = others
            scope.uses += own
            scope.analyses += _voiceprints(session, subject, own, others)
    scope.analyses += [
        row for sha256 in scope.files for row in recordings.analyses_of(session, sha256)
    ]
    scope.calls = archived_calls(session, scope)
    return scope


def _own(session: Session, subject: Subject, scope: Scope, of_file: list[Use]) -> list[Use]:
    """The uses of one file that belong to the subject."""
    if subject.kind is SubjectKind.SUSPECT:
        return [use for use in of_file if use.suspect_id in scope.suspects]
    if subject.kind is SubjectKind.CASE:
        return [use for use in of_file if use.case_id == subject.id]
    if subject.kind in (SubjectKind.LOOSE, SubjectKind.TEXT):
        return []
    entry = session.get_one(ArchiveRow, subject.id)
    (call,) = (s.analysis for s in entry.search.inputs if s.analysis.excerpt_id == entry.excerpt_id)
    return [  # wherever that speech was searched or compared
        use
        for use in of_file
        if use.case_id and any(_same_speech(call, row) for row in _analyses(session, [use]))
    ]


def _voiceprints(
    session: Session, subject: Subject, own: Sequence[Use], others: Sequence[Use]
) -> list[AnalysisRow]:
    """The analyses of the erased speech in a file that stays, except any that others need."""
    due = [use for use in others if use.suspect_id or subject.kind is SubjectKind.CASE]
    spared = {row.excerpt_id for row in _analyses(session, due)}
    speech, every = _analyses(session, own), recordings.analyses_of(session, own[0].sha256)
    reached = {
        row.excerpt_id
        for row in every
        if subject.kind is SubjectKind.CASE or any(_same_speech(row, each) for each in speech)
    }
    return [row for row in every if row.excerpt_id in reached - spared]


def _analyses(session: Session, of: Iterable[Use]) -> list[AnalysisRow]:
    return [session.get_one(AnalysisRow, use.analysis_id) for use in of if use.analysis_id]


def _same_speech(first: AnalysisRow, second: AnalysisRow) -> bool:
    least_s = _OVERLAP * min(first.net_speech_s, second.net_speech_s)
    shared_s = shared_speech(to_analysis(first), to_analysis(second))
    return first.excerpt_id == second.excerpt_id or shared_s > least_s


def archived_calls(session: Session, scope: Scope) -> list[int]:
    """The ids of the archive's entries that rest on what is erased."""
    inputs = {use.id for use in scope.uses if use.table is SearchInputRow}
    excerpts = {row.excerpt_id for row in scope.analyses}
    rows = archive.sources(session)
    return sorted({entry for entry, part, input_ in rows if part in excerpts or input_ in inputs})
