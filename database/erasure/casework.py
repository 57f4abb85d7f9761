"""What an erasure takes from a case's people, calls and findings."""

from sqlalchemy import func, select, update

from database.erased import ERASED
from database.erasure.scope import Scope
from database.findings.settling import settle, settle_suspects
from database.queries import findings
from database.queries.common import among
from database.session import Session
from database.tables.calls import CallRow
from database.tables.findings import FindingReviewRow, FindingRow
from database.tables.people import KNOWN_ROLES, PersonRow
from database.tables.recordings import AnalysisRow, ExcerptRow
from database.tables.results import SearchInputRow

_NAMED = PersonRow.role.in_(KNOWN_ROLES) | PersonRow.renamed


def blank_casework(session: Session, scope: Scope) -> None:
    """Call it once the scope's suspects and recordings are blanked."""
    reasons = update(FindingReviewRow).where(among(FindingReviewRow.suspect_id, scope.suspects))
    session.execute(reasons.where(FindingReviewRow.note != "").values(note=ERASED))
    if scope.case_id:
        people = update(PersonRow).filter_by(case_id=scope.case_id).where(_NAMED)
        session.execute(people.values(name=ERASED))
    inputs = among(SearchInputRow.id, (u.id for u in scope.uses if u.table is SearchInputRow))
    erased = inputs | among(AnalysisRow.id, (row.id for row in scope.analyses))
    rows = findings.by_ids(session, set(session.scalars(findings.INPUTS.where(erased))))
    touched = {row.id for row in rows}
    for row in rows:
        touched |= findings.drop_found_links(session, row.id)
    for call_id in {row.call_id for row in rows}:
        _let_go(session, session.get_one(CallRow, call_id))
    settle(session, touched)
    settle_suspects(session, scope.suspects)


def _let_go(session: Session, call: CallRow) -> None:
    """Name the call after a voice that stays. Without one, its parties' numbers go too."""
    kept = findings.INPUTS.with_only_columns(func.min(SearchInputRow.id)).where(
        FindingRow.call_id == call.id, ~ExcerptRow.sha256.startswith(ERASED)
    )
    if first := session.scalar(kept):
        call.input_id = first
    else:
        call.from_number = call.to_number = ""


def own_reviews(session: Session, scope: Scope) -> list[int]:
    """The ids of the reviews whose reasons `blank_casework` takes."""
    query = select(FindingReviewRow.id).where(among(FindingReviewRow.suspect_id, scope.suspects))
    return list(session.scalars(query))


def what_is_typed(session: Session, scope: Scope) -> list[str]:
    """Which kinds of the examiner's own entries go with the recordings, in words."""
    inputs = among(SearchInputRow.id, (u.id for u in scope.uses if u.table is SearchInputRow))
    calls = findings.INPUTS.with_only_columns(FindingRow.call_id).where(inputs)
    numbered = (CallRow.from_number != "") | (CallRow.to_number != "")
    kinds = {
        "telephone numbers of the erased calls": select(CallRow.id).where(
            CallRow.id.in_(calls), numbered
        ),
        "names of the case's own people": select(PersonRow.id)
        .filter_by(case_id=scope.case_id)
        .where(_NAMED),
    }
    return [words for words, query in kinds.items() if session.scalar(query.limit(1))]
