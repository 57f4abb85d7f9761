"""The queue of batches."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "batches",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column("examiner", sa.String(), nullable=False),
        sa.Column("closed_set", sa.Boolean(), nullable=False),
        sa.Column("false_lead_rate", sa.Double(), nullable=False),
        sa.Column("keep", sa.Integer()),
        sa.Column("added_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name="fk_batches_case_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "batch_files",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("batch_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.Column("folder", sa.LargeBinary()),
        sa.Column("selection", sa.String(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("reason", sa.String()),
        sa.Column("sha256", sa.String()),
        sa.Column("headerless", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["batch_id"], ["batches.id"], name="fk_batch_files_batch_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_batch_files_batch_id_state", "batch_files", ["batch_id", "state"])
    op.create_table(
        "batch_searches",
        sa.Column("search_id", sa.Integer(), primary_key=True),
        sa.Column("file_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["search_id"], ["searches.id"], name="fk_batch_searches_search_id"),
        sa.ForeignKeyConstraint(["file_id"], ["batch_files.id"], name="fk_batch_searches_file_id"),
    )
    op.create_index("ix_batch_searches_file_id", "batch_searches", ["file_id"])
