"""What a speech recogniser heard, and the examiner's corrections."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from database.tables.base import NumberedRow, now


class TranscriptRow(NumberedRow):
    """One model's pass over one voice, of either a call or a reference."""

    __tablename__ = "transcripts"

    call_id: Mapped[int | None] = mapped_column(ForeignKey("calls.id"), index=True)
    excerpt_id: Mapped[int | None] = mapped_column(ForeignKey("excerpts.id"), index=True)
    speech: Mapped[list[Any]]  # that the model heard; a `database.findings.speech.Speech`
    language: Mapped[str]
    model_name: Mapped[str]
    model_sha256: Mapped[str]
    replaced: Mapped[bool] = mapped_column(default=False)  # only its corrected lines still hold
    made_at: Mapped[datetime] = mapped_column(default=now)


class TranscriptLineRow(NumberedRow):
    """One version of a line. All are kept, and the last one holds.

    It names no voice, since voices can be corrected later. Its speech says whose it is.
    """

    __tablename__ = "transcript_lines"

    transcript_id: Mapped[int] = mapped_column(ForeignKey("transcripts.id"), index=True)
    first_id: Mapped[int | None] = mapped_column(ForeignKey("transcript_lines.id"), index=True)
    speech: Mapped[list[Any]]
    text: Mapped[str]
    times: Mapped[list[Any]]  # [start, end] for each word, in seconds
    examiner: Mapped[str]  # of a correction
    added_at: Mapped[datetime] = mapped_column(default=now)
