import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from app.audit.verify import verify
from app.cases import list_searches, open_case
from app.encryption import encrypt
from app.enrol import enrol
from app.errors import DamagedWorkspaceError, NewerWorkspaceError, WorkspaceError
from app.gallery.suspects import list_suspects
from app.identify import identify
from app.workspace import Workspace
from database.sqlite import schema
from database.store import Store
from tests.listening import load_samples

RELEASED = Path(__file__).parent / "first" / "workspace"
PASSPHRASE = "five unrelated words go here"


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "old")


@pytest.fixture(params=["plain", "encrypted"])
def either(request, enrolled, engine):
    if request.param == "plain":
        return enrolled
    return Workspace(enrolled.folder, engine=engine, passphrase=encrypt(enrolled, PASSPHRASE).key)


def reopened(workspace):
    return Workspace(workspace.folder, engine=workspace.engine, passphrase=workspace.key)


def dump(path):
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as connection:
        return list(connection.iterdump())


def seal(folder):
    for path in [*folder.rglob("*"), folder]:
        path.chmod(path.stat().st_mode & ~0o222)


@contextmanager
def room_for(size):
    """The system refuses to let a file grow past `size`, as a full disk would."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_an_upgrade_first_keeps_the_database_as_it_was(old):
    (backup,) = Store(old).backups()
    assert backup == old / "backups" / "format-0001.db"
    assert dump(backup) == dump(RELEASED / "trident.db") != dump(old / "trident.db")
    Store(old).drop_backups()
    assert Store(old).backups() == []


def test_without_room_for_the_backup_nothing_is_upgraded(old, snapshot):
    before = snapshot(old)
    with room_for(8192), pytest.raises(WorkspaceError, match="full"):
        Store(old)
    assert snapshot(old) == before


def test_an_upgrade_that_fails_leaves_the_old_format(old, monkeypatch):
    def fail(connection, migrate=schema.migrate):
        migrate(connection)
        raise KeyboardInterrupt

    monkeypatch.setattr(schema, "migrate", fail)
    with pytest.raises(KeyboardInterrupt):
        Store(old)
    assert dump(old / "trident.db") == dump(RELEASED / "trident.db")


def test_a_read_only_workspace_of_the_released_format_opens_unchanged(old, engine, snapshot):
    seal(old)
    before = snapshot(old)
    workspace = Workspace(old, engine=engine)
    assert workspace.read_only and [each.name for each in list_suspects(workspace)] == ["A", "B"]
    assert load_samples(workspace, list_searches(workspace, "Released")[0].recording).any()
    with pytest.raises(WorkspaceError, match="read-only"):
        open_case(workspace, "New")
    assert snapshot(old) == before


@pytest.mark.parametrize("read_only", [False, True])
def test_an_upgrade_leaves_plain_bytes_only_if_the_workspace_is_plain(
    either, monkeypatch, snapshot, read_only
):
    def to_the_next(connection):
        connection.exec_driver_sql("UPDATE trident_format SET version_num = 'next'")

    monkeypatch.setattr(schema, "FORMATS", (*schema.FORMATS, "next"))
    monkeypatch.setattr(schema, "migrate", to_the_next)
    if read_only:
        seal(either.folder)
    upgraded = reopened(either)
    assert len(list_suspects(upgraded)) == 3
    assert len(upgraded.store.backups()) == (not read_only)
    plain = any(b"CREATE TABLE" in data for data in snapshot(either.folder).values())
    assert plain != either.encrypted


def test_a_newer_workspace_keeps_every_byte_name_and_time(either):
    def state():
        paths = [either.folder, *either.folder.rglob("*")]
        return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in paths}

    with either.store.connection() as connection:
        connection.execute("UPDATE trident_format SET version_num = '9999'")
    (either.folder / "incoming" / "killed-job").touch()
    before = state()
    with pytest.raises(NewerWorkspaceError, match="Update Trident"):
        reopened(either)
    assert state() == before


def test_a_program_that_has_it_open_stops_writing_once_a_newer_one_upgrades_it(enrolled):
    with enrolled.store.connection() as connection:
        connection.execute("UPDATE trident_format SET version_num = '9999'")
    with pytest.raises(NewerWorkspaceError):
        open_case(enrolled, "New")


def test_an_open_workspace_and_a_command_see_each_others_changes(either, demo, monkeypatch):
    def command(*words):
        line = [sys.executable, "-c", "from app.cli import main; main()", *words]
        done = subprocess.run([*line, "--workspace", either.folder], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    if either.encrypted:
        monkeypatch.setenv("TRIDENT_PASSPHRASE", PASSPHRASE)
    call = demo / "calls/synthetic-a.opus"
    assert len(identify(either, call).candidates) == 3
    enrol(either, "Heron", [demo / "references/synthetic-d-1.opus"])
    assert "Heron" in command("remove", "Heron", "--yes")
    assert {each.name for each in identify(either, call).candidates} == set("ABC")
    assert verify(either).damages == ()


@pytest.mark.parametrize("room", [100, 40_000], ids=["for the file", "for the database"])
def test_a_full_disk_stores_nothing_and_the_same_search_works_later(either, demo, snapshot, room):
    call, before = demo / "calls/synthetic-b-telephone.amr", snapshot(either.folder)
    assert 100 < call.stat().st_size < 39_000
    with room_for(room):
        failure = identify(either, call)
    assert re.search(r"wasn't searched.*(free space|isn't full)", failure.reason)
    assert verify(reopened(either)).damages == ()
    assert set(either.store.evidence.files()) == {p for p in before if "evidence" in p.parts}
    assert identify(either, call).candidates[0].name == "B"


def test_a_worker_that_died_while_idle_is_replaced_unnoticed(enrolled, engine, demo, afresh):
    engine._worker.process.kill()
    engine._worker.process.join()
    assert identify(enrolled, demo / "calls/synthetic-a.opus").candidates[0].name == "A"


def test_a_search_is_the_same_without_any_index_and_verifying_names_the_loss(enrolled, demo):
    call = demo / "calls/synthetic-a.opus"
    before = [(each.name, each.score) for each in identify(enrolled, call).candidates]
    with enrolled.store.connection() as connection:
        connection.execute("DROP INDEX ix_suspects_name")
    again = reopened(enrolled)  # whose FAISS index starts empty
    assert [(each.name, each.score) for each in identify(again, call).candidates] == before
    assert ["ix_suspects_name" in each.text for each in verify(again).damages] == [True]


def test_a_missing_template_is_made_again_so_that_nobody_is_overlooked(enrolled, demo):
    with enrolled.store.connection() as connection:
        connection.execute("DELETE FROM templates WHERE suspect_id = 1")
    search = identify(reopened(enrolled), demo / "calls/synthetic-a.opus")
    assert (search.candidates[0].name, len(search.candidates)) == ("A", 3)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: bytes(100) + data[100:],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
        lambda data: data[: len(data) // 2],
        lambda data: b"",
        None,
    ],
    ids=["header", "pages", "cut short", "emptied", "deleted"],
)
def test_a_damaged_database_is_named_and_left_for_recovery(either, snapshot, damage):
    path = either.folder / "trident.db"
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    before = snapshot(either.folder)
    with pytest.raises(DamagedWorkspaceError, match=r"trident\.db.*trident restore"):
        list_suspects(reopened(either))
    with pytest.raises(DamagedWorkspaceError, match=r"trident\.db.*trident restore"):
        list_suspects(either)
    assert snapshot(either.folder) == before


def test_a_killed_jobs_copy_goes_at_the_next_opening(tmp_path):
    script = """
import os, pathlib, sys
from database.store import Store
with Store(pathlib.Path(sys.argv[1])).evidence.stage([b"abc"]):
    os._exit(0)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
    assert b"abc" in [path.read_bytes() for path in (tmp_path / "incoming").iterdir()]
    Store(tmp_path)
    assert list((tmp_path / "incoming").iterdir()) == []
