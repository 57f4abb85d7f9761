"""Which rows and files an erasure reaches, and which it must leave to somebody else."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from app.intake import shared_speech
from app.privacy.subjects import Subject, SubjectKind
from app.records.rows import to_analysis
from database.erasure import casework, uses
from database.erasure.scope import Scope
from database.erasure.uses import Use
from database.queries import archive, case_calls, people, privacy, recordings
from database.session import Session
from database.tables.people import PersonReferenceRow, PersonRow
from database.tables.recordings import AnalysisRow, ExcerptRow
from database.tables.results import ArchiveRow, SearchInputRow

_OVERLAP = 0.1  # of either one's speech; two voices of a call share less, at the ends of turns


def scope_of(
    session: Session, subject: Subject, with_exhibits: bool, namesakes: Iterable[int]
) -> Scope:
    """`namesakes` are the ids of further suspects whom the analyst takes for the same person."""
    suspects = (subject.id, *namesakes) if subject.kind is SubjectKind.SUSPECT else ()
    by_file: dict[str, list[Use]] = uses.by_file(session)
    scope = Scope(
        suspects={same for each in suspects for same in privacy.merged_with(session, each)},
        case_id=subject.id if subject.kind is SubjectKind.CASE else None,
    )
    if scope.case_id:
        scope.people = casework.named_people(session, scope.case_id)
    if subject.kind is SubjectKind.LOOSE:
        scope.files = dict.fromkeys(sorted(recordings.kept_hashes(session) - by_file.keys()), "")

    if subject.kind is SubjectKind.CALL:
        excerpt = session.get_one(ExcerptRow, session.get_one(ArchiveRow, subject.id).excerpt_id)
        by_file = {excerpt.sha256: by_file[excerpt.sha256]}

    own_in: Callable[[list[Use]], list[Use]] = partial(_own, session, subject, scope)
    if subject.kind is SubjectKind.CASE_CALL:
        ((call, _, sha256, _),) = case_calls.with_files(session, [subject.id])
        by_file = {sha256: by_file[sha256]}
        own_in = partial(_of_case, call.case_id)
    if subject.kind is SubjectKind.PERSON:
        person = _Person(session, subject.id)
        scope.people, own_in = person.ids, person.own_in

    for sha256, of_file in by_file.items():
        own = own_in(of_file)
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
        return _of_case(subject.id, of_file)
    if subject.kind in (SubjectKind.LOOSE, SubjectKind.TEXT):
        return []
    entry = session.get_one(ArchiveRow, subject.id)
    (call,) = (s.analysis for s in entry.search.inputs if s.analysis.excerpt_id == entry.excerpt_id)
    return [  # wherever that speech was searched or compared
        use
        for use in of_file
        if use.case_id and any(_same_speech(call, row) for row in _analyses(session, [use]))
    ]


def _of_case(case_id: int, of_file: list[Use]) -> list[Use]:
    return [use for use in of_file if use.case_id == case_id]


class _Person:
    """One of a case's own people, with their earlier markings and their name as a caller."""

    def __init__(self, session: Session, person_id: int) -> None:
        row = session.get_one(PersonRow, person_id)
        unmarked = (r.id for r in people.called(session, row.case_id, row.name) if r.removed_at)
        self.ids = {row.id, *unmarked}
        self.ids |= casework.earlier_callers(session, self.ids)
        self._session, self._case_id = session, row.case_id
        self._voices = casework.voices_of_people(session, self.ids)
        self._of_others = casework.current_voices(session, row.case_id) - self._voices

    def own_in(self, of_file: list[Use]) -> list[Use]:
        """Their references and voices, and that speech in comparisons and replaced searches."""
        owners = {use: self._is_theirs(use) for use in _of_case(self._case_id, of_file)}
        speech = _analyses(self._session, (use for use, theirs in owners.items() if theirs))

        def overlaps(use: Use) -> bool:
            return any(_same_speech(a, b) for a in speech for b in _analyses(self._session, [use]))

        return [
            use for use, theirs in owners.items() if theirs or (theirs is None and overlaps(use))
        ]

    def _is_theirs(self, use: Use) -> bool | None:
        """None if it is nobody's in particular."""
        if use.table is PersonReferenceRow:
            return self._session.get_one(PersonReferenceRow, use.id).person_id in self.ids
        if use.table is SearchInputRow and (use.id in self._voices or use.id in self._of_others):
            return use.id in self._voices
        return None


def _voiceprints(
    session: Session, subject: Subject, own: Sequence[Use], others: Sequence[Use]
) -> list[AnalysisRow]:
    """The analyses of the erased speech in a file that stays, except any that others need."""
    whole = subject.kind in (SubjectKind.CASE, SubjectKind.CASE_CALL)
    of_one_case = whole or subject.kind is SubjectKind.PERSON
    due = [use for use in others if use.suspect_id or of_one_case]
    spared = {row.excerpt_id for row in _analyses(session, due)}
    speech, every = _analyses(session, own), recordings.analyses_of(session, own[0].sha256)
    reached = {
        row.excerpt_id for row in every if whole or any(_same_speech(row, each) for each in speech)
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
