"""Custody: the audit log, a case's details, and what privacy, transfer and reports keep."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    _upgrade_audit()
    _upgrade_report()


def _upgrade_audit() -> None:
    op.create_table(
        "audit_entries",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("at", sa.String(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("examiner", sa.String(), nullable=False),
        sa.Column("system_user", sa.String(), nullable=False),
        sa.Column("software_version", sa.String(), nullable=False),
        sa.Column("case_id", sa.Integer()),
        sa.Column("details", sa.String(), nullable=False),
        sa.Column("seals_sha256", sa.String(), nullable=False),
        sa.Column("previous", sa.String(), nullable=False),
        sa.Column("sha256", sa.String(), nullable=False),
    )
    op.create_index("ix_audit_entries_case_id", "audit_entries", ["case_id"])
    op.create_table(
        "audit_seals",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("entry_id", sa.Integer(), nullable=False),
        sa.Column("table_name", sa.String(), nullable=False),
        sa.Column("row_key", sa.Integer(), nullable=False),
        sa.Column("before", sa.LargeBinary()),
        sa.Column("after", sa.LargeBinary()),
        sa.Column("salt", sa.LargeBinary()),
    )
    op.create_index("ix_audit_seals_entry_id", "audit_seals", ["entry_id"])
    op.create_index("ix_audit_seals_table_name_row_key", "audit_seals", ["table_name", "row_key"])


def _upgrade_report() -> None:
    op.create_table(
        "reports",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("search_id", sa.Integer()),
        sa.Column("issued_at", sa.DateTime(), nullable=False),
        sa.Column("reviewer", sa.String(), nullable=False),
        sa.Column("amendment", sa.String(), nullable=False),
        sa.Column("replaces", sa.Integer()),
        sa.Column("sha256", sa.String(), nullable=False),
        sa.Column("search_count", sa.Integer(), nullable=False),
        sa.Column("comparison_count", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name="fk_reports_case_id"),
        sa.ForeignKeyConstraint(["search_id"], ["searches.id"], name="fk_reports_search_id"),
        sa.UniqueConstraint("case_id", "number", name="uq_reports_case_id_number"),
        sqlite_autoincrement=True,
    )
