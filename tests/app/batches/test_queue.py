import os
import shutil
import subprocess
import sys

import pytest

from app.batches.files import list_files
from app.batches.queue import add_batch, get_batch, list_batches, retry_failed
from app.batches.running import Pace, run_batch
from app.cases import list_searches
from app.errors import Cancelled, CaseworkError
from app.identify import SearchOptions
from app.job import Job
from models.selection import RawFormat

KILLED_AT_COMMIT = """
import os, sys
from pathlib import Path
from sqlalchemy import event
from sqlalchemy.orm import Session
from app.batches.running import run_batch
from app.workspace import Workspace

running = run_batch(Workspace(Path(sys.argv[1])), 2)
next(running)
event.listen(Session, sys.argv[2], lambda session: os._exit(9))
next(running)
"""


@pytest.fixture
def copies(tmp_path, seized):
    """Four calls that `searched` has seen before."""
    folder = tmp_path / "copies"
    folder.mkdir()
    for name in "abcd":
        shutil.copy(seized / "stranger.opus", folder / name)
    return folder


def stored(workspace):
    return [search.recording.name for search in list_searches(workspace, "Unfiled", 1)]


def test_a_folder_is_searched_with_its_subfolders_and_without_its_litter(searched):
    files = {file.name: file for file in list_files(searched, 1)}

    assert {name: [s.outcome for s in file.searches] for name, file in files.items()} == {
        "=1+1.opus": ["lead"],
        "empty.wav": [],
        "phone 2/копия.opus": ["lead"],
        "silent.wav": ["cannot_assess"],
        "stranger.opus": ["no_match"],
        "switch.ul": [],
        "two legs.wav": ["lead", "lead"],
    }
    assert "empty.wav is empty" in files["empty.wav"].result.reason
    assert files["switch.ul"].result.headerless and not files["empty.wav"].result.headerless
    batch = get_batch(searched, 1)
    assert (batch.name, batch.searched, batch.failed, batch.waiting) == ("seized", 5, 2, 0)


def test_a_headerless_file_is_retried_with_a_raw_format_and_no_other_is_searched_again(searched):
    retry_failed(searched, 1, RawFormat("mulaw", 16000))

    empty, switch = run_batch(searched, 1)

    assert "is empty" in empty.result.reason
    assert switch.searches[0].candidates[0].name == "B"
    assert switch.searches[0].recording.selection.raw == RawFormat("mulaw", 16000)
    assert len(list_searches(searched, "-Hafen", 1)) == 7


def test_files_that_were_seen_before_need_no_engine(searched, seized, tmp_path):
    renamed = shutil.copy(seized / "two legs.wav", tmp_path / "renamed")
    searched.engine = None

    batch = add_batch(searched, [renamed, seized / "stranger.opus"], raw=RawFormat("alaw"))
    files = run_batch(searched, batch.id)

    assert [len(file.searches) for file in files] == [2, 1]


def test_a_cancelled_batch_is_resumed_by_giving_its_folder_again(searched, copies):
    batch, job = add_batch(searched, [copies]), Job()
    with pytest.raises(Cancelled):
        for _ in run_batch(searched, batch.id, job):
            job.cancel()

    again = add_batch(searched, [copies])
    said = []
    list(run_batch(searched, again.id, Job(said.append)))

    assert (again.id, again.waiting) == (batch.id, 3)
    assert stored(searched) == list("abcd")
    assert said[0].text.startswith("Call 2 of 4") and said[0].fraction == 0.25
    assert add_batch(searched, [copies]).id != batch.id  # a finished one is searched afresh


def test_other_settings_make_another_batch(workspace, copies):
    add_batch(workspace, [copies])
    add_batch(workspace, [copies], SearchOptions(false_lead_rate=0.001))
    add_batch(workspace, [copies], raw=RawFormat("alaw"))
    assert len(list_batches(workspace)) == 3


@pytest.mark.parametrize(("moment", "left"), [("before_commit", 3), ("after_commit", 2)])
def test_a_kill_loses_no_file_and_searches_none_twice(searched, copies, moment, left):
    add_batch(searched, [copies])

    killed = subprocess.run([sys.executable, "-c", KILLED_AT_COMMIT, searched.folder, moment])

    assert killed.returncode == 9
    assert len(list(run_batch(searched, 2))) == left
    assert stored(searched) == list("abcd")


def test_two_runs_of_one_batch_share_its_files(searched, copies):
    batch = add_batch(searched, [copies])
    other = run_batch(searched, batch.id)

    def overtake(progress):  # while the first run is in the middle of the same file
        if progress.text.endswith("Reading a"):
            next(other)

    files = [*run_batch(searched, batch.id, Job(overtake)), *other]

    assert [file.searches[0].recording.name for file in files] == list("abcdbcd")
    assert stored(searched) == list("abcd")


def test_calls_on_a_drive_that_was_pulled_out_keep_waiting(searched, copies):
    batch = add_batch(searched, [copies])
    away = copies.rename(copies.with_name("away"))
    with pytest.raises(CaseworkError, match=r"4 calls left.*copies is no longer there"):
        list(run_batch(searched, batch.id))

    away.rename(copies)
    (copies / "b").unlink()

    assert [bool(f.searches) for f in run_batch(searched, batch.id)] == [True, False, True, True]


def test_a_fault_of_the_workspace_stops_the_queue_and_blames_no_file(searched, copies):
    batch = add_batch(searched, [copies])
    shutil.rmtree(searched.folder / "incoming")
    (searched.folder / "incoming").touch()

    with pytest.raises(CaseworkError, match=r"can be resumed.*Evidence can't be stored"):
        list(run_batch(searched, batch.id))

    assert get_batch(searched, batch.id).waiting == 4


def test_a_batch_waits_until_someone_is_enrolled(workspace, copies):
    with pytest.raises(CaseworkError, match="Nobody is enrolled"):
        list(run_batch(workspace, add_batch(workspace, [copies]).id))
    assert get_batch(workspace, 1).waiting == 4


def test_a_file_is_queued_once_and_the_workspace_is_not_queued(workspace, copies, tmp_path):
    batch = add_batch(workspace, [tmp_path, copies, copies / "a"])
    assert [file.path for file in list_files(workspace, batch.id)] == sorted(copies.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' names are always text")
def test_a_name_that_is_not_text_survives_the_queue(searched, copies):
    (copies / "a").rename(copies / os.fsdecode(b"a\xe9\n"))
    first, *_ = run_batch(searched, add_batch(searched, [copies]).id)
    assert (first.name, first.searches[0].outcome) == ("a\ufffd\ufffd", "no_match")


def test_the_time_left_ignores_the_start_of_the_engine():
    pace = Pace()
    pace.note(60)
    pace.note(2)
    assert pace.left(100) == ""
    pace.note(4)
    assert [pace.left(files) for files in (5, 100, 1500)] == [
        "under a minute left",
        "about 5 min left",
        "about 1 h 15 min left",
    ]
