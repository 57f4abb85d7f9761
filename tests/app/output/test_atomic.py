"""A file appears whole or not at all, whenever the writer dies."""

import hashlib
import subprocess
import sys
from pathlib import Path

import pytest

from app.output.atomic import pending_file
from database.files.drafts import replacing_output

KILLED = """
import os, pathlib, signal, sys
from app.output import atomic

def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)

def chunks():
    yield bytes(100_000)
    if sys.argv[2] == "writing":
        die()

os.replace = die
with atomic.pending_file(chunks(), pathlib.Path(sys.argv[1])) as pending:
    if sys.argv[2] == "logging":
        die()
    pending.publish(replace=True)
"""


def write(path, content, replace=False):
    with pending_file(content, path) as pending:
        pending.publish(replace)
    return pending.sha256


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def kill(path, moment):
    command = [sys.executable, "-c", KILLED, path, moment]
    assert subprocess.run(command, cwd=Path(__file__).parents[3], check=False).returncode == -9


def test_a_file_is_replaced_only_when_that_is_meant(tmp_path):
    path = tmp_path / "out.csv"
    assert write(path, iter([b"fir", b"st"])) == hashlib.sha256(b"first").hexdigest()
    with pytest.raises(FileExistsError):
        write(path, b"second")
    assert contents(tmp_path) == {"out.csv": b"first"}
    write(path, lambda file: file.write(b"third"), replace=True)
    assert contents(tmp_path) == {"out.csv": b"third"}
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("moment", ["writing", "logging"])
def test_a_kill_leaves_the_folder_as_it_was(tmp_path, moment):
    (tmp_path / "out.csv").write_bytes(b"earlier")
    kill(tmp_path / "out.csv", moment)
    assert contents(tmp_path) == {"out.csv": b"earlier"}


def test_what_a_kill_at_the_very_rename_leaves_goes_with_any_output_to_that_folder(tmp_path):
    names = (".theirs.part", "call.wav.part", ".0123456789abcdef-draft.part", "theirs.lock")
    theirs = dict.fromkeys(names, b"theirs")
    for name in names:
        (tmp_path / name).write_bytes(b"theirs")
    kill(tmp_path / "out.csv", "renaming")
    assert bytes(100_000) in contents(tmp_path).values()
    (tmp_path / ".0123456789abcdef-01234567.part").write_bytes(b"an earlier release's, unlocked")
    write(tmp_path / "other.pdf", b"other")
    assert contents(tmp_path) == {"other.pdf": b"other", **theirs}


def test_a_draft_that_is_still_being_written_stays(tmp_path):
    with replacing_output(tmp_path / "slow.wav") as draft:
        draft.write_bytes(b"slow")
        write(tmp_path / "quick.csv", b"quick")
    assert contents(tmp_path) == {"slow.wav": b"slow", "quick.csv": b"quick"}
