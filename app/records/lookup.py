"""Finding a row by an id that the analyst typed."""

from typing import TypeVar

from app.errors import CaseworkError
from database.session import Session
from database.tables.base import Row

_Row = TypeVar("_Row", bound=Row)


def existing_row(session: Session, table: type[_Row], id_: int, noun: str, listing: str) -> _Row:
    """The row, or an error that tells the analyst in which `listing` to check the id."""
    row = session.find(table, id_)
    if row is None:
        raise CaseworkError(f"There is no {noun} {id_}. Check {listing}.")
    return row
