"""A suspect whose retention date has passed is left out of searches, comparisons and hits."""

from app.outcome.numbers import counted
from database.queries import retention, rulings
from database.session import Session
from database.tables.gallery import SuspectRow

ALL_EXPIRED = "Every suspect's retention date has passed. Extend a date, then search again."


def expired_suspects(session: Session) -> list[int]:
    """The suspects whom a search must leave out today."""
    expired = retention.expired_suspects(session)
    # A suspect whose clips are all set aside isn't in the searched gallery anyway.
    waiting = rulings.waiting_suspects(session) if expired else set()
    return [each for each in expired if each not in waiting]


def expiry_warning(count: int) -> str:
    return (
        f"Not searched: {counted(count, 'suspect')} whose retention date has passed. "
        "Extend the date, or erase the suspect."
    )


def why_expired(session: Session, suspect: SuspectRow) -> str | None:
    """None for a suspect who may still be searched for."""
    row = retention.find(session, "suspect", suspect.id)
    if row is None or row.until >= retention.today():
        return None
    return (
        f"{suspect.name} was to be kept until {row.until}, and so gives no lead. "
        "Extend the retention date, or erase the suspect."
    )
