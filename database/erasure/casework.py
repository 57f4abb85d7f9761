"""What an erasure takes from a case's people, calls and findings."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, delete, func, select, update

from database.erased import ERASED
from database.erasure.scope import Scope
from database.findings.settling import settle, settle_suspects
from database.queries import findings, people
from database.queries.common import among
from database.session import Session
from database.tables.base import now
from database.tables.calls import CallNoteRow, CallRow, ConclusionRow
from database.tables.findings import FindingReviewRow, FindingRow, LinkKind, LinkRow, Status
from database.tables.people import KNOWN_ROLES, PersonReferenceRow, PersonRow
from database.tables.recordings import AnalysisRow, ExcerptRow
from database.tables.results import ReviewRow, SearchInputRow

_NAMED = (PersonRow.role.in_(KNOWN_ROLES) | PersonRow.renamed) & (PersonRow.name != ERASED)
_HAS_FILE = ~ExcerptRow.sha256.startswith(ERASED)
_OF_A_SUSPECT = FindingRow.status.in_(
    [Status.LEAD, Status.CONFIRMED]
) & FindingRow.suspect_id.is_not(None)


class TypedCells(NamedTuple):
    """Cells of one column that an examiner typed, and that go with the erasure's subject."""

    noun: str
    column: Any
    ids: list[int]
    blank: str


def typed_cells(session: Session, scope: Scope) -> Iterator[TypedCells]:
    """It gives the same before the recordings are blanked as after."""
    voices, calls = erased_voices(scope), erased_calls(scope)
    reviews = (
        among(FindingReviewRow.suspect_id, scope.suspects)
        | among(FindingReviewRow.person_id, scope.people)
        | FindingReviewRow.finding_id.in_(voices)
    )
    of_hits = select(FindingReviewRow.hit_review_id).where(reviews)
    # Nothing says which of a call's numbers is whose, so both go with either party's voice.
    spoken_in = CallRow.id.in_(voices.with_only_columns(FindingRow.call_id))
    cells: list[tuple[str, Any, ColumnElement[bool], str]] = [
        ("name", PersonRow.name, among(PersonRow.id, scope.people), ERASED),
        ("telephone number", CallRow.from_number, spoken_in, ""),
        ("telephone number", CallRow.to_number, spoken_in, ""),
        ("note", CallNoteRow.text, CallNoteRow.call_id.in_(calls), ERASED),
        ("reason", FindingReviewRow.note, reviews, ERASED),
        ("reason", ReviewRow.note, ReviewRow.id.in_(of_hits), ERASED),
        ("reason", LinkRow.note, _touching(voices), ERASED),
        ("conclusion", ConclusionRow.text, ConclusionRow.case_id == scope.case_id, ERASED),
    ]
    for noun, column, own, blank in cells:
        query = select(column.class_.id).where(own, column.not_in(["", ERASED]))
        if ids := list(session.scalars(query)):
            yield TypedCells(noun, column, ids, blank)


def blank_casework(session: Session, scope: Scope) -> None:
    """Call it once the scope's suspects and recordings are blanked."""
    for _, column, ids, blank in list(typed_cells(session, scope)):
        session.execute(
            update(column.class_).where(among(column.class_.id, ids)).values({column: blank})
        )
    erased = _inputs(scope) | among(AnalysisRow.id, (row.id for row in scope.analyses))
    rows = findings.by_ids(session, set(session.scalars(findings.INPUTS.where(erased))))
    touched = {row.id for row in rows} | _forget_people(session, scope)
    for row in rows:
        touched |= findings.drop_found_links(session, row.id)
    for call_id in {row.call_id for row in rows}:
        _name_after_kept_voice(session, session.get_one(CallRow, call_id))
    settle(session, touched)
    settle_suspects(session, scope.suspects)


def _forget_people(session: Session, scope: Scope) -> set[int]:
    """Take the scope's people out of their case. Returns the findings that need settling."""
    touched: set[int] = set()
    for id_ in scope.people:
        person = session.get_one(PersonRow, id_)
        person.removed_at = person.removed_at or now()
        people.forget_recognitions(session, id_)
        touched.update(people.findings_of(session, id_))
    # An examiner's link would make a new unknown caller of the erased voices.
    theirs = erased_voices(scope).where(among(FindingRow.id, touched))
    links = delete(LinkRow).where(_touching(theirs), LinkRow.kind == LinkKind.ADDED)
    ends = session.execute(links.returning(LinkRow.first_id, LinkRow.second_id)).all()
    callers = update(FindingRow).where(among(FindingRow.caller_id, scope.people))
    session.execute(callers.values(caller_id=None, linked=False))
    return touched.union(*ends)


