"""Transcripts of calls and references, with their lines."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "transcripts",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("call_id", sa.Integer(), index=True),
        sa.Column("excerpt_id", sa.Integer(), index=True),
        sa.Column("speech", sa.JSON(), nullable=False),
        sa.Column("language", sa.String(), nullable=False),
        sa.Column("model_name", sa.String(), nullable=False),
        sa.Column("model_sha256", sa.String(), nullable=False),
        sa.Column("replaced", sa.Boolean(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["call_id"], ["calls.id"], name="fk_transcripts_call_id"),
        sa.ForeignKeyConstraint(["excerpt_id"], ["excerpts.id"], name="fk_transcripts_excerpt_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "transcript_lines",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("transcript_id", sa.Integer(), nullable=False, index=True),
        sa.Column("first_id", sa.Integer(), index=True),
        sa.Column("speech", sa.JSON(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("times", sa.JSON(), nullable=False),
        sa.Column("examiner", sa.String(), nullable=False),
        sa.Column("added_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["transcript_id"], ["transcripts.id"], name="fk_transcript_lines_transcript_id"
        ),
        sa.ForeignKeyConstraint(
            ["first_id"], ["transcript_lines.id"], name="fk_transcript_lines_first_id"
        ),
        sqlite_autoincrement=True,
    )
