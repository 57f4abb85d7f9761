"""Several voices in a recording, what was chosen of them, and a recording's quality."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _rebuild_analyses()
    op.create_table(
        "found_voices",
        sa.Column("id", sa.Integer(), primary_key=True),
        _reference("found_voices", "excerpt_id", "excerpts", index=True),
        _reference("found_voices", "analysis_id", "analyses"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "search_groups",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("chosen", sa.JSON(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "searched_voices",
        _reference("searched_voices", "search_id", "searches", primary_key=True),
        _reference("searched_voices", "group_id", "search_groups", index=True),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("pooled", sa.LargeBinary()),
    )


def _reference(table: str, column: str, target: str, **options: bool) -> sa.Column[int]:
    key = sa.ForeignKey(f"{target}.id", name=f"fk_{table}_{column}")
    return sa.Column(column, sa.Integer(), key, nullable=False, **options)  # type: ignore[arg-type]


def _rebuild_analyses() -> None:
    """SQLite can't alter a unique constraint, nor turn foreign keys off within a transaction.

    Deferred keys are content once the rows are inserted again, which a renamed copy wouldn't do.
    """
    op.execute("PRAGMA defer_foreign_keys = ON")
    op.execute("CREATE TABLE first_analyses AS SELECT * FROM analyses")
    op.drop_table("analyses")
    op.create_table(
        "analyses",
        sa.Column("id", sa.Integer(), primary_key=True),
        _reference("analyses", "excerpt_id", "excerpts"),
        sa.Column("model_sha256", sa.String(), nullable=False),
        sa.Column("software_version", sa.String(), nullable=False),
        sa.Column("device", sa.String(), nullable=False),
        sa.Column("device_notice", sa.String()),
        sa.Column("duration_s", sa.Double(), nullable=False),
        sa.Column("codec", sa.String(), nullable=False),
        sa.Column("source_rate", sa.Integer(), nullable=False),
        sa.Column("speech_ranges", sa.JSON(), nullable=False),
        sa.Column("net_speech_s", sa.Double(), nullable=False),
        sa.Column("warnings", sa.JSON(), nullable=False),
        sa.Column("voiceprint", sa.LargeBinary()),
        sa.Column("edition", sa.Integer(), nullable=False),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.UniqueConstraint(
            "excerpt_id",
            "model_sha256",
            "edition",
            name="uq_analyses_excerpt_id_model_sha256_edition",
        ),
        sqlite_autoincrement=True,
    )
    op.execute("INSERT INTO analyses SELECT *, 1, '{}' FROM first_analyses")
    op.drop_table("first_analyses")
