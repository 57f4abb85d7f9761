"""Opening a large case, beside a small one.

The time is for what the window reads: the list of cases, the overview and the first 100 calls with
their findings. It is processor time, which other work on the machine disturbs least. The rows are
written in bulk, without the engine or the audit log's seals: two voices to a call, of whom one is a
suspect, and the other a victim or an unknown caller. A tenth of the leads are still unreviewed.
"""

import json
import random
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path
from sqlite3 import Connection
from tempfile import TemporaryDirectory

from app.cases import list_cases, open_case
from app.cases.calls import list_calls
from app.cases.overview import case_overview
from app.records.findings import Role, Status, Verdict
from app.workspace import Workspace
from benchmarks.figures import Figure, Setup, in_turns

_CASE, _FIRST_CALLS = "Large", 100
_START = datetime(2025, 3, 3, 9)
_SPEECH = json.dumps([[1, 0.5, 8.0], [1, 17.0, 25.0]])
_STRENGTH = json.dumps(
    {
        "score": 0.7,
        "ratio": {"value": 100.0, "words": "made up"},
        "threshold": {
            "value": 0.5,
            "false_lead_rate": 0.01,
            "extrapolated": False,
            "condition": "",
        },
    }
)
_BLANKS = {"DATETIME": str(_START), "JSON": "[]", "VARCHAR": "", "BLOB": b""}


def measure(setup: Setup) -> Iterator[Figure]:
    with (
        TemporaryDirectory(dir=setup.work) as folder,
        Workspace(Path(folder, "large")) as large,
        Workspace(Path(folder, "small")) as small,
    ):
        _fill(large, calls=1000, people=100)
        _fill(small, calls=100, people=10)
        steps = partial(_open, large, 100), partial(_open, small, 10)
        ours, theirs = in_turns(*steps, rounds=9, clock=time.process_time)
    what = "Reading a case of 1,000 calls and 100 people to open it, in processor time"
    yield Figure(what, ours, "100 calls and 10 people", theirs, at_most=3)


def _open(workspace: Workspace, people: int) -> None:
    list_cases(workspace)
    overview, page = (
        case_overview(workspace, _CASE),
        list_calls(workspace, _CASE, limit=_FIRST_CALLS),
    )
    voices = sum(len(call.findings) for call in page.calls)
    if (len(overview.people), voices) != (people, 2 * _FIRST_CALLS):
        raise RuntimeError("The case wasn't read whole, which would pass for speed.")


def _fill(workspace: Workspace, calls: int, people: int) -> None:
    open_case(workspace, _CASE)
    chance, each_side, model = random.Random(0), people // 2, workspace.model.sha256
    with workspace.store.connection() as connection:
        add = partial(_insert, connection)
        connection.execute("BEGIN")
        for number in range(1, each_side + 1):
            add("suspects", name=f"Suspect {number}", folded_name=f"suspect {number}")
            role = Role.VICTIM if number % 2 else Role.UNKNOWN
            add("people", case_id=1, role=role, name=f"Person {number}")
        for call in range(1, calls + 1):
            add("recordings", sha256=f"{call:064x}")
            for voice in (2 * call - 1, 2 * call):
                add("excerpts", sha256=f"{call:064x}", selection=str(voice))
                add("analyses", excerpt_id=voice, model_sha256=model, duration_s=30, details="{}")
                add("searches", case_id=1, model_sha256=model)
                add("search_inputs", search_id=voice, analysis_id=voice, file_name=f"{call}.wav")
            at = _START + timedelta(hours=call)
            add(
                "calls",
                case_id=1,
                number=call,
                input_id=2 * call,
                time=at.isoformat(),
                instant=str(at),
            )

            suspect, other = 1 + call % each_side, chance.randint(1, each_side)
            reviewed = chance.random() > 0.1
            answers: tuple[dict[str, object], ...] = (
                {"status": Status.CONFIRMED if reviewed else Status.LEAD, "suspect_id": suspect}
                | {"waits": None if reviewed else 1, "strength": _STRENGTH},
                {"status": Status.KNOWN, "person_id": other, "strength": _STRENGTH}
                if other % 2
                else {"status": Status.LINKED, "caller_id": other, "linked": True},
            )
            shared = {"case_id": 1, "call_id": call, "speech": _SPEECH, "model_sha256": model}
            for voice, answer in enumerate(answers, 2 * call - 1):
                add(
                    "findings",
                    number=voice,
                    voice_search_id=voice,
                    search_id=voice,
                    **shared,
                    **answer,
                )
            if reviewed:
                review = {"verdict": Verdict.CONFIRMED, "speech": _SPEECH, "suspect_id": suspect}
                add("finding_reviews", finding_id=2 * call - 1, **review)
        connection.execute("COMMIT")
    _blank_row.cache_clear()


def _insert(connection: Connection, table: str, **given: object) -> None:
    """The ids count from 1 in each table."""
    row = _blank_row(connection, table) | given
    marks = ", ".join("?" * len(row))
    connection.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", [*row.values()])


@cache
def _blank_row(connection: Connection, table: str) -> dict[str, object]:
    query = 'SELECT name, type FROM pragma_table_info(?) WHERE "notnull" AND NOT pk'
    return {name: _BLANKS.get(kind, 0) for name, kind in connection.execute(query, (table,))}
