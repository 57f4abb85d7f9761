import shutil
import sqlite3
from contextlib import closing

import pytest

from app.batches.queue import add_batch
from app.batches.running import run_batch
from app.cases.details import add_exhibit, add_note, describe_case
from app.compare import compare
from app.gallery.suspects import find_suspect, remove_suspect
from app.identify import SearchOptions
from app.workspace import Workspace


@pytest.fixture(scope="session")
def worked_folder(tmp_path_factory, engine, enrolled_folder, demo):
    """The original of `worked`."""
    folder = shutil.copytree(enrolled_folder, tmp_path_factory.mktemp("worked") / "lab")
    workspace = Workspace(folder, engine=engine)
    options = SearchOptions(case="2031-007", examiner="First examiner")
    call = demo / "calls/synthetic-a.opus"
    describe_case(workspace, "2031-007", number="7", requester="Fraud unit")
    add_exhibit(workspace, "2031-007", "X1", "A telephone")
    add_note(workspace, "2031-007", "Received sealed.")
    list(run_batch(workspace, add_batch(workspace, [call], options).id))
    compare(workspace, call, find_suspect(workspace, "B"), options)
    remove_suspect(workspace, find_suspect(workspace, "C").id)
    return folder


@pytest.fixture
def worked(tmp_path, engine, worked_folder):
    """`enrolled`, after a case with a batch of one call and a comparison, and C's removal."""
    return Workspace(shutil.copytree(worked_folder, tmp_path / "worked"), engine=engine)


@pytest.fixture
def tamper():
    """Runs SQL on a workspace's database as any other program would."""

    def tamper(workspace, *statements):
        with closing(sqlite3.connect(workspace.folder / "trident.db")) as database, database:
            return [database.execute(each).fetchall() for each in statements][-1]

    return tamper
