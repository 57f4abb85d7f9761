import errno
import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from app.audit import list_entries
from app.audit.verify import verify, verify_folder
from app.backup import DamagedWorkspace, back_up, describe_backup, manifest, restore
from app.cases import list_cases, list_searches
from app.demo import claim_folder
from app.enrol import enrol
from app.errors import Cancelled, CaseworkError, PassphraseError, WorkspaceError
from app.gallery.suspects import list_suspects
from app.identify import identify
from app.job import Job
from app.privacy.erasing import erase, plan_erasure
from app.privacy.subjects import suspect_subject
from app.workspace import Workspace

WRITER = """
import itertools, sys
from pathlib import Path
from database.queries import recordings
from database.store import Store

store = Store(Path(sys.argv[1]))
for count in itertools.count(1):
    with store.evidence.stage([b"%d" % count]) as staged, store.writing([staged]) as session:
        recordings.add_excerpt(session, staged)
    print(count, flush=True)
"""


@pytest.fixture
def disk(tmp_path):
    (tmp_path / "disk").mkdir()
    return tmp_path / "disk"


@pytest.fixture
def backup(enrolled, disk):
    return back_up(enrolled, disk / "backup")


def flip(path, place=-200):
    content = bytearray(path.read_bytes())
    content[place] ^= 1
    path.chmod(0o600)
    path.write_bytes(content)


def names(workspace):
    return [suspect.name for suspect in list_suspects(workspace)]


def test_a_restored_workspace_is_the_one_that_was_backed_up(enrolled, demo, disk, engine):
    search = identify(enrolled, demo / "calls/synthetic-a.opus")
    log = list_entries(enrolled)
    backup = back_up(enrolled, disk / "backup", examiner="Examiner 1")
    assert backup.sha256 == hashlib.sha256((disk / "backup/backup.json").read_bytes()).hexdigest()
    assert (backup.evidence_files, backup.encrypted) == (10, False)
    assert list_entries(enrolled)[0].details["sha256"] == backup.sha256
    assert describe_backup(disk / "backup") == backup
    assert Workspace(disk / "backup", engine=engine).read_only

    restore(disk / "backup", disk / "again")
    again = Workspace(disk / "again", engine=engine)
    entry, *earlier = list_entries(again)
    assert (entry.action, entry.details["backup"], earlier) == ("restore", backup.sha256, log)
    assert list_searches(again, search.case) == [search]
    assert identify(again, demo / "calls/synthetic-b.opus").candidates[0].name == "B"
    assert verify(again).sound
    if sys.platform != "win32":
        assert {path.stat().st_mode & 0o077 for path in disk.rglob("*")} == {0}


def test_it_is_consistent_while_another_process_writes(workspace, disk):
    command = [sys.executable, "-c", WRITER, str(workspace.folder)]
    root = Path(__file__).parents[3]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=root) as writer:
        try:
            # Each step of the backup waits until the other process has stored something.
            job = Job(lambda progress: "Copying the" in progress.text and writer.stdout.readline())
            counts = [back_up(workspace, disk / f"{n}", job).evidence_files for n in range(3)]
        finally:
            writer.kill()
    assert 0 < counts[0] < counts[2]
    for number, count in enumerate(counts):
        found = verify_folder(disk / f"{number}")
        assert (found.sound, found.files) == (True, count)


def test_someone_erased_during_the_copy_is_not_in_it(enrolled, disk, engine, snapshot, demo):
    def erase_once(progress):
        if progress.text == "Copying file 5 of 9":
            for name in "AB":
                erase(enrolled, plan_erasure(enrolled, suspect_subject(enrolled, name)))

    assert back_up(enrolled, disk / "backup", Job(erase_once)).evidence_files == 3
    assert names(Workspace(disk / "backup", engine=engine)) == ["C"]
    held = snapshot(disk).values()
    assert not any(clip.read_bytes() in held for clip in demo.glob("references/synthetic-[ab]-*"))


def test_an_encrypted_workspace_stays_encrypted(tmp_path, disk, engine, demo, snapshot):
    vault = Workspace(tmp_path / "vault", engine=engine, passphrase="long enough")
    enrol(vault, "Hidden Name", [demo / "references/synthetic-a-1.opus"])
    assert back_up(vault, disk / "backup").encrypted
    for wrong in (None, "another one"):
        with pytest.raises(PassphraseError):
            restore(disk / "backup", disk / "again", passphrase=wrong)
    restore(disk / "backup", disk / "again", passphrase="long enough")
    raw = b"".join(snapshot(disk).values())
    assert not any(plain in raw for plain in (b"Hidden Name", b"OpusHead", b"SQLite format"))
    again = Workspace(disk / "again", engine=engine, passphrase="long enough")
    assert names(again) == ["Hidden Name"]


def test_a_damaged_workspace_is_copied_only_on_request(enrolled, disk):
    flip(next(enrolled.store.evidence.files()))
    with pytest.raises(DamagedWorkspace, match="has changed"):
        back_up(enrolled, disk / "backup")
    assert list(disk.iterdir()) == []
    assert back_up(enrolled, disk / "backup", despite_damage=True).damages == 1
    assert "already damaged" in restore(disk / "backup", disk / "again").notes[1]


