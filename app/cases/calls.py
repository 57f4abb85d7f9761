"""A case's calls: listing them, their time, numbers and exhibit, and filing them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, TypeAlias

from app.cases import acting_examiner, case_for, existing_case, log_case
from app.cases.call_records import clean_number, number_matches
from app.cases.findings import to_findings
from app.errors import CaseworkError
from app.names import DEFAULT_CASE, clean_examiner, clean_line, clean_name
from app.records.findings import Call, CallDetails, CallPage, LinkKind, Person, Role, Status
from app.sorting import in_order
from app.workspace import Workspace
from database.erasure import report_copies
from database.findings.settling import settle
from database.queries import case_calls, findings, privacy
from database.session import Session
from database.tables.calls import CallRow
from database.tables.cases import CaseRow
from database.tables.findings import FindingRow

CallOrder: TypeAlias = Literal["number", "time", "file", "from_number", "to_number", "exhibit"]


@dataclass(frozen=True)
class CallFilter:
    """A call must pass all that are given. Times without a UTC offset count as UTC."""

    since: datetime | None = None
    until: datetime | None = None  # not included
    number: str = ""  # a part of either party's, however it is spaced
    exhibit: str = ""  # a part of the label
    file: str = ""  # a part of the name
    statuses: tuple[Status, ...] = ()  # one of its voices has one of them
    person: Person | None = None  # who speaks in it


def list_calls(
    workspace: Workspace,
    case: str,
    wanted: CallFilter | None = None,
    *,
    order: CallOrder = "number",
    descending: bool = False,
    limit: int | None = None,
    offset: int = 0,
) -> CallPage:
    """Calls that lack what they are sorted by come last."""
    wanted = wanted or CallFilter()
    person = wanted.person
    with workspace.store.reading() as session:
        keys = case_calls.sort_keys(
            session,
            existing_case(session, case).id,
            order,
            since=instant_of(wanted.since),
            until=instant_of(wanted.until),
            exhibit=wanted.exhibit.strip(),
            file=wanted.file.strip(),
            statuses=wanted.statuses,
            suspect_id=person.id if person and person.role is Role.SUSPECT else None,
            person_id=person.id if person and person.role is not Role.SUSPECT else None,
        )
        if wanted.number.strip():
            keys = [k for k in keys if any(number_matches(end, wanted.number) for end in k[2:])]
        page = in_order(keys, lambda each: each[1], descending)[offset:][:limit]
        return CallPage(_to_calls(workspace, session, [each[0] for each in page]), len(keys))


def get_call(workspace: Workspace, case: str, number: int) -> Call:
    with workspace.store.reading() as session:
        row = existing_call(session, existing_case(session, case), number)
        return _to_calls(workspace, session, [row.id])[0]


def find_call(workspace: Workspace, case: str, sha256: str) -> Call | None:
    """The case's call of this file, such as one that has just been searched."""
    with workspace.store.reading() as session:
        row = case_calls.of_file(session, existing_case(session, case).id, sha256)
        return _to_calls(workspace, session, [row.id])[0] if row else None


def describe_calls(
    workspace: Workspace, case: str, details: Mapping[int, CallDetails], examiner: str = ""
) -> None:
    """Replace the details of the calls with these numbers, all or none."""
    with workspace.store.writing() as session:
        row = existing_case(session, case)
        store_details(session, row, details, acting_examiner(workspace, row, examiner))


def store_details(
    session: Session, case: CaseRow, details: Mapping[int, CallDetails], examiner: str
) -> None:
    """`describe_calls`, in the caller's transaction."""
    changed: list[int] = []
    outdated: list[str] = []
    for number, given in details.items():
        call, new = existing_call(session, case, number), _cleaned(given)
        if lost := [getattr(call, key) for key in new if getattr(call, key) != new[key]]:
            changed.append(number)
            outdated += filter(None, lost)
            for key, value in new.items():
                setattr(call, key, value)
            call.instant = instant_of(given.time)
    if changed:
        report_copies.note_outdated(session, case.id, outdated)
        log_case(session, case, examiner, "changed", details_of_calls=changed)


def to_details(row: CallRow) -> CallDetails:
    time = datetime.fromisoformat(row.time) if row.time else None
    return CallDetails(time, row.from_number, row.to_number, row.exhibit)


