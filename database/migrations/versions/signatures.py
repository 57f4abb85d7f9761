"""The key that signs a workspace's bundles, the senders it knows, and who signed each import."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    signing_keys = op.create_table(
        "signing_keys",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("seed", sa.LargeBinary(), nullable=False),
        sqlite_autoincrement=True,
    )
    # The key is made now, so that every later backup holds it.
    op.bulk_insert(signing_keys, [{"seed": secrets.token_bytes(32)}])
    op.create_table(
        "senders",
        sa.Column("fingerprint", sa.String(), primary_key=True),
        sa.Column("name", sa.String(), nullable=False),
    )
    op.create_table(
        "import_signatures",
        sa.Column("import_id", sa.Integer(), primary_key=True),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["import_id"], ["imports.id"], name="fk_import_signatures_import_id"
        ),
    )
