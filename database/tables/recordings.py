"""Evidence files, their excerpts, and what a model made of each excerpt."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from database.tables.base import NumberedRow, Row, now

# The version of the method that finds speech, voices and disguise. Only analyses of this edition
# are reused for new searches; older ones stay with their results. Imports have negative editions.
EDITION = 7
# A screened analysis's edition is higher by this, so that the full analysis can stand beside it.
SCREENED_OFFSET = 1000
SCREENED_EDITION = SCREENED_OFFSET + EDITION


class RecordingRow(Row):
    """An evidence file."""

    __tablename__ = "recordings"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    size_bytes: Mapped[int]
    stored_at: Mapped[datetime] = mapped_column(default=now)


class ExcerptRow(NumberedRow):
    """The part of a recording that was analysed."""

    __tablename__ = "excerpts"
    __table_args__ = (UniqueConstraint("sha256", "selection"),)

    sha256: Mapped[str] = mapped_column(ForeignKey("recordings.sha256"))
    selection: Mapped[str]  # empty for the whole recording

    recording: Mapped[RecordingRow] = relationship(lazy="joined", innerjoin=True)


class AnalysisRow(NumberedRow):
    """What one model made of an excerpt, with the voiceprint."""

    __tablename__ = "analyses"
    __table_args__ = (UniqueConstraint("excerpt_id", "model_sha256", "edition"),)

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


class FoundVoiceRow(NumberedRow):
    """A voice that the analysis's model found in an excerpt. The ids give their order."""

    __tablename__ = "found_voices"

    excerpt_id: Mapped[int] = mapped_column(ForeignKey("excerpts.id"), index=True)
    analysis_id: Mapped[int] = mapped_column(ForeignKey("analyses.id"))
