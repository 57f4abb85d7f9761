"""The earlier call with which a result's recording shares audio."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "shared_calls",
        sa.Column("shared_id", sa.Integer(), primary_key=True),
        sa.Column("input_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["shared_id"], ["shared_audio.id"], name="fk_shared_calls_shared_id"
        ),
        sa.ForeignKeyConstraint(
            ["input_id"], ["search_inputs.id"], name="fk_shared_calls_input_id"
        ),
    )
