"""Run by Alembic, on the connection that `database.sqlite.schema.migrate` hands it."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table="trident_format"
)
context.run_migrations()
