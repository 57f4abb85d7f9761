"""Marks on the cases whose findings have yet to be checked against a change.

That is a suspect's changed references, or a second look that heard a disguise. A mark is stored
with the change and deleted after the check, so a kill between them leaves it.
"""

from collections.abc import Iterable, Sequence

from sqlalchemy import select

from database.session import Session
from database.tables.findings import FindingInputRow, FindingRow
from database.tables.results import SearchInputRow
from database.tables.settings import SettingRow

_KEY = "follow_up.{}.{}.{}"  # the ids of the case, the suspect and the gallery's revision
_SECOND_LOOK = "second-look"  # in the suspect's place; the screened analysis's id then follows


def mark(session: Session, suspect_id: int, revision_id: int) -> None:
    searchable = ~FindingRow.retired & FindingRow.asked_rate.is_not(None)
    for case_id in session.scalars(select(FindingRow.case_id).where(searchable).distinct()).all():
        session.add(SettingRow(key=_KEY.format(case_id, suspect_id, revision_id), value=""))


def mark_second_look(session: Session, screened_id: int) -> None:
    """Mark the cases that have searched this screened analysis."""
    cases = select(FindingRow.case_id).join_from(FindingRow, FindingInputRow)
    cases = cases.join(SearchInputRow, SearchInputRow.id == FindingInputRow.input_id)
    cases = cases.where(SearchInputRow.analysis_id == screened_id)
    for case_id in session.scalars(cases.distinct()).all():
        session.merge(SettingRow(key=_KEY.format(case_id, _SECOND_LOOK, screened_id), value=""))


def of_second_looks(session: Session, case_id: int) -> Sequence[str]:
    # Every search asks this. A range of keys uses their index, which a pattern doesn't.
    first, last = (_KEY.format(case_id, _SECOND_LOOK, end) for end in ("", "~"))
    return session.scalars(select(SettingRow.key).where(SettingRow.key.between(first, last))).all()


def of_case(session: Session, case_id: int, suspect_id: int | None = None) -> Sequence[str]:
    pattern = _KEY.format(case_id, suspect_id or "%", "%")
    return session.scalars(select(SettingRow.key).where(SettingRow.key.like(pattern))).all()


def clear(session: Session, marks: Iterable[str]) -> bool:
    """Returns whether any of them was still there."""
    rows = [row for key in marks if (row := session.get(SettingRow, key))]
    for row in rows:
        session.delete(row)
    return bool(rows)
