"""The workspace's own copy of each report that it issues."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "report_copies",
        sa.Column("report_id", sa.Integer(), primary_key=True),
        sa.Column("quoted", sa.JSON(), nullable=False),
        sa.Column("outdated", sa.JSON(), nullable=False),
        sa.Column("pdf", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["report_id"], ["reports.id"], name="fk_report_copies_report_id"),
    )
