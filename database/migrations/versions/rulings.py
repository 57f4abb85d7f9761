"""Rulings on references, and the shared audio that was left out of a result."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "rulings",
        sa.Column("id", sa.Integer(), primary_key=True),
        _reference("rulings", "reference_id", "reference_clips", nullable=False, index=True),
        _reference("rulings", "revision_id", "revisions", nullable=False),
        sa.Column("kind", sa.String(), nullable=False, index=True),
        sa.Column("examiner", sa.String(), nullable=False),
        sa.Column("note", sa.String(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "shared_audio",
        sa.Column("id", sa.Integer(), primary_key=True),
        _reference("shared_audio", "search_id", "searches", index=True),
        _reference("shared_audio", "comparison_id", "comparisons", index=True),
        _reference("shared_audio", "hit_id", "hits", index=True),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("ranges", sa.JSON(), nullable=False),
        _reference("shared_audio", "reference_id", "reference_clips"),
        sa.Column("other_position", sa.Integer()),
        sa.Column("other_ranges", sa.JSON(), nullable=False),
        sqlite_autoincrement=True,
    )


def _reference(table: str, column: str, target: str, **options: bool) -> sa.Column[int]:
    key = sa.ForeignKey(f"{target}.id", name=f"fk_{table}_{column}")
    return sa.Column(column, sa.Integer(), key, **options)  # type: ignore[arg-type]
