"""A stored search, beside the least that any program would do for one.

Trident searches for a call whose voiceprint is stored, from copying the file to the named result.
The yardstick is FAISS's search for the best 1,000 with the same queries, and one committed insert.
A search has a fixed cost too, so the ratio is higher in a smaller gallery.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import faiss
import numpy as np

from app.identify import KEPT_CANDIDATES, identify
from app.intake import take_in
from app.job import Job
from app.records import Failure, Search
from app.workspace import Workspace
from benchmarks.figures import Figure, Setup, in_turns
from benchmarks.galleries import CALLS, filled
from database.queries.templates import VECTOR


def measure(setup: Setup) -> Iterator[Figure]:
    made = filled(setup, setup.sizes["templates"])
    vectors = np.fromfile(made.flat, VECTOR).reshape(made.count, -1)
    with (
        Workspace(made.workspace) as workspace,
        closing(sqlite3.connect(made.flat.with_name("bare.db"))) as bare,
    ):
        bare.execute("CREATE TABLE IF NOT EXISTS searches (ids BLOB, scores BLOB)")
        for kind, call in CALLS.items():
            found = _search(workspace, call)
            queries = _queries(workspace, call, bool(found.imitated))
            theirs = partial(_bare_search, bare, queries, vectors)
            if not np.isclose(theirs(), found.candidates[0].score, atol=1e-5):
                raise RuntimeError("The two searches disagree on the best score.")
            times = in_turns(partial(_search, workspace, call), theirs, rounds=7)
            yield Figure(
                f"A stored search for {kind} among {made.count:,} templates",
                times[0],
                f"A bare FAISS search (queries: {sum(map(len, queries))}) and one SQLite insert",
                times[1],
                at_most=2,
            )


def _search(workspace: Workspace, call: Path) -> Search:
    found = identify(workspace, call)
    if isinstance(found, Failure):
        raise RuntimeError(found.reason)
    return found


def _queries(workspace: Workspace, call: Path, imitated: bool) -> list[np.ndarray]:
    """For who spoke and, if Trident asks that too, for whom the voice imitates."""
    with take_in(workspace, call, Job()) as taken:
        assert not isinstance(taken, Failure)
        voiceprint = taken.analysis.voiceprint
    assert voiceprint
    if imitated and voiceprint.imitated is not None:
        return [voiceprint.queries, voiceprint.imitated[None]]
    return [voiceprint.queries]


def _bare_search(bare: sqlite3.Connection, queries: list[np.ndarray], vectors: np.ndarray) -> float:
    """Returns the best score for who spoke."""
    every, metric = np.concatenate(queries), faiss.METRIC_INNER_PRODUCT
    scores, ids = faiss.knn(every, vectors, KEPT_CANDIDATES, metric)
    with bare:
        bare.execute("INSERT INTO searches VALUES (?, ?)", (ids[0].tobytes(), scores[0].tobytes()))
    return float(scores[: len(queries[0])].max())
