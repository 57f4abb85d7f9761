"""What an erasure takes and what it leaves, in sentences."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from app.outcome.numbers import and_more, counted
from app.privacy.subjects import Subject, SubjectKind, origin_of
from database.erased import ERASED
from database.erasure import casework, transcripts, uses
from database.erasure.scope import Scope
from database.erasure.uses import Use
from database.queries import batches, cases, privacy
from database.queries.transcripts import any_lines
from database.session import Session
from database.tables.cases import CaseRow, ReportRow
from database.tables.gallery import SuspectRow
from database.tables.people import PersonRow

_NAMED = 8  # items of a list; the rest are counted

_OUTSIDE = (
    "Whatever lies outside the workspace: the original files, and reports, exports, bundles and "
    "backups that were made earlier."
)


def what_goes(
    session: Session,
    subject: Subject,
    scope: Scope,
    chosen: int,
    strays: int,
    backups: int,
    reports: Iterable[ReportRow],
) -> list[str]:
    goes = []
    if names := privacy.names_of(session, scope.suspects):
        goes.append(f"The name {', '.join(names)}, from the gallery, results and warnings.")
    for id_ in sorted({privacy.survivor(session, each) for each in scope.suspects}):
        suspect = session.get_one(SuspectRow, id_)
        if suspect.removed_in is not None:  # the name alone doesn't say who that is
            goes.append(f"Suspect {id_}: {suspect.name}, {origin_of(session, suspect)}.")
    if scope.files:
        listed = _listed(filter(None, scope.files.values()))
        goes.append(f"{counted(len(scope.files), 'recording')}{listed and ': '}{listed}.")
    if strays:
        goes.append(f"{counted(strays, 'evidence file')} that no record refers to.")
    exhibits = [use for use in scope.uses if use.sha256 in scope.files and use.case_id]
    if exhibits and not scope.case_id:
        goes.append(f"With them, exhibits of {_keepers(session, exhibits)}.")
    voiceprints = sum(row.voiceprint is not None for row in scope.analyses)
    if scope.suspects or voiceprints:
        templates = " and the suspect's templates" if scope.suspects else ""
        goes.append(f"{counted(voiceprints, 'voiceprint')}{templates}, of every model.")
    if scope.kept:
        goes.append(f"The link from {subject} to {counted(len(scope.kept), 'shared recording')}.")
    if scope.calls:
        goes.append(f"From the archive, call {_listed(map(str, scope.calls))}.")
    of_case = (row for row in batches.list_batches(session) if row.case_id == scope.case_id)
    if queued := sorted(row.id for row in of_case if row.name != ERASED):
        goes.append(f"The file names and paths of batch {_listed(map(str, queued))}.")
    goes += _typed(session, scope)
    if lines := len(transcripts.in_scope(session, scope).lines):
        goes.append(f"What the erased voices say: {counted(lines, 'line')} of transcripts.")
    if chosen:
        goes.append(f"{counted(chosen, 'mention')} of the name that you chose.")
    of_cases = sorted((session.get_one(CaseRow, r.case_id).name, r.number) for r in reports)
    if of_cases:
        listed = _listed(f"report {number} of {case}" for case, number in of_cases)
        goes.append(f"The workspace's copy of each issued report that holds any of this: {listed}.")
    if goes and backups:
        goes.append("The workspace's copy of its database from before an upgrade of its format.")
    return goes


def _typed(session: Session, scope: Scope) -> Iterator[str]:
    counts: Counter[str] = Counter()
    for each in casework.typed_cells(session, scope):
        counts[each.noun] += len(each.ids)
    if counts["name"]:
        names = (session.get_one(PersonRow, id_).name for id_ in sorted(scope.people))
        yield f"From the case's people: {_listed(n for n in names if n != ERASED)}."
    if numbers := counts["telephone number"]:
        yield f"{counted(numbers, 'telephone number')}: both parties', in those calls."
    if counts["note"]:
        yield f"{counted(counts['note'], 'version')} of notes on the erased calls."
    if counts["reason"]:
        yield f"{counted(counts['reason'], 'reason')} for a review or a link. The verdicts stay."
    if counts["conclusion"]:
        yield "The case's conclusion, in every version."


def what_stays(
    session: Session,
    subject: Subject,
    scope: Scope,
    suspects: list[str],
    staff: list[str],
    foreign: list[str],
    unchosen: int,
) -> list[str]:
    stays = [_kept_file(session, scope, others) for others in list(scope.kept.values())[:_NAMED]]
    if len(scope.kept) > _NAMED:
        stays.append(f"{counted(len(scope.kept) - _NAMED, 'further shared recording')}, likewise.")
    if scope.suspects:
        oldest_first = reversed(cases.list_cases(session))
        pointing = (
            row for row in oldest_first if uses.pointed_to(session, row.id) & scope.suspects
        )
        if names := _listed(row.name for row in pointing):
            stays.append(
                f"The calls of the cases whose results point to the suspect ({names}), which may "
                "hold the same voice. To erase those, erase each case's recordings."
            )
    if subject.kind is SubjectKind.PERSON and (
        both := casework.shared_with_suspects(session, scope.people)
    ):
        stays.append(
            f"The voice of finding {_listed(map(str, both))}, which points to a suspect too. "
            "To erase it, reject that suspect first, or erase the call."
        )
    if unchosen:
        stays.append(f"{counted(unchosen, 'mention')} of the name that you haven't chosen.")
    if (scope.suspects or scope.people or subject.kind is SubjectKind.TEXT) and any_lines(session):
        stays.append("The name in other voices' transcripts, if it is spelt otherwise there.")
    if suspects:
        stays.append(f"The name of another suspect, though it is alike: {_listed(suspects)}.")
    if staff:
        stays.append(f"The name of an examiner or a setting, though it is alike: {_listed(staff)}.")
    if subject.kind is SubjectKind.CASE:
        stays.append(
            "The case, with its details, its own notes, its exhibits' labels and its calls' times, "
            "and every suspect."
        )
    if subject.kind not in (SubjectKind.LOOSE, SubjectKind.TEXT):
        stays.append(f'Earlier results and the audit log, with their scores. They show "{ERASED}".')
    if foreign:
        stays.append(
            "What was saved into the workspace's folder, and isn't Trident's to delete: "
            f"{_listed(foreign)}. Check it yourself."
        )
    return [*stays, _OUTSIDE]


def _kept_file(session: Session, scope: Scope, others: Sequence[Use]) -> str:
    sha256 = others[0].sha256
    own = {use.analysis_id for use in scope.uses if use.sha256 == sha256} - {None}
    shared = own - {row.id for row in scope.analyses}
    fate = "with its voiceprint" if shared else "without the erased voiceprint"
    return (
        f"The recording {others[0].name}, {fate}: it is also kept for {_keepers(session, others)}."
    )


def _keepers(session: Session, of: Sequence[Use]) -> str:
    suspects = (privacy.survivor(session, use.suspect_id) for use in of if use.suspect_id)
    return _listed(
        [
            *(f"the suspect {session.get_one(SuspectRow, id_).name}" for id_ in suspects),
            *(f"the case {session.get_one(CaseRow, u.case_id).name}" for u in of if u.case_id),
        ]
    )


def _listed(items: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(items))
    return ", ".join(distinct[:_NAMED]) + and_more(len(distinct) - _NAMED)
