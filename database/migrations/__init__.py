"""Alembic's scripts, which `database.sqlite.schema.migrate` runs."""