def move_calls(
    workspace: Workspace,
    numbers: Sequence[int],
    case: str,
    examiner: str = "",
    source: str = DEFAULT_CASE,
) -> list[int]:
    """Move calls out of `source`, with their findings, reviews and notes. Returns their numbers.

    The case is opened if it is new. The searches stay as they were made. Call `update_case` next.
    """
    case, examiner = clean_name(case, "case"), clean_examiner(examiner)
    if case == clean_name(source, "case"):
        raise CaseworkError(f"Those calls are in {case} already. Name another case.")
    if case == DEFAULT_CASE:
        raise CaseworkError(f"A call can't go back to {DEFAULT_CASE}. Name a case.")
    with workspace.store.writing() as session:
        old, target = existing_case(session, source), case_for(session, case, examiner)
        calls = [existing_call(session, old, number) for number in dict.fromkeys(numbers)]
        rows = findings.of_calls(session, [call.id for call in calls])
        if old.name != DEFAULT_CASE:
            _check_free(session, old, {call.id: call.number for call in calls}, rows)
        if others := findings.calls_pooled_with(session, [call.id for call in calls]):
            raise CaseworkError(
                f"Nothing was moved, because a search pooled it with call{'s' * (len(others) > 1)} "
                f"{', '.join(map(str, others))}. Move them together, or add the file to {case}."
            )
        touched = {row.id for row in findings.of_callers(session, {r.caller_id or 0 for r in rows})}
        for call in calls:
            _move(session, call, target)
        for row in rows:
            number = case_calls.next_number(session, target.id, "findings")
            touched |= {row.id, *findings.drop_found_links(session, row.id)}
            row.case_id, row.number = target.id, number
            row.caller_id, row.linked, row.compared_sha256 = None, False, None
        settle(session, touched)
        who, moved = acting_examiner(workspace, target, examiner), [call.number for call in calls]
        log_case(session, old, who, "moved to a case", calls=list(dict.fromkeys(numbers)))
        log_case(
            session,
            target,
            who,
            f"moved from {DEFAULT_CASE}" if old.name == DEFAULT_CASE else "moved from another case",
            calls=moved,
        )
        return moved


def _check_free(
    session: Session, case: CaseRow, numbers: Mapping[int, int], rows: Sequence[FindingRow]
) -> None:
    """A case's people, decisions on them and legal hold are its own, and can't follow a call."""
    if any((hold.kind, hold.subject_id) == ("case", case.id) for hold in privacy.holds(session)):
        raise CaseworkError(f"{case.name} is under a legal hold, so its calls stay in it.")
    ids = {row.id for row in rows}
    tied = {each.finding_id for each in findings.reviews(session, ids) if each.person_id}
    for link in findings.links(session, ids):
        ends = {link.first_id, link.second_id}
        if link.kind in (LinkKind.ADDED, LinkKind.CUT) and not ends <= ids:
            tied |= ends
    if row := next((row for row in rows if row.person_id or row.id in tied), None):
        raise CaseworkError(
            f"A voice of call {numbers[row.call_id]} is tied to the people or the other calls of "
            f"{case.name}, so nothing was moved. Add its file to the other case instead."
        )


def _move(session: Session, call: CallRow, target: CaseRow) -> None:
    ((_, name, sha256, _),) = case_calls.with_files(session, [call.id])
    if held := case_calls.of_file(session, target.id, sha256):
        raise CaseworkError(
            f"{name} is already call {held.number} of {target.name}, so nothing was moved."
        )
    number = case_calls.next_number(session, target.id, "calls")
    call.case_id, call.number = target.id, number


def existing_call(session: Session, case: CaseRow, number: int) -> CallRow:
    row = case_calls.numbered(session, case.id, number)
    if row is None:
        raise CaseworkError(f"The case {case.name} has no call {number}. Check its calls.")
    return row


def _cleaned(details: CallDetails) -> dict[str, str | None]:
    return {
        "time": details.time.isoformat() if details.time else None,
        "from_number": clean_number(details.from_number),
        "to_number": clean_number(details.to_number),
        "exhibit": clean_line(details.exhibit),
    }


def instant_of(time: datetime | None) -> datetime | None:
    try:
        return time and (time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC))
    except OverflowError:
        raise CaseworkError(f"{time} is no possible time for a call. Check its year.") from None


def _to_calls(workspace: Workspace, session: Session, ids: Sequence[int]) -> tuple[Call, ...]:
    voices, notes = defaultdict(list), case_calls.note_counts(session, ids)
    for finding in to_findings(workspace, session, findings.ids_of_calls(session, ids)):
        voices[finding.call].append(finding)
    calls = {}
    for row, name, sha256, duration_s in case_calls.with_files(session, ids):
        found, count = tuple(voices[row.number]), notes.get(row.id, 0)
        calls[row.id] = Call(row.number, name, sha256, duration_s, to_details(row), found, count)
    return tuple(calls[id_] for id_ in ids)
