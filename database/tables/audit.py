"""The log's tables. They have no foreign keys, since they outlast what they refer to."""

from sqlalchemy.orm import Mapped, mapped_column

from database.tables.base import NumberedRow, partial_index


class EntryRow(NumberedRow):
    """Never updated. Its columns are plain text, so that the stored bytes are the hashed ones."""

    __tablename__ = "audit_entries"

    at: Mapped[str]  # ISO 8601, UTC
    action: Mapped[str]
    examiner: Mapped[str]
    system_user: Mapped[str]
    case_id: Mapped[int | None] = mapped_column(index=True)
    details: Mapped[str]  # a JSON object of ids and choices, without anybody's name
    seals_sha256: Mapped[str]
    previous: Mapped[str]
    sha256: Mapped[str]


class SealRow(NumberedRow):
    """One version of one row of another table.

    The key and the salt are outside the chain, and are dropped when the row changes or goes. What
    is left then can't confirm a guess at the row.
    """

    __tablename__ = "audit_seals"
    __table_args__ = (
        partial_index(
            "ix_audit_seals_current", "table_name", "row_key", where="row_key IS NOT NULL"
        ),
        partial_index("ix_audit_seals_replaces", "replaces", where="replaces IS NOT NULL"),
    )

    entry_id: Mapped[int] = mapped_column(index=True)
    table_name: Mapped[str]
    replaces: Mapped[int | None]  # the seal of the row's previous version
    digest: Mapped[bytes | None]  # None for a deletion
    flaw: Mapped[str | None]  # what had been done to the previous version outside the log
    row_key: Mapped[str | None]
    salt: Mapped[bytes | None]
