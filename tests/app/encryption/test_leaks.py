"""What casework does outside its workspace, as seen from within Python and by the kernel."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# Loaded by every Python process that starts, so by the worker too. It notes sockets and the files
# that are written, and stops anything that would reach out.
WATCHER = """
import os, sys

log = os.open(os.environ["WATCHED"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)

def note(*words):
    os.write(log, (" ".join(map(str, words)) + "\\n").encode())

def watch(event, arguments):
    if event == "socket.__new__":
        if arguments[1] != sys.modules["_socket"].AF_UNIX:  # the pipe to the worker
            note("network", event)
    elif event.startswith("socket.") and event != "socket.gethostname":
        note("network", event)
        raise RuntimeError(event)
    elif event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
        note("wrote", arguments[0])

note("started", "worker" if "--multiprocessing-fork" in sys.argv else "other")
sys.addaudithook(watch)
"""

CASEWORK = """
import sys
from pathlib import Path

from app import workspace
from app.cli import trident
from app.worker.process import EngineProcess
from database.files import keys
from models.model import bundled_model, for_synthetic_voices

if __name__ == "__main__":
    keys._COST = (1, 8192)
    engine = EngineProcess(for_synthetic_voices(bundled_model()))  # one for all the commands
    engine.close = lambda: None
    workspace.EngineProcess = lambda model: engine
    demo, own = map(Path, sys.argv[1:])
    for command in (
        ["enroll", "Heron", demo / "references/synthetic-a-1.opus"],
        ["identify", demo / "calls/synthetic-b-telephone.amr", "--case", "Osprey"],
        ["report", "Osprey", "-o", own / "report.pdf"],
        ["verify"],
    ):
        try:
            trident([*map(str, command), "--workspace", str(own / "lab")])
        except SystemExit as ended:
            assert not ended.code, command
"""

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="watches POSIX calls")


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    """Runs a script. Gives the watcher's lines, strace's text if it works here, and stderr."""
    tracing = shutil.which("strace") and not subprocess.run(["strace", "true"]).returncode

    def run(script, *arguments, **variables):
        folder = tmp_path_factory.mktemp("watcher")
        (folder / "sitecustomize.py").write_text(WATCHER)
        (folder / "script.py").write_text(script)
        command = [sys.executable, folder / "script.py", *arguments]
        if tracing:
            calls = "trace=%network,openat"
            command = [
                "strace",
                "-f",
                "--seccomp-bpf",
                "-e",
                calls,
                "-o",
                folder / "calls",
                *command,
            ]
        variables |= {
            "PYTHONPATH": os.pathsep.join([str(folder), str(Path(__file__).parents[3])]),
            "PYTHONDONTWRITEBYTECODE": "1",
            "WATCHED": str(folder / "log"),
        }
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        calls = (folder / "calls").read_text() if tracing else None
        return (folder / "log").read_text().splitlines(), calls, done.stderr

    return run


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    return tmp_path_factory.mktemp("own")


@pytest.fixture(scope="module")
def temporary(tmp_path_factory):
    return tmp_path_factory.mktemp("temporary")


@pytest.fixture(scope="module")
def casework(watched, demo, own, temporary):
    seen = watched(CASEWORK, demo, own, TRIDENT_PASSPHRASE="a long one", TMPDIR=str(temporary))
    assert (own / "report.pdf").exists() and (own / "lab" / "trident.key").exists()
    return seen


def test_the_watchers_see_a_socket_that_is_only_made(watched):
    lines, calls, _ = watched("import socket; socket.socket(socket.AF_INET).close()")
    assert "network socket.__new__" in lines
    assert calls is None or "socket(AF_INET" in calls


def test_python_opens_no_socket_in_the_program_or_its_worker(casework):
    lines, _, _ = casework
    assert "started worker" in lines
    assert [line for line in lines if line.startswith("network")] == []


def test_no_native_library_opens_a_network_socket(casework):
    _, calls, _ = casework
    if calls is None:
        pytest.skip("needs strace")
    assert "model.safetensors" in calls  # so the worker was traced
    assert set(re.findall(r"socket\((\w+)", calls)) <= {"AF_UNIX"}


def test_nothing_is_written_to_a_temporary_folder(casework, own, temporary):
    lines, calls, _ = casework
    written = {line.removeprefix("wrote ") for line in lines if line.startswith("wrote ")}
    written |= set(re.findall(r'openat\(\w+, "([^"]*)", O_(?:WRONLY|RDWR)', calls or ""))
    assert any("incoming" in path for path in written)
    temporaries = (str(temporary), "/tmp", "/var/tmp", "/usr/tmp")
    ours = str(own), str(own.parent / "watcher")
    assert {p for p in written if p.startswith(temporaries) and not p.startswith(ours)} == set()


def test_a_crash_prints_where_it_was_but_no_name(tmp_path):
    script = """
import sys, threading
from app import cli
from app.gallery import suspects

def list_suspects(*given):
    try:
        {}[sys.argv[-1]]
    except KeyError as error:
        raise ValueError(f"no {error}")

def crash(*given):
    thread = threading.Thread(target=list_suspects)
    thread.start()
    thread.join()
    list_suspects()

suspects.list_suspects = crash
from database.store import Store
Store(__import__("pathlib").Path(sys.argv[-1]))
cli.main()
"""
    command = [sys.executable, "-c", script, "suspects", "--workspace", tmp_path / "Heron"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "Heron" not in done.stderr
    assert done.stderr.count("ValueError") == done.stderr.count("after KeyError") == 2
    assert re.search(r"gallery/suspects\.py:\d+ in suspects_command", done.stderr)
