"""Kill enrolment, search, erasure and re-embedding at random moments, and check what is left.

    python tools/kill_test.py [--kills 200] [--seed 0]

Each round forks a child, which does one operation on a real workspace and acknowledges it through
a pipe. At a seeded step of its work the child is sent SIGKILL: either exactly there, or while it
runs on, up to two milliseconds later or as SQLite starts to overwrite the database. The workspace
is then opened. It must verify, hold all that was ever acknowledged, hold the killed operation whole
or not at all, and hold nothing of anyone erased. Every second workspace is encrypted. It needs
fork, so it doesn't run on Windows, and exits 1 at the first fault.
"""

import argparse
import json
import os
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, NoReturn

import faiss
from kill_casework import OPERATIONS, Casework, Clips, Task
from sqlalchemy import Engine, event, select

from database.erased import is_erased
from database.store import Store
from database.tables.privacy import ErasureRow
from database.tables.recordings import RecordingRow

# How often each kind of step is aimed at. Reads are many, and the least dangerous.
STEPS = {"read": 1, "write": 3, "commit": 4, "file": 2, "move": 3, "connect": 1, "done": 1}
_FILE_EVENTS = {"open": "file", "os.mkdir": "file", "os.rename": "move", "os.remove": "move"}
_FILE_EVENTS |= {"os.chmod": "move", "sqlite3.connect": "connect"}
_JOURNAL = "trident.db-journal"
_LATEST_S = 0.002
_WORKSPACES = 8  # at most; each takes at least `_ROUNDS` rounds
_ROUNDS = 8

LANDINGS = (
    IN_WRITE := "in a write transaction",
    IN_COMMIT := "amid a commit",
    STAGED := "with a staged copy",
    MOVED := "between a file's move and its commit",
    ERASING := "in an unfinished erasure",
    AFTER := "after the acknowledgement",
)


@dataclass(frozen=True)
class Moment:
    step: str
    number: int  # among the steps of that kind, from 1
    delay_s: float | None  # None: the child waits there


@dataclass
class Seen:
    """What earlier kills left behind, and is counted already."""

    strays: set[Path]
    journal_ns: int = 0


def work(task: Task, folder: Path, moment: Moment | None, pipe: int) -> NoReturn:
    """The child. It says when it reaches the moment, and what it acknowledges."""
    steps: Counter[str] = Counter()

    def say(**message: Any) -> None:
        os.write(pipe, json.dumps(message).encode() + b"\n")

    def step(kind: str) -> None:
        steps[kind] += 1
        if moment and (kind, steps[kind]) == (moment.step, moment.number):
            say(reached=True)
            if moment.delay_s is None:
                time.sleep(60)

    def on_statement(connection: Any, cursor: Any, statement: str, *_: Any) -> None:
        if not statement.startswith("CREATE TEMP"):
            step("write" if statement.startswith(("INSERT", "UPDATE", "DELETE")) else "read")

    def on_audit(name: str, arguments: tuple[Any, ...]) -> None:
        if name in _FILE_EVENTS and str(folder) in str(arguments[0]):
            step(_FILE_EVENTS[name])

    def compact(store: Store) -> None:
        step("commit")  # VACUUM is one long commit, which SQLAlchemy doesn't see
        vacuum(store)

    try:
        vacuum, Store.compact = Store.compact, compact  # type: ignore[method-assign, assignment]
        event.listen(Engine, "before_cursor_execute", on_statement)
        event.listen(Engine, "commit", lambda _: step("commit"))
        sys.addaudithook(on_audit)
        say(acknowledged=task.run())
        step("done")
        say(steps=steps)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def await_commit(journal: Path) -> None:
    """SQLite writes its journal's header just before it overwrites the database."""
    with suppress(FileNotFoundError), journal.open("rb", buffering=0) as file:
        deadline = time.monotonic() + 1
        while not any(os.pread(file.fileno(), 8, 0)) and time.monotonic() < deadline:
            time.sleep(0.00005)