@pytest.mark.parametrize("name", ["trident.db", "backup.json", "evidence/*/*"])
@pytest.mark.parametrize("harm", [flip, Path.unlink])
def test_a_damaged_backup_restores_nothing(backup, enrolled, name, harm, tmp_path, snapshot):
    path = next(backup.folder.glob(name))
    path.chmod(0o600)
    harm(path)
    before = snapshot(tmp_path), sorted(tmp_path.iterdir())
    with pytest.raises(CaseworkError, match=f"{path.name} (has changed|is missing|can't be read)"):
        restore(backup.folder, enrolled.folder, set_aside=True)
    assert (snapshot(tmp_path), sorted(tmp_path.iterdir())) == before


def test_a_list_cannot_lead_outside_or_come_from_a_newer_version(backup, disk):
    path = backup.folder / "backup.json"
    listed = json.loads(path.read_bytes())
    del listed["checksum"]
    path.chmod(0o600)
    path.write_bytes(manifest.encoded(listed | {"files": listed["files"] | {"../x": "0"}}))
    with pytest.raises(CaseworkError, match=r"backup\.json has changed"):
        restore(backup.folder, disk / "again")
    path.write_text(json.dumps(listed | {"format": 2}))
    with pytest.raises(CaseworkError, match="newer Trident"):
        restore(backup.folder, disk / "again")


def test_nothing_is_overwritten(backup, enrolled, tmp_path, snapshot):
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers/letter.txt").write_text("kept")
    before = snapshot(tmp_path)
    for attempt, cause in [
        (lambda: back_up(enrolled, backup.folder), "isn't empty"),
        (lambda: back_up(enrolled, tmp_path / "papers/letter.txt"), "isn't empty"),
        (lambda: back_up(enrolled, enrolled.folder / "inside"), "one within the other"),
        (lambda: restore(backup.folder, enrolled.folder), "never overwrites"),
        (lambda: restore(backup.folder, tmp_path / "papers", set_aside=True), "isn't empty"),
        (lambda: restore(backup.folder, backup.folder, set_aside=True), "one within the other"),
        (lambda: restore(enrolled.folder, tmp_path / "new"), "is not a backup"),
    ]:
        with pytest.raises(CaseworkError, match=cause):
            attempt()
    assert snapshot(tmp_path) == before


def test_a_cancel_or_a_full_disk_leaves_nothing(backup, enrolled, disk, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    for action, source in [(back_up, enrolled), (restore, backup.folder)]:
        job = Job(lambda progress: "file 5" in progress.text and job.cancel())  # noqa: B023
        with pytest.raises(Cancelled):
            action(source, disk / "new", job)
        with monkeypatch.context() as patch, pytest.raises(CaseworkError, match="No space left"):
            patch.setattr("os.fsync", full)
            action(source, disk / "new")
    assert list(disk.iterdir()) == [backup.folder]


def test_a_sealed_workspace_of_the_released_format_is_backed_up(tmp_path, disk, engine, snapshot):
    old = shutil.copytree(Path(__file__).parents[1] / "formats/first/workspace", tmp_path / "old")
    (old / "trident.db").chmod(0o400)
    before = snapshot(old)
    back_up(Workspace(old, engine=engine), disk / "backup")
    assert snapshot(old) == before
    restore(disk / "backup", disk / "again")
    again = Workspace(disk / "again", engine=engine)
    assert "Released" in [case.name for case in list_cases(again)] and verify(again).sound


def test_the_commands_lead_out_of_a_damaged_database(run, enrolled, disk, tmp_path):
    assert "and verifies" in run("backup", disk / "backup").stdout
    (enrolled.folder / "trident.db").write_bytes(b"garbage" * 1000)
    assert "trident restore" in run("suspects").stderr
    assert "--set-aside" in run("restore", disk / "backup").stderr
    restored = run("restore", disk / "backup", "--set-aside")
    (aside,) = tmp_path.glob("enrolled.set-aside-*")
    assert (
        str(aside) in restored.stdout and "can't be read, because it is damaged" in restored.stdout
    )
    assert (aside / "trident.db").read_bytes() == b"garbage" * 1000
    assert run("verify").exit_code == 0
    assert names(enrolled) == ["A", "B", "C"]  # as a window that stayed open sees it


def test_a_backup_that_cannot_be_logged_is_kept_and_says_so(enrolled, disk, monkeypatch):
    def full(*_):
        raise WorkspaceError("The workspace is on a full disk.")

    monkeypatch.setattr(enrolled.store, "writing", full)
    with pytest.raises(WorkspaceError, match="is complete, but it isn't in the log"):
        back_up(enrolled, disk / "copy")
    assert verify_folder(disk / "copy").sound


@pytest.mark.parametrize("of_the_demo", [True, False])
def test_only_the_demos_backup_is_restored_as_the_demo(tmp_path, disk, of_the_demo):
    folder = claim_folder(tmp_path / "lab") if of_the_demo else tmp_path / "lab"
    assert back_up(Workspace(folder), disk / "backup").evidence_files == 0
    again = Workspace(restore(disk / "backup", disk / "again").folder)
    assert (again.is_demo, again.model.synthetic_voices) == (of_the_demo, of_the_demo)
    assert verify(again).sound
