"""The tables of trident.db. A change here needs a migration in `database/migrations/versions`.

Ids are never reused. The gallery keeps its history: a row says in which revision it was added and
in which it was removed, so a search names its whole gallery with one number.
"""

from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import (
    JSON,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    MetaData,
    TypeDecorator,
    UniqueConstraint,
    text,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

# Of the way from a file to its speech. An analysis of an older edition stays with the results that
# rest on it, and is never reused for a new search. The first edition knew one voice in a file.
# An imported analysis has a negative edition, so that no new result ever rests on it.
EDITION = 3

_NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


class _Utc(TypeDecorator[datetime]):
    """SQLite stores no time zone."""

    impl = DateTime
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


def _now() -> datetime:
    return datetime.now(UTC)


class Row(DeclarativeBase):
    # SQLite alters a table by rebuilding it, for which Alembic needs constraints to have names.
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map: ClassVar = {datetime: _Utc, list[Any]: JSON, dict[str, Any]: JSON}


class RecordingRow(Row):
    """An evidence file."""

    __tablename__ = "recordings"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    size_bytes: Mapped[int]
    stored_at: Mapped[datetime] = mapped_column(default=_now)


class ExcerptRow(Row):
    """The part of a recording that was listened to."""

    __tablename__ = "excerpts"
    __table_args__ = (UniqueConstraint("sha256", "selection"), _NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True)
    sha256: Mapped[str] = mapped_column(ForeignKey("recordings.sha256"))
    selection: Mapped[str]  # empty for the whole recording

    recording: Mapped[RecordingRow] = relationship(lazy="joined", innerjoin=True)


class AnalysisRow(Row):
    """What one model made of an excerpt, with the voiceprint."""

    __tablename__ = "analyses"
    __table_args__ = (UniqueConstraint("excerpt_id", "model_sha256", "edition"), _NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True)
    excerpt_id: Mapped[int] = mapped_column(ForeignKey("excerpts.id"))
    model_sha256: Mapped[str]
    software_version: Mapped[str]
    device: Mapped[str]
    device_notice: Mapped[str | None]
    duration_s: Mapped[float]
    codec: Mapped[str]
    source_rate: Mapped[int]
    speech_ranges: Mapped[list[Any]]
    net_speech_s: Mapped[float]
    warnings: Mapped[list[Any]]
    voiceprint: Mapped[bytes | None]  # None for too little speech
    edition: Mapped[int] = mapped_column(default=EDITION)
    details: Mapped[dict[str, Any]] = mapped_column(default=dict)  # channel, quality and the like

    excerpt: Mapped[ExcerptRow] = relationship(lazy="joined", innerjoin=True)


class FoundVoiceRow(Row):
    """A voice that the analysis's model found in an excerpt. The ids give their order."""

    __tablename__ = "found_voices"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    excerpt_id: Mapped[int] = mapped_column(ForeignKey("excerpts.id"), index=True)
    analysis_id: Mapped[int] = mapped_column(ForeignKey("analyses.id"))


class RevisionRow(Row):
    """One state of the gallery."""

    __tablename__ = "revisions"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    token: Mapped[str]  # random: tells this revision from a restored copy's with the same id
    suspect_count: Mapped[int]  # of those who are searched: each has a reference in use
    made_at: Mapped[datetime] = mapped_column(default=_now)


class SuspectRow(Row):
    __tablename__ = "suspects"
    __table_args__ = (
        Index("ix_suspects_name", "name", unique=True, sqlite_where=text("removed_in IS NULL")),
        _NEVER_REUSE_IDS,
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(index=True)  # SQLite ignores case only in ASCII
    enrolled_at: Mapped[datetime] = mapped_column(default=_now)
    removed_in: Mapped[int | None] = mapped_column(ForeignKey("revisions.id"))


class ReferenceRow(Row):
    __tablename__ = "reference_clips"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    suspect_id: Mapped[int] = mapped_column(ForeignKey("suspects.id"), index=True)
    # By the model of the day of enrolment. Other models' analyses share its excerpt.
    analysis_id: Mapped[int] = mapped_column(ForeignKey("analyses.id"), index=True)
    file_name: Mapped[str]
    warnings: Mapped[list[Any]]
    added_at: Mapped[datetime] = mapped_column(default=_now)
    added_in: Mapped[int] = mapped_column(ForeignKey("revisions.id"))
    removed_in: Mapped[int | None] = mapped_column(ForeignKey("revisions.id"))

    analysis: Mapped[AnalysisRow] = relationship(lazy="joined", innerjoin=True)
    rulings: Mapped[list["RulingRow"]] = relationship(lazy="selectin", order_by="RulingRow.id")


class RulingRow(Row):
    """What the engine or an examiner decided about a reference. It holds from its revision on."""

    __tablename__ = "rulings"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    reference_id: Mapped[int] = mapped_column(ForeignKey("reference_clips.id"), index=True)
    revision_id: Mapped[int] = mapped_column(ForeignKey("revisions.id"))
    kind: Mapped[str] = mapped_column(index=True)  # a `database.queries.rulings.Kind`
    examiner: Mapped[str]
    note: Mapped[str]
    made_at: Mapped[datetime] = mapped_column(default=_now)


class TemplateRow(Row):
    """A suspect's entry in one model's gallery. Its id is its id in the FAISS index."""

    __tablename__ = "templates"
    __table_args__ = (
        Index(
            "ix_templates_current",
            "suspect_id",
            "model_sha256",
            unique=True,
            sqlite_where=text("removed_in IS NULL"),
        ),
        Index("ix_templates_removed_in", "removed_in", sqlite_where=text("removed_in IS NOT NULL")),
        _NEVER_REUSE_IDS,
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    suspect_id: Mapped[int] = mapped_column(ForeignKey("suspects.id"))
    suspect_name: Mapped[str]  # as searches of the time showed it
    reference_count: Mapped[int]
    narrowband: Mapped[bool]  # any of those references is
    disguised: Mapped[bool]  # half or more of them sound so
    model_sha256: Mapped[str]
    added_in: Mapped[int] = mapped_column(ForeignKey("revisions.id"), index=True)
    removed_in: Mapped[int | None] = mapped_column(ForeignKey("revisions.id"))
    vector: Mapped[bytes]  # little-endian float32


class CaseRow(Row):
    __tablename__ = "cases"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    examiner: Mapped[str]
    opened_at: Mapped[datetime] = mapped_column(default=_now)


class CaseDetailsRow(Row):
    __tablename__ = "case_details"

    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"), primary_key=True)
    number: Mapped[str] = mapped_column(default="")
    requester: Mapped[str] = mapped_column(default="")
    request: Mapped[str] = mapped_column(default="")  # what the laboratory was asked


class CaseNoteRow(Row):
    __tablename__ = "case_notes"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"), index=True)
    text: Mapped[str]
    examiner: Mapped[str]
    added_at: Mapped[datetime] = mapped_column(default=_now)


class ExhibitRow(Row):
    """An item that was handed in, and the evidence file that came from it, if one is named."""

    __tablename__ = "exhibits"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"), index=True)
    label: Mapped[str]
    description: Mapped[str]
    sha256: Mapped[str | None] = mapped_column(ForeignKey("recordings.sha256", ondelete="SET NULL"))


class SearchRow(Row):
    """Written once and never updated."""

    __tablename__ = "searches"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"), index=True)
    examiner: Mapped[str]
    searched_at: Mapped[datetime] = mapped_column(default=_now)
    closed_set: Mapped[bool]
    outcome: Mapped[str]
    reason: Mapped[str | None]
    warnings: Mapped[list[Any]]
    # None if nobody had ever been enrolled.
    gallery_revision: Mapped[int | None] = mapped_column(ForeignKey("revisions.id"))
    gallery_size: Mapped[int]
    ranking: Mapped[bytes]  # an array of `database.ranking.RANKING`
    imitated: Mapped[bytes]  # likewise; empty unless a disguise was heard
    grounds: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    model_name: Mapped[str]
    model_sha256: Mapped[str]
    software_version: Mapped[str]

    case: Mapped[CaseRow] = relationship(lazy="joined", innerjoin=True)
    inputs: Mapped[list["SearchInputRow"]] = relationship(
        lazy="selectin", order_by="SearchInputRow.id"
    )
    voice: Mapped["SearchedVoiceRow | None"] = relationship(lazy="joined")  # None in format 0001
    shared: Mapped[list["SharedAudioRow"]] = relationship(
        lazy="selectin", order_by="SharedAudioRow.id"
    )


class SearchGroupRow(Row):
    """The searches that one request made, one for each voice. Never updated."""

    __tablename__ = "search_groups"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    chosen: Mapped[dict[str, Any]]


class SearchedVoiceRow(Row):
    """A search's place in its group. Never updated."""

    __tablename__ = "searched_voices"

    search_id: Mapped[int] = mapped_column(ForeignKey("searches.id"), primary_key=True)
    group_id: Mapped[int] = mapped_column(ForeignKey("search_groups.id"), index=True)
    label: Mapped[str]
    pooled: Mapped[bytes | None]  # the voiceprint, if it was made of several inputs

    group: Mapped[SearchGroupRow] = relationship(lazy="joined")


class SearchInputRow(Row):
    """A recording that a search listened to."""

    __tablename__ = "search_inputs"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    search_id: Mapped[int] = mapped_column(ForeignKey("searches.id"), index=True)
    analysis_id: Mapped[int] = mapped_column(ForeignKey("analyses.id"), index=True)
    file_name: Mapped[str]

    analysis: Mapped[AnalysisRow] = relationship(lazy="joined", innerjoin=True)


class ArchiveRow(Row):
    """An unmatched caller. Its voiceprints are the analyses of its excerpt."""

    __tablename__ = "archive"
    __table_args__ = (UniqueConstraint("case_id", "excerpt_id"), _NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True)
    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"))
    excerpt_id: Mapped[int] = mapped_column(ForeignKey("excerpts.id"))
    search_id: Mapped[int] = mapped_column(ForeignKey("searches.id"))

    search: Mapped[SearchRow] = relationship(lazy="joined", innerjoin=True)


class HitRow(Row):
    """An archived call that passed the threshold for a suspect. Never updated."""

    __tablename__ = "hits"
    __table_args__ = (UniqueConstraint("suspect_id", "archive_id"), _NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True)
    archive_id: Mapped[int] = mapped_column(ForeignKey("archive.id"))
    suspect_id: Mapped[int] = mapped_column(ForeignKey("suspects.id"))
    gallery_revision: Mapped[int] = mapped_column(ForeignKey("revisions.id"))
    found_at: Mapped[datetime] = mapped_column(default=_now)
    score: Mapped[float]
    archive_size: Mapped[int]
    false_hit_rate: Mapped[float]
    grounds: Mapped[dict[str, Any]]
    model_name: Mapped[str]
    model_sha256: Mapped[str]
    software_version: Mapped[str]

    call: Mapped[ArchiveRow] = relationship(lazy="joined", innerjoin=True)
    suspect: Mapped[SuspectRow] = relationship(lazy="joined", innerjoin=True)
    reviews: Mapped[list["ReviewRow"]] = relationship(lazy="selectin", order_by="ReviewRow.id")
    shared: Mapped[list["SharedAudioRow"]] = relationship(
        lazy="selectin", order_by="SharedAudioRow.id"
    )


class ReviewRow(Row):
    """What an analyst made of a hit. All are kept, and the last one holds."""

    __tablename__ = "reviews"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    hit_id: Mapped[int] = mapped_column(ForeignKey("hits.id"), index=True)
    verdict: Mapped[str]
    reviewer: Mapped[str]
    note: Mapped[str]
    reviewed_at: Mapped[datetime] = mapped_column(default=_now)


class ComparisonRow(Row):
    """One recording against one suspect or another recording. Never updated."""

    __tablename__ = "comparisons"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"), index=True)
    examiner: Mapped[str]
    compared_at: Mapped[datetime] = mapped_column(default=_now)
    suspect_id: Mapped[int | None] = mapped_column(ForeignKey("suspects.id"))
    outcome: Mapped[str]
    reason: Mapped[str | None]
    warnings: Mapped[list[Any]]
    score: Mapped[float | None]
    grounds: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    model_name: Mapped[str]
    model_sha256: Mapped[str]
    software_version: Mapped[str]

    case: Mapped[CaseRow] = relationship(lazy="joined", innerjoin=True)
    suspect: Mapped[SuspectRow | None] = relationship(lazy="joined")
    inputs: Mapped[list["ComparisonInputRow"]] = relationship(
        lazy="selectin", order_by="ComparisonInputRow.id"
    )
    shared: Mapped[list["SharedAudioRow"]] = relationship(
        lazy="selectin", order_by="SharedAudioRow.id"
    )


class ComparisonInputRow(Row):
    """The first is the questioned recording, and the rest are what it was compared with."""

    __tablename__ = "comparison_inputs"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    comparison_id: Mapped[int] = mapped_column(ForeignKey("comparisons.id"), index=True)
    analysis_id: Mapped[int] = mapped_column(ForeignKey("analyses.id"), index=True)
    file_name: Mapped[str]

    analysis: Mapped[AnalysisRow] = relationship(lazy="joined", innerjoin=True)


class SharedAudioRow(Row):
    """Audio that was left out of a search, a comparison or a hit, as another recording has it too.

    That other one is a reference, or another input of the same result. Never updated.
    """

    __tablename__ = "shared_audio"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    search_id: Mapped[int | None] = mapped_column(ForeignKey("searches.id"), index=True)
    comparison_id: Mapped[int | None] = mapped_column(ForeignKey("comparisons.id"), index=True)
    hit_id: Mapped[int | None] = mapped_column(ForeignKey("hits.id"), index=True)
    position: Mapped[int]  # of the recording among the result's inputs, from 0
    ranges: Mapped[list[Any]]
    reference_id: Mapped[int | None] = mapped_column(ForeignKey("reference_clips.id"))
    other_position: Mapped[int | None]
    other_ranges: Mapped[list[Any]]

    reference: Mapped[ReferenceRow | None] = relationship(lazy="selectin")


class CalibrationRow(Row):
    """A lab's calibration. A model's newest that hasn't been withdrawn is in use."""

    __tablename__ = "calibrations"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    model_sha256: Mapped[str]
    name: Mapped[str]
    adopted_at: Mapped[datetime] = mapped_column(default=_now)
    withdrawn_at: Mapped[datetime | None]
    content: Mapped[str]  # the text of a calibration.json


class SettingRow(Row):
    __tablename__ = "settings"

    key: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
