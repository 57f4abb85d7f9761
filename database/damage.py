"""Reading a database that may be damaged, for a check or a restore that must carry on."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import exc

from database.errors import WorkspaceError
from database.sqlite.connections import is_damage


class UnreadableDatabase(Exception):
    """Damage stopped the reading. The message gives the cause, in the database's own words."""


@contextmanager
def expecting_damage() -> Iterator[None]:
    """Turn any error that damage causes into `UnreadableDatabase`. A lock is no damage."""
    try:
        yield
    except WorkspaceError as error:
        if not is_damage(error):
            raise
        raise UnreadableDatabase(
            _cause(error.__cause__) if error.__cause__ else str(error)
        ) from error
    except (exc.SQLAlchemyError, ValueError) as error:
        raise UnreadableDatabase(_cause(error)) from error


def _cause(error: BaseException) -> str:
    return f"The cause: {getattr(error, 'orig', error)}."
