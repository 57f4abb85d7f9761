import subprocess
import sys
import threading
import time
from dataclasses import replace

import pytest

from app.errors import Cancelled
from app.identify import identify
from app.job import Job
from app.records import Outcome
from app.worker.process import EngineProcess
from models.errors import AudioError, ModelError
from models.model import bundled_model

pytestmark = pytest.mark.usefixtures("afresh")


@pytest.fixture
def endless():
    """Stands for a file whose analysis never ends: receiving it puts the worker to sleep."""

    class Endless:
        def __reduce__(self):
            return time.sleep, (3600,)

    return Endless()


def test_a_crash_costs_that_file_alone(enrolled, engine, demo, snapshot):
    def crash(progress):
        if progress.text.startswith("Analysing"):
            engine._worker.process.kill()

    before = snapshot(enrolled.folder)
    failure = identify(enrolled, demo / "calls/synthetic-a.opus", job=Job(crash))
    assert "synthetic-a.opus was being analysed when the engine stopped" in failure.reason
    assert snapshot(enrolled.folder) == before
    assert identify(enrolled, demo / "calls/synthetic-b.opus").outcome is Outcome.LEAD


@pytest.mark.parametrize("how", ["cancel", "close"])
def test_the_worker_is_stopped_in_mid_job(endless, how):
    engine, job = EngineProcess(bundled_model()), Job()
    engine.device(job)
    process = engine._worker.process
    stop = threading.Timer(0.2, job.cancel if how == "cancel" else engine.close)
    stop.start()
    with pytest.raises(Cancelled):
        engine.analyse(endless, "endless", job)
    stop.join()
    assert not process.is_alive()


def test_the_worker_dies_with_a_parent_that_never_imported_torch(demo):
    script = (
        "import sys, pathlib, threading, time\n"
        "import app.identify, app.enrol, app.intake.listening, database.index.gallery_index\n"
        "from app.worker.process import EngineProcess, Job\n"
        "from models.model import bundled_model\n"
        "engine = EngineProcess(bundled_model())\n"
        "engine.analyse(pathlib.Path(sys.argv[1]), 'call', Job())\n"
        "threading.Timer(0.2, lambda: print('torch' in sys.modules, flush=True)).start()\n"
        "class Endless: __reduce__ = lambda self: (time.sleep, (3600,))\n"
        "engine.analyse(Endless(), 'endless', Job())\n"
    )
    command = [sys.executable, "-c", script, demo / "calls/synthetic-a.opus"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as parent:
        assert parent.stdout.readline() == "False\n"
        parent.kill()
        parent.communicate(timeout=60)  # the worker holds the same stdout until it has gone


def test_weights_that_were_replaced_meanwhile_are_not_used_under_the_old_hash():
    engine = EngineProcess(replace(bundled_model(), sha256="0" * 64))
    with pytest.raises(ModelError, match="has changed"):
        engine.device(Job())


def test_a_hang_costs_that_file_alone_while_work_has_a_heartbeat(
    endless, engine, demo, monkeypatch
):
    engine.device(Job())
    heartbeat = engine._worker.heartbeat
    beat, deadline = heartbeat.value, time.monotonic() + 60
    while heartbeat.value == beat:  # it can't change until the worker works
        assert time.monotonic() < deadline
        engine.analyse(demo / "calls/synthetic-a.opus", "call", Job())
    with monkeypatch.context() as patch:
        patch.setattr("app.worker.process._STALL_S", 1)
        with pytest.raises(AudioError, match=r"endless was being analysed.*no progress"):
            engine.analyse(endless, "endless", Job())
    assert engine.analyse(demo / "calls/synthetic-a.opus", "call", Job()).voiceprint
