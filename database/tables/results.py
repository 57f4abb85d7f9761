"""Searches, comparisons and archive hits. Only an erasure ever changes one."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from database.tables.base import NumberedRow, Row, now
from database.tables.cases import CaseRow
from database.tables.gallery import ReferenceRow, SuspectRow
from database.tables.recordings import AnalysisRow


class _ResultRow(NumberedRow):
    """The columns that searches and comparisons share."""

    __abstract__ = True

    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"), index=True)
    examiner: Mapped[str]
    outcome: Mapped[str]
    reason: Mapped[str | None]
    warnings: Mapped[list[Any]]
    # The calibration's threshold, ratios and rates; None if no calibration was applied.
    decision: Mapped[dict[str, Any] | None] = mapped_column("grounds", JSON(none_as_null=True))
    model_name: Mapped[str]
    model_sha256: Mapped[str]
    software_version: Mapped[str]


class SearchRow(_ResultRow):
    """One voice, searched against the gallery."""

    __tablename__ = "searches"

    searched_at: Mapped[datetime] = mapped_column(default=now)
    closed_set: Mapped[bool]
    # None if nobody had ever been enrolled.
    gallery_revision: Mapped[int | None] = mapped_column(ForeignKey("revisions.id"))
    gallery_size: Mapped[int]
    ranking: Mapped[bytes]  # an array of `database.ranking.RANKING`
    imitated: Mapped[bytes]  # the same; empty unless a disguise was detected

    case: Mapped[CaseRow] = relationship(lazy="joined", innerjoin=True)
    inputs: Mapped[list["SearchInputRow"]] = relationship(
        lazy="selectin", order_by="SearchInputRow.id"
    )
    voice: Mapped["SearchedVoiceRow | None"] = relationship(lazy="joined")  # None in format 0001
    shared: Mapped[list["SharedAudioRow"]] = relationship(
        lazy="selectin", order_by="SharedAudioRow.id"
    )


class SearchGroupRow(NumberedRow):
    """The searches that one request made, one for each voice."""

    __tablename__ = "search_groups"

    chosen: Mapped[dict[str, Any]]


class SearchedVoiceRow(Row):
    """A search's place in its group."""

    __tablename__ = "searched_voices"

    search_id: Mapped[int] = mapped_column(ForeignKey("searches.id"), primary_key=True)
    group_id: Mapped[int] = mapped_column(ForeignKey("search_groups.id"), index=True)
    label: Mapped[str]
    pooled: Mapped[bytes | None]  # the voiceprint, if it was made of several inputs

    group: Mapped[SearchGroupRow] = relationship(lazy="joined")


class SearchInputRow(NumberedRow):
    """A recording that a search analysed."""

    __tablename__ = "search_inputs"

    search_id: Mapped[int] = mapped_column(ForeignKey("searches.id"), index=True)
    analysis_id: Mapped[int] = mapped_column(ForeignKey("analyses.id"), index=True)
    file_name: Mapped[str]

    analysis: Mapped[AnalysisRow] = relationship(lazy="joined", innerjoin=True)


class ArchiveRow(NumberedRow):
    """An unmatched caller. Its voiceprints are the analyses of its excerpt."""

    __tablename__ = "archive"
    __table_args__ = (UniqueConstraint("case_id", "excerpt_id"),)

    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"))
    excerpt_id: Mapped[int] = mapped_column(ForeignKey("excerpts.id"))
    search_id: Mapped[int] = mapped_column(ForeignKey("searches.id"), index=True)

    search: Mapped[SearchRow] = relationship(lazy="joined", innerjoin=True)


