"""The copy that a killed backup or restore leaves is deleted, and nothing else is."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from app.backup import back_up, restore
from app.errors import WorkspaceError
from app.job import Job
from app.privacy.erasing import erase, plan_erasure
from app.privacy.subjects import suspect_subject
from app.workspace import Workspace

KILLED = """
import os, sys
from pathlib import Path
from app.backup import restoring

restoring.read_erasures = lambda *_: os._exit(137)
restoring.restore(Path(sys.argv[1]), Path(sys.argv[2]), set_aside=True)
"""


def leftovers(folder):
    return sorted(path.name for path in folder.glob("*.unfinished-*"))


def erase_a(workspace):
    erase(workspace, plan_erasure(workspace, suspect_subject(workspace, "A")))


def test_a_killed_restore_opens_no_workspace_and_goes_with_an_erasure(enrolled, tmp_path):
    backup = back_up(enrolled, tmp_path / "backup")
    command = [sys.executable, "-c", KILLED, backup.folder, enrolled.folder]
    assert subprocess.run(command, cwd=Path(__file__).parents[3], check=False).returncode == 137
    (database,) = tmp_path.glob("*.unfinished-*/trident.db")
    with pytest.raises(WorkspaceError, match="unfinished backup or restore"):
        Workspace(database.parent)
    erase_a(enrolled)
    assert leftovers(tmp_path) == []


@pytest.mark.parametrize("action", [back_up, restore])
def test_each_backup_and_restore_sweeps_both_ends(enrolled, tmp_path, action, snapshot):
    disk = tmp_path / "disk"
    backup = back_up(enrolled, disk / "monday").folder
    for left in (disk / "tuesday.unfinished-0123abcd", tmp_path / "enrolled.unfinished-0123abcd"):
        shutil.copytree(backup, left)
    for name in ("letters.unfinished-0123abcd/letter.txt", "lab.unfinished-work/trident.db"):
        (disk / name).parent.mkdir()
        (disk / name).write_text("somebody's own")
    (disk / "link.unfinished-0123abcd").symlink_to(backup)
    before = snapshot(backup)

    action(enrolled if action is back_up else backup, disk / "new")

    assert leftovers(tmp_path) == [] and snapshot(backup) == before
    assert [name.partition(".")[0] for name in leftovers(disk)] == ["lab", "letters", "link"]


def test_a_backup_that_is_still_running_is_left_alone(enrolled, tmp_path):
    def meanwhile(progress):
        if progress.text == "Copying file 5 of 9":
            back_up(enrolled, tmp_path / "second")
            assert list(tmp_path.glob("first.unfinished-*/trident.db"))

    assert back_up(enrolled, tmp_path / "first", Job(meanwhile)).evidence_files == 9
    assert (tmp_path / "second").is_dir() and leftovers(tmp_path) == []


def test_nothing_is_kept_under_a_name_that_would_be_swept(enrolled, tmp_path):
    backup, doomed = back_up(enrolled, tmp_path / "backup").folder, "x.unfinished-0123abcd"
    for action, source in ((back_up, enrolled), (restore, backup)):
        with pytest.raises(WorkspaceError, match="unfinished backup or restore"):
            action(source, tmp_path / doomed)
    with pytest.raises(WorkspaceError, match="unfinished backup or restore"):
        restore(backup.rename(tmp_path / doomed), tmp_path / "new")
    assert (tmp_path / doomed / "trident.db").exists()
