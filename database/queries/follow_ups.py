"""Marks on the cases whose findings have yet to be checked against a suspect's changed references.

A mark is stored with the change and deleted after the check, so a kill between them leaves it.
"""

from collections.abc import Iterable, Sequence

from sqlalchemy import delete, select

from database.session import Session
from database.tables.findings import FindingRow
from database.tables.settings import SettingRow

_KEY = "follow_up.{}.{}.{}"  # the ids of the case, the suspect and the gallery's revision


def mark(session: Session, suspect_id: int, revision_id: int) -> None:
    searchable = ~FindingRow.retired & FindingRow.asked_rate.is_not(None)
    for case_id in session.scalars(select(FindingRow.case_id).where(searchable).distinct()).all():
        session.add(SettingRow(key=_KEY.format(case_id, suspect_id, revision_id), value=""))


def of_case(session: Session, case_id: int, suspect_id: int | None = None) -> Sequence[str]:
    pattern = _KEY.format(case_id, suspect_id or "%", "%")
    return session.scalars(select(SettingRow.key).where(SettingRow.key.like(pattern))).all()


def clear(session: Session, marks: Iterable[str]) -> None:
    for key in marks:
        session.execute(delete(SettingRow).filter_by(key=key))