class HitRow(NumberedRow):
    """An archived call that passed the threshold for a suspect."""

    __tablename__ = "hits"
    __table_args__ = (UniqueConstraint("suspect_id", "archive_id"),)

    archive_id: Mapped[int] = mapped_column(ForeignKey("archive.id"), index=True)
    suspect_id: Mapped[int] = mapped_column(ForeignKey("suspects.id"))
    gallery_revision: Mapped[int] = mapped_column(ForeignKey("revisions.id"))
    found_at: Mapped[datetime] = mapped_column(default=now)
    score: Mapped[float]
    archive_size: Mapped[int]
    false_hit_rate: Mapped[float]
    decision: Mapped[dict[str, Any]] = mapped_column("grounds")
    model_name: Mapped[str]
    model_sha256: Mapped[str]
    software_version: Mapped[str]

    call: Mapped[ArchiveRow] = relationship(lazy="joined", innerjoin=True)
    suspect: Mapped[SuspectRow] = relationship(lazy="joined", innerjoin=True)
    reviews: Mapped[list["ReviewRow"]] = relationship(lazy="selectin", order_by="ReviewRow.id")
    shared: Mapped[list["SharedAudioRow"]] = relationship(
        lazy="selectin", order_by="SharedAudioRow.id"
    )


class ReviewRow(NumberedRow):
    """What an analyst made of a hit. All are kept, and the last one holds."""

    __tablename__ = "reviews"

    hit_id: Mapped[int] = mapped_column(ForeignKey("hits.id"), index=True)
    verdict: Mapped[str]
    reviewer: Mapped[str]
    note: Mapped[str]
    reviewed_at: Mapped[datetime] = mapped_column(default=now)


class ComparisonRow(_ResultRow):
    """One recording against one suspect or another recording."""

    __tablename__ = "comparisons"

    compared_at: Mapped[datetime] = mapped_column(default=now)
    suspect_id: Mapped[int | None] = mapped_column(ForeignKey("suspects.id"))
    score: Mapped[float | None]

    case: Mapped[CaseRow] = relationship(lazy="joined", innerjoin=True)
    suspect: Mapped[SuspectRow | None] = relationship(lazy="joined")
    inputs: Mapped[list["ComparisonInputRow"]] = relationship(
        lazy="selectin", order_by="ComparisonInputRow.id"
    )
    shared: Mapped[list["SharedAudioRow"]] = relationship(
        lazy="selectin", order_by="SharedAudioRow.id"
    )


class ComparisonInputRow(NumberedRow):
    """A recording of a comparison. The first is the questioned one."""

    __tablename__ = "comparison_inputs"

    comparison_id: Mapped[int] = mapped_column(ForeignKey("comparisons.id"), index=True)
    analysis_id: Mapped[int] = mapped_column(ForeignKey("analyses.id"), index=True)
    file_name: Mapped[str]

    analysis: Mapped[AnalysisRow] = relationship(lazy="joined", innerjoin=True)


class SharedAudioRow(NumberedRow):
    """Audio that was left out of a search, a comparison or a hit, as another recording has it too.

    That other one is a reference, another input of the same result, or an earlier call.
    """

    __tablename__ = "shared_audio"

    search_id: Mapped[int | None] = mapped_column(ForeignKey("searches.id"), index=True)
    comparison_id: Mapped[int | None] = mapped_column(ForeignKey("comparisons.id"), index=True)
    hit_id: Mapped[int | None] = mapped_column(ForeignKey("hits.id"), index=True)
    position: Mapped[int]  # of the recording among the result's inputs, from 0
    ranges: Mapped[list[Any]]
    reference_id: Mapped[int | None] = mapped_column(ForeignKey("reference_clips.id"))
    other_position: Mapped[int | None]
    other_ranges: Mapped[list[Any]]

    reference: Mapped[ReferenceRow | None] = relationship(lazy="selectin")
    call: Mapped["SharedCallRow | None"] = relationship(lazy="selectin")


class SharedCallRow(Row):
    """The earlier call that has the shared audio. It may be another case's, so no bundle has it."""

    __tablename__ = "shared_calls"

    shared_id: Mapped[int] = mapped_column(ForeignKey("shared_audio.id"), primary_key=True)
    input_id: Mapped[int] = mapped_column(ForeignKey("search_inputs.id"))

    input: Mapped[SearchInputRow] = relationship(lazy="selectin")
