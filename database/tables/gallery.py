"""Suspects, their references and their templates.

The gallery keeps its history: a row says in which revision it was added and in which it was
removed, so a search names its whole gallery with one number.
"""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from database.tables.base import NumberedRow, Row, now, partial_index
from database.tables.recordings import AnalysisRow


class RevisionRow(NumberedRow):
    """One state of the gallery."""

    __tablename__ = "revisions"

    token: Mapped[str]  # random: tells this revision from a restored copy's with the same id
    suspect_count: Mapped[int]  # of those who are searched: each has a reference in use
    made_at: Mapped[datetime] = mapped_column(default=now)


class SuspectRow(NumberedRow):
    __tablename__ = "suspects"
    __table_args__ = (
        partial_index("ix_suspects_name", "name", unique=True, where="removed_in IS NULL"),
    )

    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(index=True)  # SQLite ignores case only in ASCII
    enrolled_at: Mapped[datetime] = mapped_column(default=now)
    removed_in: Mapped[int | None] = mapped_column(ForeignKey("revisions.id"))


class FormerNameRow(NumberedRow):
    """A name that a suspect had until they were renamed."""

    __tablename__ = "former_names"

    suspect_id: Mapped[int] = mapped_column(ForeignKey("suspects.id"), index=True)
    name: Mapped[str]
    until: Mapped[datetime] = mapped_column(default=now)


class MergeRow(Row):
    """A suspect who turned out to be another. `into_id` follows any later merge."""

    __tablename__ = "merges"

    suspect_id: Mapped[int] = mapped_column(ForeignKey("suspects.id"), primary_key=True)
    into_id: Mapped[int] = mapped_column(ForeignKey("suspects.id"), index=True)


class ReferenceRow(NumberedRow):
    __tablename__ = "reference_clips"

    suspect_id: Mapped[int] = mapped_column(ForeignKey("suspects.id"), index=True)
    # The analysis made at enrolment, by the model then in use. To find another model's analysis
    # of this clip, look for the same excerpt.
    analysis_id: Mapped[int] = mapped_column(ForeignKey("analyses.id"), index=True)
    file_name: Mapped[str]
    warnings: Mapped[list[Any]]
    added_at: Mapped[datetime] = mapped_column(default=now)
    added_in: Mapped[int] = mapped_column(ForeignKey("revisions.id"))
    removed_in: Mapped[int | None] = mapped_column(ForeignKey("revisions.id"))

    analysis: Mapped[AnalysisRow] = relationship(lazy="joined", innerjoin=True)
    rulings: Mapped[list["RulingRow"]] = relationship(lazy="selectin", order_by="RulingRow.id")


class RulingRow(NumberedRow):
    """A ruling on a reference: whether it enters the template, or whether it counts as disguised.

    The consistency check or an examiner makes it. It applies from its gallery revision on.
    """

    __tablename__ = "rulings"

    reference_id: Mapped[int] = mapped_column(ForeignKey("reference_clips.id"), index=True)
    revision_id: Mapped[int] = mapped_column(ForeignKey("revisions.id"))
    kind: Mapped[str] = mapped_column(index=True)  # a `database.queries.rulings.RulingKind`
    examiner: Mapped[str]
    note: Mapped[str]
    made_at: Mapped[datetime] = mapped_column(default=now)


class TemplateRow(NumberedRow):
    """A suspect's entry in one model's gallery. Its id is its id in the FAISS index."""

    __tablename__ = "templates"
    __table_args__ = (
        partial_index(
            "ix_templates_current",
            "suspect_id",
            "model_sha256",
            unique=True,
            where="removed_in IS NULL",
        ),
        partial_index("ix_templates_removed_in", "removed_in", where="removed_in IS NOT NULL"),
    )

    suspect_id: Mapped[int] = mapped_column(ForeignKey("suspects.id"))
    suspect_name: Mapped[str]  # as searches of the time showed it
    reference_count: Mapped[int]
    narrowband: Mapped[bool]  # any of those references is
    disguised: Mapped[bool]  # half or more of them sound so
    model_sha256: Mapped[str]
    added_in: Mapped[int] = mapped_column(ForeignKey("revisions.id"), index=True)
    removed_in: Mapped[int | None] = mapped_column(ForeignKey("revisions.id"))
    vector: Mapped[bytes]  # little-endian float32
