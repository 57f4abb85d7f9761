"""A pytest plugin that spares the tests work which checks nothing. It loads before any conftest."""

import gc
import os
import sys
from functools import partial
from pathlib import Path

import pytest

# Many containers turn bytecode off, and each process would then compile all of Trident again.
sys.dont_write_bytecode = False
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

gc.set_threshold(20_000)  # Python's 700 spends a tenth of the time looking for garbage


def pytest_collection_modifyitems(items):
    """The long tests of the whole product go first, so that parallel processes end together."""
    items.sort(key=lambda item: item.path.parent != Path(__file__).parent)


def pytest_collection_finish():
    gc.freeze()  # what was imported is never garbage


class _Statements(dict):
    """Compiled SQL by driver. SQLAlchemy's own key starts with one database's dialect object."""

    def get(self, key, default=None):
        return super().get((key[0].dbapi, *key[1:]), default)

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].dbapi, *key[1:]), compiled)


@pytest.fixture(scope="session", autouse=True)
def compiled_once():
    """Each test has its own database, and would compile the same statements again."""
    from database.sqlite import connections

    create = partial(connections.create_engine, execution_options={"compiled_cache": _Statements()})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(connections, "create_engine", create)
        yield
