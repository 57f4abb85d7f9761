"""Which format a database has, and bringing it up to date."""

import threading
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from database.errors import NewerWorkspaceError, WorkspaceError
from database.sqlite.connections import damaged

# Every migration, oldest first. Listed here so that opening a workspace needn't import Alembic.
FORMATS = ("0001", "0002", "0003", "0004", "0005", "0006", "0007", "0008", "0009", "0010")
MIGRATIONS = Path(__file__).parents[1] / "migrations"

_migrating = threading.Lock()  # Alembic keeps its context in a global


def format_of(connection: Connection, path: Path) -> str | None:
    """None for an empty database. Raises for a newer one, or another program's."""
    tables = inspect(connection).get_table_names()
    if not tables:
        return None
    if "trident_format" not in tables:
        if {"reference_clips", "search_inputs", "revisions"} <= set(tables):
            raise damaged(path.parent)
        raise WorkspaceError(f"{path} is not a Trident database. Choose another workspace.")
    return check_known(connection, path)


def check_known(connection: Connection, path: Path) -> str:
    """The format of a Trident database, unless it is newer than this program."""
    found = connection.scalar(text("SELECT version_num FROM trident_format"))
    if found is None:
        raise damaged(path.parent)
    if found not in FORMATS:
        raise NewerWorkspaceError(
            f"{path.parent} was written by a newer Trident (format {found}), and was left "
            "untouched. Update Trident to open it."
        )
    return str(found)


def migrate(connection: Connection) -> None:
    """Upgrade in the connection's transaction, within `sealing.upgrading`."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with _migrating:
        command.upgrade(config, "head")
