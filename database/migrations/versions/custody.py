"""Custody: the audit log, a case's details, and what privacy, transfer and reports keep."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    _upgrade_audit()
    _upgrade_cases()
    _upgrade_report()
    _upgrade_privacy()
    _upgrade_transfer()


def _upgrade_audit() -> None:
    op.create_table(
        "audit_entries",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("at", sa.String(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("examiner", sa.String(), nullable=False),
        sa.Column("system_user", sa.String(), nullable=False),
        sa.Column("case_id", sa.Integer()),
        sa.Column("details", sa.String(), nullable=False),
        sa.Column("seals_sha256", sa.String(), nullable=False),
        sa.Column("previous", sa.String(), nullable=False),
        sa.Column("sha256", sa.String(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_audit_entries_case_id", "audit_entries", ["case_id"])
    op.create_table(
        "audit_seals",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("entry_id", sa.Integer(), nullable=False),
        sa.Column("table_name", sa.String(), nullable=False),
        sa.Column("replaces", sa.Integer()),
        sa.Column("digest", sa.LargeBinary()),
        sa.Column("flaw", sa.String()),
        sa.Column("row_key", sa.String()),
        sa.Column("salt", sa.LargeBinary()),
    )
    op.create_index("ix_audit_seals_entry_id", "audit_seals", ["entry_id"])
    for name, columns in (("current", ["table_name", "row_key"]), ("replaces", ["replaces"])):
        given = sa.text(f"{columns[-1]} IS NOT NULL")
        op.create_index(f"ix_audit_seals_{name}", "audit_seals", columns, sqlite_where=given)


def _upgrade_cases() -> None:
    op.create_table(
        "case_details",
        sa.Column("case_id", sa.Integer(), primary_key=True),
        sa.Column("number", sa.String(), nullable=False),
        sa.Column("requester", sa.String(), nullable=False),
        sa.Column("request", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name="fk_case_details_case_id"),
    )
    op.create_table(
        "case_notes",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("case_id", sa.Integer(), nullable=False, index=True),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("examiner", sa.String(), nullable=False),
        sa.Column("added_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name="fk_case_notes_case_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "exhibits",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("case_id", sa.Integer(), nullable=False, index=True),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("description", sa.String(), nullable=False),
        sa.Column("sha256", sa.String()),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name="fk_exhibits_case_id"),
        sa.ForeignKeyConstraint(
            ["sha256"], ["recordings.sha256"], name="fk_exhibits_sha256", ondelete="SET NULL"
        ),
        sqlite_autoincrement=True,
    )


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


def _upgrade_privacy() -> None:
    def link(table: str, column: str, target: str) -> sa.ForeignKeyConstraint:
        return sa.ForeignKeyConstraint([column], [f"{target}.id"], name=f"fk_{table}_{column}")

    op.create_table(
        "former_names",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("suspect_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("until", sa.DateTime(), nullable=False),
        link("former_names", "suspect_id", "suspects"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_former_names_suspect_id", "former_names", ["suspect_id"])
    op.create_table(
        "merges",
        sa.Column("suspect_id", sa.Integer(), primary_key=True),
        sa.Column("into_id", sa.Integer(), nullable=False),
        link("merges", "suspect_id", "suspects"),
        link("merges", "into_id", "suspects"),
    )
    op.create_index("ix_merges_into_id", "merges", ["into_id"])
    op.create_table(
        "holds",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("subject_id", sa.Integer(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("examiner", sa.String(), nullable=False),
        sa.Column("placed_at", sa.DateTime(), nullable=False),
        sa.Column("released_at", sa.DateTime()),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "retention",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("subject_id", sa.Integer(), nullable=False),
        sa.Column("until", sa.Date(), nullable=False),
        sa.UniqueConstraint("kind", "subject_id", name="uq_retention_kind_subject_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "erasures",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("erased_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime()),
        sa.Column("files", sa.JSON(), nullable=False),
        sqlite_autoincrement=True,
    )
    for table, column, target in (
        ("erased_suspects", "suspect_id", "suspects"),
        ("erased_calls", "archive_id", "archive"),
    ):
        op.create_table(
            table,
            sa.Column(column, sa.Integer(), primary_key=True),
            sa.Column("erasure_id", sa.Integer(), nullable=False),
            link(table, column, target),
            link(table, "erasure_id", "erasures"),
        )


def _upgrade_transfer() -> None:
    op.create_table(
        "imports",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column("bundle_sha256", sa.String(), nullable=False),
        sa.Column("case_name", sa.String(), nullable=False),
        sa.Column("exported_at", sa.DateTime(), nullable=False),
        sa.Column("exported_by", sa.String(), nullable=False),
        sa.Column("chain_head", sa.String(), nullable=False),
        sa.Column("damages", sa.Integer(), nullable=False),
        sa.Column("last_report", sa.Integer(), nullable=False),
        sa.Column("imported_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name="fk_imports_case_id"),
        sa.UniqueConstraint("case_id", name="uq_imports_case_id"),
        sa.UniqueConstraint("bundle_sha256", name="uq_imports_bundle_sha256"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "imported_suspects",
        sa.Column("suspect_id", sa.Integer(), primary_key=True),
        sa.Column("import_id", sa.Integer(), nullable=False),
        sa.Column("masked", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["suspect_id"], ["suspects.id"], name="fk_imported_suspects_suspect_id"
        ),
        sa.ForeignKeyConstraint(
            ["import_id"], ["imports.id"], name="fk_imported_suspects_import_id"
        ),
    )
    op.create_table(
        "imported_searches",
        sa.Column("search_id", sa.Integer(), primary_key=True),
        sa.Column("import_id", sa.Integer(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["search_id"], ["searches.id"], name="fk_imported_searches_search_id"
        ),
        sa.ForeignKeyConstraint(
            ["import_id"], ["imports.id"], name="fk_imported_searches_import_id"
        ),
    )
    op.create_index("ix_imported_searches_import_id", "imported_searches", ["import_id"])
