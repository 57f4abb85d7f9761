"""Cases and their stored searches and comparisons. The modules here hold the rest of a case."""

from collections.abc import Iterable
from itertools import groupby

from app.errors import CaseworkError
from app.names import DEFAULT_CASE, clean_examiner, clean_name
from app.records import Case, Comparison, Search, SearchGroup
from app.records.lookup import existing_row
from app.records.rows import to_comparison, to_search
from app.workspace import Workspace
from database import audit
from database.queries import cases
from database.session import Session
from database.tables.cases import CaseRow
from database.tables.results import ComparisonRow, SearchRow


def list_cases(workspace: Workspace) -> list[Case]:
    """Newest first."""
    with workspace.store.reading() as session:
        return [_to_case(session, row) for row in cases.list_cases(session)]


def find_case(workspace: Workspace, name: str) -> Case:
    with workspace.store.reading() as session:
        return _to_case(session, existing_case(session, name))


def open_case(workspace: Workspace, name: str, examiner: str = "") -> Case:
    """Add the case if it is new, and set its examiner if one is given. Old searches keep theirs."""
    name, examiner = clean_name(name, "case"), clean_examiner(examiner)
    with workspace.store.writing() as session:
        old = cases.case_named(session, name)
        case = old or case_for(session, name, examiner)
        if old and examiner not in ("", old.examiner):
            log_case(session, case, examiner, what="changed", fields=["examiner"])
        case.examiner = examiner or case.examiner
        return _to_case(session, case)


def list_searches(workspace: Workspace, case: str, top: int | None = None) -> list[Search]:
    """Oldest first, each with its best `top` candidates, or all that it kept."""
    with workspace.store.reading() as session:
        rows = cases.rows_of(session, existing_case(session, case), SearchRow)
        return [to_search(session, row, top) for row in rows]


def get_search(workspace: Workspace, search_id: int) -> Search:
    with workspace.store.reading() as session:
        return to_search(session, _search(session, search_id))


def get_group(workspace: Workspace, search_id: int) -> SearchGroup:
    """The search, with those of the other voices that were searched with it."""
    with workspace.store.reading() as session:
        rows = cases.group_of(session, _search(session, search_id))
        return SearchGroup(tuple(to_search(session, row) for row in rows))


def list_groups(
    workspace: Workspace, case: str, top: int | None = None, automatic: bool = False
) -> list[SearchGroup]:
    """The searches that were asked for, with the voices of each recording together.

    `automatic` adds those that Trident made to keep the findings current.
    """
    searches = list_searches(workspace, case, top)
    return grouped(s for s in searches if automatic or not (s.choice and s.choice.automatic))


def grouped(searches: Iterable[Search]) -> list[SearchGroup]:
    """Group searches by request. They must be in stored order, in which a group is consecutive."""
    return [SearchGroup(tuple(run)) for _, run in groupby(searches, _request_of)]


def _request_of(search: Search) -> tuple[str, int]:
    """A search that was stored without a group is a request of its own."""
    return ("group", search.choice.group) if search.choice else ("search", search.id)


def list_comparisons(workspace: Workspace, case: str) -> list[Comparison]:
    """Oldest first."""
    with workspace.store.reading() as session:
        rows = cases.rows_of(session, existing_case(session, case), ComparisonRow)
        return [to_comparison(row) for row in rows]


def case_for(session: Session, name: str, examiner: str) -> CaseRow:
    """The case of this name, opened if it is new. Its first named examiner becomes its own."""
    case = cases.case_named(session, name)
    if case is None:
        case = cases.add_case(session, name)
        log_case(session, case, examiner, what="opened")
    if name != DEFAULT_CASE:
        case.examiner = case.examiner or examiner
    return case


def acting_examiner(workspace: Workspace, case: CaseRow, examiner: str) -> str:
    """Under whose name a decision goes: the one given, or the workspace's, or the case's."""
    return clean_examiner(examiner) or workspace.store.examiner or case.examiner


def log_case(session: Session, case: CaseRow, examiner: str, what: str, **details: object) -> None:
    who = clean_examiner(examiner)
    audit.record(session, audit.Action.CASE, examiner=who, case_id=case.id, what=what, **details)


def _search(session: Session, search_id: int) -> SearchRow:
    return existing_row(session, SearchRow, search_id, "search", "the case's searches")


def existing_case(session: Session, name: str) -> CaseRow:
    """The case of this name, which must exist."""
    name = clean_name(name, "case")
    row = cases.case_named(session, name)
    if row is None:
        raise CaseworkError(f"No case is called {name}. Check the list of cases.")
    return row


def _to_case(session: Session, row: CaseRow) -> Case:
    counts = cases.count_asked_searches(session, row), cases.count_of(session, row, ComparisonRow)
    return Case(row.name, row.examiner, row.opened_at, *counts)
