"""The people who belong to one case, and the suspects to whom a case limits its searches."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from database.tables.base import NumberedRow, now
from database.tables.recordings import AnalysisRow


class Role(StrEnum):
    """The values are stored, so they never change."""

    SUSPECT = "suspect"  # the laboratory's, in the gallery
    VICTIM = "victim"
    WITNESS = "witness"
    OFFICER = "officer"
    UNKNOWN = "unknown"  # a caller who is in several calls


KNOWN_ROLES = (Role.VICTIM, Role.WITNESS, Role.OFFICER)


class PersonRow(NumberedRow):
    """Anyone but a suspect. They have no template, so the gallery's index never holds them."""

    __tablename__ = "people"

    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"), index=True)
    role: Mapped[str]
    name: Mapped[str]
    renamed: Mapped[bool] = mapped_column(default=False)
    added_at: Mapped[datetime] = mapped_column(default=now)
    removed_at: Mapped[datetime | None]


class PersonReferenceRow(NumberedRow):
    """A clip, or a voice in a call, by which a victim, witness or officer is recognised."""

    __tablename__ = "person_references"

    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), index=True)
    analysis_id: Mapped[int] = mapped_column(ForeignKey("analyses.id"), index=True)
    file_name: Mapped[str]
    added_at: Mapped[datetime] = mapped_column(default=now)
    removed_at: Mapped[datetime | None]

    analysis: Mapped[AnalysisRow] = relationship(lazy="joined", innerjoin=True)


class CaseSuspectRow(NumberedRow):
    """A case that has any of these rows searches only their suspects."""

    __tablename__ = "case_suspects"
    __table_args__ = (UniqueConstraint("case_id", "suspect_id"),)

    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"))
    suspect_id: Mapped[int] = mapped_column(ForeignKey("suspects.id"))
