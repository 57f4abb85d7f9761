"""What Windows and macOS do differently, simulated on Linux."""

import errno
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import click
import pytest

from app import cli
from app.backup import back_up, restore
from app.cli.options import wildcards
from app.encryption import encrypt
from app.workspace import Workspace
from database.files import private
from database.files.keys import KEY_FILE
from database.sqlite.connections import file_uri
from database.store import Store

PASSPHRASE = "a long enough passphrase"


@pytest.mark.parametrize(
    "path", [r"\\server\lab\trident.db", r"\\?\UNC\server\lab\a.db", r"C:\дело 100% #1\a.db"]
)
def test_sqlite_is_given_a_windows_path_as_it_is_spelt(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # here, a backslash is a letter like any other
    with closing(sqlite3.connect(file_uri(PureWindowsPath(path)), uri=True)) as connection:
        connection.execute("CREATE TABLE made (a)")
    assert [each.name for each in tmp_path.iterdir()] == [path]


def test_a_workspace_on_a_network_path_is_encrypted_backed_up_and_restored(
    tmp_path, engine, monkeypatch
):
    monkeypatch.setattr(Path, "as_uri", lambda path: f"file://server{path}")
    encrypt(Workspace(tmp_path / "lab", engine=engine), PASSPHRASE)
    back_up(Workspace(tmp_path / "lab", engine=engine, passphrase=PASSPHRASE), tmp_path / "backup")
    restore(tmp_path / "backup", tmp_path / "again", passphrase=PASSPHRASE)
    assert Workspace(tmp_path / "again", engine=engine, passphrase=PASSPHRASE).encrypted


@pytest.fixture
def on_windows(tmp_path, monkeypatch):
    """Runs `trident` as Windows starts it, and gives the command's arguments."""
    monkeypatch.chdir(tmp_path)
    for name in ("call1.wav", "call[1].wav", "call[1]b.wav", "whys"):
        (tmp_path / name).touch()
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(wildcards, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(cli, "hide_casework_in_crashes", lambda: None)

    def run(name, *arguments):
        given = {}
        command = cli.trident.get_command(None, name)
        monkeypatch.setattr(command, "callback", lambda **values: given.update(values))
        monkeypatch.setattr(sys, "argv", ["trident", name, *arguments])
        with pytest.raises(SystemExit, match="0"):
            cli.main()
        return given

    return run


@pytest.mark.parametrize(
    ("typed", "files"),
    [
        ("call[1].wav", ["call[1].wav"]),
        ("call[1]*", ["call[1].wav", "call[1]b.wav"]),
        ("call?.wav", ["call1.wav"]),
        ("*.amr", ["*.amr"]),
    ],
)
def test_windows_expands_stars_and_never_brackets(on_windows, typed, files):
    assert list(on_windows("identify", typed)["calls"]) == files
    assert list(on_windows("batch", typed)["paths"]) == files
    assert list(map(str, on_windows("enroll", "A", typed)["clips"])) == files


def test_windows_leaves_typed_text_alone(on_windows):
    given = on_windows("case", "why?", "--note", "$PATH")
    assert (given["name"], given["note"]) == ("why?", "$PATH")


def test_no_folder_asks_windows_for_an_owner_only_access_list(tmp_path, engine, monkeypatch):
    modes, mkdir = {}, os.mkdir

    def recorded(path, mode=0o777):
        modes[Path(path)] = mode
        mkdir(path, mode)

    monkeypatch.setattr(os, "mkdir", recorded)
    workspace = Workspace(tmp_path / "share/lab", engine=engine)
    with workspace.store.evidence.stage([b"abc"]):
        pass
    back_up(workspace, tmp_path / "share/backup")
    assert len(modes) >= 4 and 0o700 not in modes.values()
    assert {each.stat().st_mode & 0o777 for each in modes if each.exists()} == {0o700}


@pytest.fixture
def on_macos(monkeypatch):
    """A drive that lists the inodes that were `flushed`, or has an errno to `refuse` with."""
    drive = SimpleNamespace(F_FULLFSYNC=51, flushed=[], refuse=None)

    def fcntl(descriptor, request):
        if drive.refuse:
            raise OSError(drive.refuse, os.strerror(drive.refuse))
        drive.flushed += [os.fstat(descriptor).st_ino] * (request == drive.F_FULLFSYNC)

    drive.fcntl = fcntl
    monkeypatch.setitem(sys.modules, "fcntl", drive)
    monkeypatch.setattr(private, "sys", SimpleNamespace(platform="darwin"))
    return drive


@pytest.mark.parametrize("passphrase", [None, PASSPHRASE])
def test_macos_flushes_the_drives_cache(on_macos, tmp_path, passphrase):
    store = Store(tmp_path / "lab", passphrase=passphrase)
    with store.evidence.stage([b"abc"]) as staged:
        store.evidence.keep(staged)
    kept = store.evidence.path(staged.sha256)
    for path in (kept, kept.parent, *[store.folder / KEY_FILE] * bool(passphrase)):
        assert path.stat().st_ino in on_macos.flushed
    with store.connection() as connection:
        assert connection.execute("PRAGMA fullfsync").fetchone() == (1,)


def test_a_macos_share_without_a_full_flush_works_but_a_failing_disk_does_not(on_macos, tmp_path):
    with (tmp_path / "file").open("wb") as file:
        on_macos.refuse = errno.ENOTSUP
        private.flush(file.fileno())
        on_macos.refuse = errno.EIO
        with pytest.raises(OSError, match="Input/output"):
            private.flush(file.fileno())


def test_every_flush_goes_through_the_one_that_macos_needs():
    root = Path(__file__).parents[1]
    sources = (path for top in ("app", "database") for path in (root / top).rglob("*.py"))
    assert [path.name for path in sources if "os.fsync" in path.read_text()] == ["private.py"]