def interrupt(task: Task, folder: Path, moment: Moment | None) -> tuple[bool, dict[str, Any]]:
    """Whether the child was killed, and all that it said."""
    ours, theirs = os.pipe()
    child = os.fork()
    if child == 0:
        work(task, folder, moment, theirs)
    os.close(theirs)
    said: dict[str, Any] = {}
    with os.fdopen(ours) as lines:
        for line in lines:
            said |= (message := json.loads(line))
            if moment and "reached" in message:
                if moment.step == "commit" and moment.delay_s is not None:
                    await_commit(folder / _JOURNAL)
                else:
                    time.sleep(moment.delay_s or 0)
                os.kill(child, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status not in (0, -signal.SIGKILL):
        raise AssertionError(f"The operation failed by itself, with status {status}.")
    return status != 0, said


def landings(casework: Casework, acknowledged: bool, seen: Seen) -> list[str]:
    """Where a kill landed, going by what it left on the disk."""
    path = casework.folder / _JOURNAL
    journal = path.read_bytes()[:8] if path.exists() else None
    if journal is not None and path.stat().st_mtime_ns == seen.journal_ns:
        journal = None  # an earlier kill's, without a header, which SQLite ignores
    elif journal is not None:
        seen.journal_ns = path.stat().st_mtime_ns
    # In a copy, so that it is the next ordinary opening that has to recover.
    copy = casework.folder.with_name("copy")
    shutil.rmtree(copy, ignore_errors=True)
    store = Store(
        shutil.copytree(casework.folder, copy),
        create=False,
        passphrase=casework.passphrase,
        untouched=True,
    )
    with store.reading() as session:
        erasing = session.scalar(select(ErasureRow).filter_by(finished_at=None))
        hashes = session.scalars(select(RecordingRow.sha256)).all()
    kept = {store.evidence.path(each) for each in hashes if not is_erased(each)}
    moved = set() if erasing else set(store.evidence.files()) - kept - seen.strays
    seen.strays |= moved
    found = {
        IN_WRITE: journal is not None,
        IN_COMMIT: journal and any(journal),
        STAGED: store.evidence.staged_files(),
        MOVED: moved,
        ERASING: erasing,
        AFTER: acknowledged,
    }
    return [landing for landing, holds in found.items() if holds]


def choose(random: Random, steps: dict[str, int]) -> Moment:
    kinds = sorted(steps)
    (kind,) = random.choices(kinds, [STEPS[each] for each in kinds])
    delay_s = random.choice([None, random.uniform(0, _LATEST_S)])
    return Moment(kind, random.randint(1, steps[kind]), delay_s)


def run(kills: int, seed: int, folder: Path) -> dict[str, Counter[str]]:
    """By operation, how many kills there were, and where they landed."""
    faiss.omp_set_num_threads(1)  # OpenMP's threads don't survive a fork
    random, clips = Random(seed), Clips(folder)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    steps: dict[str, dict[str, int]] = {}  # of each operation's last whole run
    rounds = max(_ROUNDS, kills // _WORKSPACES)
    for first in range(0, kills, rounds):
        passphrase = "a passphrase for this test" if first // rounds % 2 else None
        casework = Casework(folder / f"workspace-{first}", clips, random, passphrase)
        done, seen = first, Seen(set())
        while done < min(first + rounds, kills):
            operation = OPERATIONS[done % len(OPERATIONS)]
            task = casework.task(operation)
            # Some run to their end, so that there is acknowledged work to lose.
            aim = operation in steps and random.random() < 0.8
            moment = choose(random, steps[operation]) if aim else None
            try:
                killed, said = interrupt(task, casework.folder, moment)
                if killed:
                    landed = landings(casework, "acknowledged" in said, seen)
                    counts[operation].update(["kills", *landed])
                    done += 1
                steps[operation] = said.get("steps") or steps[operation]
                workspace = casework.open()
                task.settle(workspace, said.get("acknowledged"))
                if faults := list(casework.faults(workspace)):
                    raise AssertionError("\n".join(faults))
            except AssertionError as error:
                sys.exit(f"Kill {done}, of {operation} at {moment} with seed {seed}: {error}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        counts = run(arguments.kills, arguments.seed, Path(folder))
    print("| Kills |", " | ".join(each.capitalize() for each in OPERATIONS), "| All |")
    print("| --- |", "---: | " * len(OPERATIONS) + "---: |")
    for row in ("kills", *LANDINGS):
        cells = [counts[operation][row] for operation in OPERATIONS]
        label = "All" if row == "kills" else row.capitalize()
        print(f"| {label} |", " | ".join(map(str, [*cells, sum(cells)])), "|")
    print(f"\nAfter each of {arguments.kills} kills the workspace verified and had lost nothing.")


if __name__ == "__main__":
    main()
