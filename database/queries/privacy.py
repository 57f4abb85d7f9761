"""Former names, merges, holds, retention dates and erasures: their tables, and queries on them."""

from collections.abc import Collection, Sequence
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import ForeignKey, Select, UniqueConstraint, select
from sqlalchemy.orm import Mapped, Session, mapped_column, object_session

from database.queries.imports import ImportedSuspectRow
from database.tables import Row, SuspectRow

ERASED = "erased"

_NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


def is_erased(sha256: str) -> bool:
    """An erased recording keeps its row, with a random mark in place of its hash, and no file."""
    return sha256.startswith(ERASED)


def _now() -> datetime:
    return datetime.now(UTC)


class FormerNameRow(Row):
    __tablename__ = "former_names"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    suspect_id: Mapped[int] = mapped_column(ForeignKey("suspects.id"), index=True)
    name: Mapped[str]
    until: Mapped[datetime] = mapped_column(default=_now)


class MergeRow(Row):
    """A suspect who turned out to be another. `into_id` follows any later merge."""

    __tablename__ = "merges"

    suspect_id: Mapped[int] = mapped_column(ForeignKey("suspects.id"), primary_key=True)
    into_id: Mapped[int] = mapped_column(ForeignKey("suspects.id"), index=True)


class HoldRow(Row):
    __tablename__ = "holds"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    subject_id: Mapped[int]
    reason: Mapped[str]
    examiner: Mapped[str]
    placed_at: Mapped[datetime] = mapped_column(default=_now)
    released_at: Mapped[datetime | None]


class RetentionRow(Row):
    __tablename__ = "retention"
    __table_args__ = (UniqueConstraint("kind", "subject_id"), _NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    subject_id: Mapped[int]
    until: Mapped[date]


class ErasureRow(Row):
    """Stored with the blanked rows, and finished once the files and the free pages have gone."""

    __tablename__ = "erasures"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    erased_at: Mapped[datetime] = mapped_column(default=_now)
    finished_at: Mapped[datetime | None]
    files: Mapped[list[Any]]  # the hashes of those still to be deleted


class ErasedSuspectRow(Row):
    __tablename__ = "erased_suspects"

    suspect_id: Mapped[int] = mapped_column(ForeignKey("suspects.id"), primary_key=True)
    erasure_id: Mapped[int] = mapped_column(ForeignKey("erasures.id"))


class ErasedCallRow(Row):
    """An entry that has left the archive. Its row stays for the hits that were found on it."""

    __tablename__ = "erased_calls"

    archive_id: Mapped[int] = mapped_column(ForeignKey("archive.id"), primary_key=True)
    erasure_id: Mapped[int] = mapped_column(ForeignKey("erasures.id"))


def survivor(session: Session, suspect_id: int) -> int:
    """The suspect into whom this one was merged, or else this one."""
    merge = session.get(MergeRow, suspect_id)
    return merge.into_id if merge else suspect_id


def merged_with(session: Session, suspect_id: int) -> set[int]:
    """Every id that is known to be this person."""
    last = survivor(session, suspect_id)
    return {last, *session.scalars(select(MergeRow.suspect_id).filter_by(into_id=last))}


def merged_into_enrolled(session: Session) -> set[int]:
    enrolled = select(SuspectRow.id).filter_by(removed_in=None)
    return set(session.scalars(select(MergeRow.suspect_id).where(MergeRow.into_id.in_(enrolled))))


def former_names(session: Session, suspect_ids: Collection[int]) -> Sequence[FormerNameRow]:
    query = select(FormerNameRow).where(FormerNameRow.suspect_id.in_(suspect_ids))
    return session.scalars(query.order_by(FormerNameRow.id)).all()


def holds(session: Session, released: bool = False) -> Sequence[HoldRow]:
    query = select(HoldRow).order_by(HoldRow.id)
    return session.scalars(query if released else query.filter_by(released_at=None)).all()


def people() -> Select[SuspectRow]:
    """Enrolled or removed, but neither erased nor a mask in an imported ranking."""
    return select(SuspectRow).where(
        SuspectRow.id.not_in(select(ErasedSuspectRow.suspect_id)),
        SuspectRow.id.not_in(select(ImportedSuspectRow.suspect_id).filter_by(masked=True)),
    )


def names_of(session: Session, suspect_ids: Collection[int]) -> list[str]:
    """Present and former, each once."""
    query = select(SuspectRow.name).where(SuspectRow.id.in_(suspect_ids))
    present = session.scalars(query.order_by(SuspectRow.removed_in.is_not(None), SuspectRow.id))
    return list(dict.fromkeys([*present, *(r.name for r in former_names(session, suspect_ids))]))


def name_at(suspect: SuspectRow, when: datetime) -> str:
    session = object_session(suspect)
    former = former_names(session, [suspect.id]) if session else ()
    return next((row.name for row in former if row.until > when), suspect.name)
