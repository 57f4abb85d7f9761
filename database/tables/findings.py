"""Findings, with their reviews and links. The enums' values are stored, so they never change."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from database.tables.base import NumberedRow, Row, now
from database.tables.results import ReviewRow


class Status(StrEnum):
    LEAD = "lead"
    WORTH_LISTENING = "worth_listening"
    CONFIRMED = "confirmed"
    REJECTED = "rejected"
    KNOWN = "known"
    LINKED = "linked"
    UNATTRIBUTED = "unattributed"
    CANNOT_ASSESS = "cannot_assess"


class Basis(StrEnum):
    """What ties a voice to its finding's person."""

    SEARCH = "search"  # of this voice
    HIT = "hit"  # a later enrolment found it in the archive
    POOL = "pool"  # a search of all its caller's calls together
    RECOGNITION = "recognition"  # a comparison with the case's known people
    REFERENCE = "reference"  # this very speech is the person's reference
    EXAMINER = "examiner"  # the examiner's ear alone


class Verdict(StrEnum):
    CONFIRMED = "confirmed"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"  # takes back the earlier verdict on that person


class LinkKind(StrEnum):
    FOUND = "found"  # by the engine
    NEAR = "near"  # under the engine's threshold, so it joins nothing
    ADDED = "added"  # by the examiner
    CUT = "cut"  # by the examiner
    LAPSED = "lapsed"  # stored as added, but one of the voices has since become other speech


class FindingRow(NumberedRow):
    """The current answer for one voice of a call."""

    __tablename__ = "findings"
    __table_args__ = (UniqueConstraint("case_id", "number"),)

    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"))
    number: Mapped[int]  # within the case, from 1
    call_id: Mapped[int] = mapped_column(ForeignKey("calls.id"), index=True)
    # The search that last said which speech the voice is.
    voice_search_id: Mapped[int] = mapped_column(ForeignKey("searches.id"))
    speech: Mapped[list[Any]]  # a `database.findings.speech.Speech`
    retired: Mapped[bool] = mapped_column(default=False)  # a correction gave its speech to others
    blind: Mapped[bool] = mapped_column(default=False)  # its reviews are hidden until a second
    compared_sha256: Mapped[str | None]  # the model that has looked for its links

    # `database.findings.settling` derives the rest.
    status: Mapped[str] = mapped_column(default=Status.UNATTRIBUTED)
    basis: Mapped[str | None]
    suspect_id: Mapped[int | None] = mapped_column(ForeignKey("suspects.id"), index=True)
    # A second suspect to listen for, beside whoever the finding names.
    other_id: Mapped[int | None] = mapped_column(ForeignKey("suspects.id"), index=True)
    # The known person whose voice it is or, in a rejected finding, isn't.
    person_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"))
    # It outlasts `linked`, so that a caller who is linked again gets the same name.
    caller_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"), index=True)
    linked: Mapped[bool] = mapped_column(default=False)
    search_id: Mapped[int | None] = mapped_column(ForeignKey("searches.id"))  # behind the status
    hit_id: Mapped[int | None] = mapped_column(ForeignKey("hits.id"))
    strength: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    searches: Mapped[list[Any]] = mapped_column(default=list)  # the ids of all its tries
    rate_of_tries: Mapped[float] = mapped_column(default=0.0)  # of a false lead in any of them
    # The recording's false-lead rate. None for a voice that is never searched again unasked.
    asked_rate: Mapped[float | None]
    model_sha256: Mapped[str] = mapped_column(default="")
    usable: Mapped[bool] = mapped_column(default=False)  # it has a voiceprint that can be compared
    outdated: Mapped[bool] = mapped_column(default=False)  # what its search rested on is gone
    disputed: Mapped[bool] = mapped_column(default=False)  # the second examiner disagreed
    waits: Mapped[int | None]  # for review; the lowest comes first


class FindingInputRow(Row):
    """The finding whose voice a search's input is."""

    __tablename__ = "finding_inputs"

    input_id: Mapped[int] = mapped_column(ForeignKey("search_inputs.id"), primary_key=True)
    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), index=True)


class RecognitionRow(Row):
    """A voice that passes the threshold for one of its case's known people."""

    __tablename__ = "recognitions"

    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"))
    # None if the voice is that person's reference.
    strength: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))


class LinkRow(NumberedRow):
    """Two voices of a case. The examiner's rows are all kept, and the last outranks any other."""

    __tablename__ = "links"

    first_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), index=True)  # the lower id
    second_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), index=True)
    kind: Mapped[str]
    model_sha256: Mapped[str | None]  # None for the examiner's
    score: Mapped[float | None]
    threshold: Mapped[float | None]  # only of a link that was found
    disguised: Mapped[bool] = mapped_column(default=False)  # both voices are
    examiner: Mapped[str] = mapped_column(default="")
    note: Mapped[str] = mapped_column(default="")
    made_at: Mapped[datetime] = mapped_column(default=now)


class FindingReviewRow(NumberedRow):
    """An examiner's verdict on whether a voice is one person's. All are kept."""

    __tablename__ = "finding_reviews"

    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), index=True)
    speech: Mapped[list[Any]]  # that was listened to
    verdict: Mapped[str]
    suspect_id: Mapped[int | None] = mapped_column(ForeignKey("suspects.id"), index=True)
    person_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"))
    reviewer: Mapped[str]
    note: Mapped[str]  # empty if it is a hit's review too, which then holds the text
    hit_review_id: Mapped[int | None] = mapped_column(ForeignKey("reviews.id"))
    # The hidden review of which this is the blind second.
    first_id: Mapped[int | None] = mapped_column(ForeignKey("finding_reviews.id"))
    reviewed_at: Mapped[datetime] = mapped_column(default=now)

    hit_review: Mapped[ReviewRow | None] = relationship(lazy="joined")