def _name_after_kept_voice(session: Session, call: CallRow) -> None:
    kept = findings.INPUTS.with_only_columns(func.min(SearchInputRow.id))
    first = session.scalar(kept.where(FindingRow.call_id == call.id, _HAS_FILE))
    call.input_id = first or call.input_id


def _inputs(scope: Scope) -> ColumnElement[bool]:
    return among(SearchInputRow.id, (u.id for u in scope.uses if u.table is SearchInputRow))


def erased_voices(scope: Scope) -> Select[int]:
    """The ids of the findings whose own speech is erased."""
    return findings.INPUTS.where(_inputs(scope), findings.OWN_SPEECH)


def _touching(voices: Select[int]) -> ColumnElement[bool]:
    return LinkRow.first_id.in_(voices) | LinkRow.second_id.in_(voices)


def erased_calls(scope: Scope) -> Select[int]:
    """The ids of the calls that lose their last voice."""
    calls = findings.INPUTS.with_only_columns(FindingRow.call_id)
    kept = calls.where(~_inputs(scope), _HAS_FILE)
    return calls.where(_inputs(scope), FindingRow.call_id.not_in(kept))


def named_people(session: Session, case_id: int) -> set[int]:
    """The case's known people, and the unknown callers who were given a name."""
    return set(session.scalars(select(PersonRow.id).filter_by(case_id=case_id).where(_NAMED)))


def names_of(session: Session, person_ids: Collection[int]) -> list[str]:
    query = select(PersonRow.name).where(among(PersonRow.id, person_ids), _NAMED)
    return list(dict.fromkeys(session.scalars(query.order_by(PersonRow.id))))


def telephone_numbers(session: Session, scope: Scope) -> list[str]:
    """Those of the calls in which an erased voice or an erased suspect speaks."""
    of_suspects = select(FindingRow.id).where(
        among(FindingRow.suspect_id, scope.suspects), _OF_A_SUSPECT
    )
    theirs = FindingRow.id.in_(erased_voices(scope)) | FindingRow.id.in_(
        of_suspects.correlate(None)
    )
    query = select(CallRow.from_number, CallRow.to_number).join(FindingRow).where(theirs)
    return sorted({number for both in session.execute(query) for number in both} - {""})


def _of_people(person_ids: Collection[int]) -> ColumnElement[bool]:
    known = findings.KNOWN & among(FindingRow.person_id, person_ids)
    return known | (FindingRow.linked & among(FindingRow.caller_id, person_ids))


def earlier_callers(session: Session, person_ids: Collection[int]) -> set[int]:
    """The named callers whose voices have all turned out to be these people's."""
    callers = select(FindingRow.caller_id).where(FindingRow.caller_id.is_not(None))
    theirs = select(FindingRow.id).where(_of_people(person_ids)).correlate(None)
    others = callers.where(FindingRow.id.not_in(theirs), findings.CURRENT)
    own = PersonRow.id.in_(callers.where(FindingRow.id.in_(theirs))) & PersonRow.id.not_in(others)
    return set(session.scalars(select(PersonRow.id).where(own, _NAMED)))


def voices_of_people(session: Session, person_ids: Collection[int]) -> set[int]:
    """The ids of the searches' inputs that are these people's voices, and point to no suspect."""
    query = findings.INPUTS.with_only_columns(SearchInputRow.id)
    return set(session.scalars(query.where(_of_people(person_ids), ~_OF_A_SUSPECT)))


def current_voices(session: Session, case_id: int) -> set[int]:
    """The ids of the searches' inputs behind the case's current findings."""
    query = findings.INPUTS.with_only_columns(SearchInputRow.id)
    return set(session.scalars(query.where(FindingRow.case_id == case_id, findings.CURRENT)))


def shared_with_suspects(session: Session, person_ids: Collection[int]) -> list[int]:
    """The numbers of these people's findings that point to a suspect as well."""
    query = select(FindingRow.number).where(_of_people(person_ids), _OF_A_SUSPECT, findings.CURRENT)
    return list(session.scalars(query.order_by(FindingRow.number)))


def people_reached(session: Session, scope: Scope) -> set[int]:
    """The people who are erased, or who lose a reference or a voice."""
    clips = among(
        PersonReferenceRow.id, (u.id for u in scope.uses if u.table is PersonReferenceRow)
    )
    reached = {*scope.people, *session.scalars(select(PersonReferenceRow.person_id).where(clips))}
    for row in findings.by_ids(session, set(session.scalars(erased_voices(scope)))):
        reached |= {row.person_id or 0, (row.caller_id or 0) * row.linked}
    return reached - {0}
