"""Real workspaces that are filled in bulk, with made-up names and random templates.

The made-up suspects share one reference clip, and have no seals in the audit log.
"""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

import numpy as np

import resources
from app.demo import claim_folder
from app.engines import choose_engine
from app.enrol import enrol
from app.identify import identify
from app.workspace import Workspace
from benchmarks.figures import Setup
from database.queries import gallery
from database.queries.templates import VECTOR
from models.model import bundled_model, open_model
from models.voiceprint import unit

_DEMO = resources.FOLDER / "demo"
CALLS = {
    "a natural call": _DEMO / "calls" / "synthetic-a.opus",
    "a disguised call": _DEMO / "calls" / "synthetic-c-pitch-shifted.opus",
}

_WORDS = ("Synthetic", "Synthétique", "Синтетический", "合成音声", "Sentetik")
_ROWS_AT_ONCE = 5000


@dataclass(frozen=True)
class Filled:
    workspace: Path
    flat: Path  # the same vectors, and nothing else
    count: int


def filled(setup: Setup, count: int) -> Filled:
    """It runs its own copy of the bundled model, and so outlasts a change of weights."""
    folder = setup.work / f"gallery-{count}"
    made, done = Filled(folder / "workspace", folder / "vectors.f32", count), folder / "done"
    if not done.exists():
        shutil.rmtree(folder, ignore_errors=True)
        model = open_model(Path(shutil.copytree(bundled_model().folder, folder / "model")))
        with Workspace(claim_folder(made.workspace), model) as workspace:
            choose_engine(workspace, str(model.folder))
            enrol(workspace, "Synthetic A", [_DEMO / "references" / "synthetic-a-1.opus"])
            for call in CALLS.values():  # from now on their voiceprints are stored
                identify(workspace, call)
            _fill(workspace, made)
        done.touch()
    return made


def make_ready(workspace: Workspace) -> None:
    """All that a first search has to wait for, but the engine."""
    with workspace.store.reading() as session:
        if not workspace.index.is_complete(session):
            raise RuntimeError(f"{workspace.folder} is incomplete. Delete it, and run again.")


def _fill(workspace: Workspace, made: Filled) -> None:
    """Copies of the one suspect. They bypass the audit log, whose seals would take minutes."""
    with workspace.store.writing() as session:
        revision = gallery.new_revision(session)
        revision.suspect_count = made.count
    random = np.random.default_rng(0)
    with workspace.store.connection() as connection, made.flat.open("wb") as flat:
        flat.write(connection.execute("SELECT vector FROM templates").fetchone()[0])

        def templates() -> Iterator[tuple[object, ...]]:
            for start in range(2, made.count + 1, _ROWS_AT_ONCE):
                ids = range(start, min(start + _ROWS_AT_ONCE, made.count + 1))
                shape = len(ids), workspace.model.dimension
                vectors = unit(random.random(shape, np.float32) - 0.5).astype(VECTOR)
                flat.write(vectors.data)
                for n, vector in zip(ids, vectors, strict=True):
                    yield n, _name(n), revision.id, vector.tobytes()

        ids = range(2, made.count + 1)
        connection.execute("PRAGMA cache_size = -200000")
        connection.execute("BEGIN")
        names = ((n, _name(n), _name(n).lower()) for n in ids)
        _copy_row(connection, "suspects", "id, name, folded_name", names)
        clips = ((n, revision.id) for n in ids)
        _copy_row(connection, "reference_clips", "suspect_id, added_in", clips)
        _copy_row(
            connection, "templates", "suspect_id, suspect_name, added_in, vector", templates()
        )
        connection.execute("COMMIT")


def _copy_row(
    connection: Connection, table: str, differing: str, values: Iterable[tuple[object, ...]]
) -> None:
    given = differing.split(", ")
    columns = connection.execute("SELECT name FROM pragma_table_info(?)", (table,))
    same = ", ".join(name for (name,) in columns if name not in ("id", *given))
    first = connection.execute(f"SELECT {same} FROM {table}").fetchone()
    marks = ", ".join("?" * (len(first) + len(given)))
    statement = f"INSERT INTO {table} ({same}, {differing}) VALUES ({marks})"
    connection.executemany(statement, (first + each for each in values))


def _name(number: int) -> str:
    return f"{_WORDS[number % len(_WORDS)]} voice {number:06}"
