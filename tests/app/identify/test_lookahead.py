import json
import multiprocessing
import os
import shutil
from contextlib import closing

import pytest
import soundfile

from app.batches.queue import add_batch, get_batch
from app.batches.running import run_batch
from app.cases import list_searches
from app.errors import Cancelled, CaseworkError
from app.identify import SearchOptions
from app.identify.lookahead import Lookahead
from app.job import Job
from app.worker import machine
from app.worker.process import EngineProcess
from models.audio.decode import decode
from models.errors import ModelError
from models.selection import RawFormat
from models.units import SAMPLE_RATE


@pytest.fixture(autouse=True)
def two_workers(monkeypatch):
    monkeypatch.setenv("TRIDENT_WORKERS", "2")
    monkeypatch.setattr("app.identify.lookahead._CALLS_FOR_A_WORKER", 1)


@pytest.fixture
def shared(monkeypatch, engine):
    """Every worker is the tests' own, which is already running."""

    class Borrowed:
        analyse, voices, on_cpu = engine.analyse, engine.voices, True

        def close(self):
            pass

    monkeypatch.setattr("app.identify.lookahead.EngineProcess", lambda *_: Borrowed())


@pytest.fixture
def calls(tmp_path, demo):
    """Six distinct calls, each named for its place and its speaker. The first is the longest."""
    (tmp_path / "calls").mkdir()
    for place, voice in enumerate("abcabc"):
        samples = decode(demo / f"calls/synthetic-{voice}.opus").channels[0]
        kept = samples[: 6 * SAMPLE_RATE + place] if place else samples
        soundfile.write(tmp_path / f"calls/{place}{voice}.wav", kept, SAMPLE_RATE)
    return sorted((tmp_path / "calls").iterdir())


def stored(workspace):
    return [search.recording.name for search in list_searches(workspace, "Unfiled", 1)]


@pytest.mark.usefixtures("afresh")
def test_two_workers_keep_the_order_and_a_crash_costs_that_file_alone(enrolled, calls, monkeypatch):
    used, ask = set(), EngineProcess._ask

    def crashing(self, worker, request, *others):
        used.add(self)
        if request and request.name == "3a.wav":
            worker.process.kill()
        return ask(self, worker, request, *others)

    monkeypatch.setattr(EngineProcess, "_ask", crashing)
    before = set(multiprocessing.active_children())

    files = list(run_batch(enrolled, add_batch(enrolled, calls).id))

    assert [file.name for file in files] == [call.name for call in calls]
    assert "when the engine stopped" in files.pop(3).result.reason
    assert [file.searches[0].candidates[0].name for file in files] == list("ABCBC")
    assert stored(enrolled) == [file.name for file in files]
    assert len(used) == 2 and enrolled.engine not in used
    assert set(multiprocessing.active_children()) <= before


def test_a_cancel_leaves_no_copy_and_the_rest_is_resumed(enrolled, calls, shared):
    batch, job = add_batch(enrolled, calls[:4]), Job()
    with pytest.raises(Cancelled):
        for _ in run_batch(enrolled, batch.id, job):
            job.cancel()

    assert get_batch(enrolled, batch.id).waiting == 3
    assert enrolled.store.evidence.staged_files() == []
    list(run_batch(enrolled, batch.id))
    assert stored(enrolled) == [call.name for call in calls[:4]]


def test_a_headerless_call_is_read_in_the_format_given(enrolled, calls, shared):
    soundfile.write(calls[1], soundfile.read(calls[1])[0], SAMPLE_RATE, "ULAW", format="RAW")
    batch = add_batch(enrolled, calls[1:3], raw=RawFormat("mulaw", SAMPLE_RATE))
    files = run_batch(enrolled, batch.id)
    assert [file.searches[0].candidates[0].name for file in files] == ["B", "C"]


def test_the_command_answers_each_file_in_the_order_given(run, calls, shared, tmp_path):
    (tmp_path / "empty").mkdir()
    given = [calls[2], tmp_path / "missing.wav", tmp_path / "empty", calls[1], calls[2]]

    result = run("identify", *given, "--json")

    lines = [json.loads(line) for line in result.stdout.splitlines()]
    names = [line["candidates"][0]["name"] if line["candidates"] else None for line in lines]
    assert (result.exit_code, names) == (1, ["C", None, None, "B", "C"])


def test_workers_that_cannot_start_leave_the_calls_to_the_workspaces_own(
    enrolled, calls, monkeypatch
):
    class Starved(EngineProcess):
        def _start(self, job):
            raise ModelError("no memory")

    monkeypatch.setattr("app.identify.lookahead.EngineProcess", Starved)
    with closing(Lookahead(enrolled, [[call] for call in calls[1:3]])) as ahead:
        found = [ahead.identify(index, SearchOptions(), Job()) for index in range(2)]
    assert [group.best.candidates[0].name for group in found] == ["B", "C"]


def test_a_file_that_was_missing_a_moment_before_its_turn_is_searched(enrolled, calls, shared):
    late = calls[1].with_name("late.wav")
    with closing(Lookahead(enrolled, [[calls[1]], [late]])) as ahead:
        ahead.identify(0, SearchOptions(), Job())
        shutil.copy(calls[2], late)
        assert ahead.identify(1, SearchOptions(), Job()).best.candidates[0].name == "C"


@pytest.mark.parametrize(("cores", "gigabytes", "workers"), [(4, 32, 4), (16, 8, 4), (8, 1, 1)])
def test_workers_are_bounded_by_cores_and_memory(monkeypatch, cores, gigabytes, workers):
    monkeypatch.delenv("TRIDENT_WORKERS")
    assert 1 <= machine.most_workers() <= os.cpu_count()
    monkeypatch.setattr(machine, "_cores", lambda: cores)
    monkeypatch.setattr(machine, "_memory_bytes", lambda: gigabytes * 1024**3)
    assert machine.most_workers() == workers


@pytest.mark.parametrize("typed", ["0", "-1", "two"])
def test_a_wrong_number_of_workers_is_named(monkeypatch, typed):
    monkeypatch.setenv("TRIDENT_WORKERS", typed)
    with pytest.raises(CaseworkError, match=f"TRIDENT_WORKERS is '{typed}'"):
        machine.most_workers()
