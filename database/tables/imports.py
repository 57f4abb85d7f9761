"""Where imported cases came from, and the keys that sign bundles."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from database.tables.base import NumberedRow, Row, now
from database.tables.cases import CaseRow


class ImportRow(NumberedRow):
    """A bundle that was imported."""

    __tablename__ = "imports"

    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"), unique=True)
    bundle_sha256: Mapped[str] = mapped_column(unique=True)
    case_name: Mapped[str]  # in the exporting workspace
    exported_at: Mapped[datetime]
    exported_by: Mapped[str]
    chain_head: Mapped[str]  # of the exporting workspace's log
    damages: Mapped[int]  # that verifying the exporting workspace found
    last_report: Mapped[int]  # the highest number among the reports that came with it, or 0
    imported_at: Mapped[datetime] = mapped_column(default=now)

    case: Mapped[CaseRow] = relationship(lazy="joined", innerjoin=True)


class ImportedSuspectRow(Row):
    """A suspect who came with a case. They are stored as removed, so no search ever ranks them."""

    __tablename__ = "imported_suspects"

    suspect_id: Mapped[int] = mapped_column(ForeignKey("suspects.id"), primary_key=True)
    import_id: Mapped[int] = mapped_column(ForeignKey("imports.id"))
    masked: Mapped[bool]  # stands for a place in a ranking, and for no person


class ImportedSearchRow(Row):
    __tablename__ = "imported_searches"

    search_id: Mapped[int] = mapped_column(ForeignKey("searches.id"), primary_key=True)
    import_id: Mapped[int] = mapped_column(ForeignKey("imports.id"), index=True)
    source_id: Mapped[int]  # its record number in the exporting workspace


class ImportSignatureRow(Row):
    """The key whose signature an imported bundle carried. An unsigned bundle has no row."""

    __tablename__ = "import_signatures"

    import_id: Mapped[int] = mapped_column(ForeignKey("imports.id"), primary_key=True)
    fingerprint: Mapped[str]


class SenderRow(Row):
    """Another workspace's key, which an analyst has confirmed with its owner."""

    __tablename__ = "senders"

    fingerprint: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]


class SigningKeyRow(NumberedRow):
    """The one key with which this workspace signs its bundles."""

    __tablename__ = "signing_keys"

    seed: Mapped[bytes]  # of an Ed25519 key pair; secret
