import hashlib
import itertools
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from app.audit.verify import verify_folder
from database.errors import PassphraseError, WorkspaceError
from database.files import keys
from database.queries import cases, recordings
from database.store import Store

PASSPHRASE = "five unrelated words go here"
AUDIO = [b"first recording " * 5000, b"second recording"]
HASHES = [hashlib.sha256(each).hexdigest() for each in AUDIO]
SECRETS = [b"Heron", b" recording", b"SQLite format", *map(str.encode, HASHES)]

# Copies the folder before each change to a file: the states that a kill could leave.
EVERY_MOMENT = """
import subprocess, sys
from pathlib import Path
from database.files import keys
from database.store import Store

keys._COST = (1, 8192)
folder, moments = map(Path, sys.argv[1:3])
store, seen = Store(folder), []

def copy(event, arguments):
    changes = ("open", "os.mkdir", "os.rename", "os.remove", "os.rmdir", "sqlite3.connect")
    if event in changes and not isinstance(arguments[0], int):
        state = sorted((path, path.stat().st_size) for path in folder.rglob("*"))
        if state not in seen:
            seen.append(state)
            subprocess.run(["cp", "-a", folder, moments / f"{len(seen):03}"], check=True)

sys.addaudithook(copy)
store.encrypt(sys.argv[3], "", lambda done, count: None)
"""


@pytest.fixture
def plain(tmp_path):
    store = Store(tmp_path / "дело 100% ?#")
    for audio in AUDIO:
        with store.evidence.stage([audio]) as staged, store.writing([staged]) as session:
            recordings.add_excerpt(session, staged)
            cases.add_case(session, "Heron")
    (store.folder / "backups").mkdir()
    store.copy_database(store.folder / "backups" / "format-0001.db")
    (store.folder / "incoming" / "left-by-a-kill").write_bytes(AUDIO[0])
    return store


def encrypt(store, step=lambda done, count: None):
    key, _ = store.encrypt(PASSPHRASE, "", step)
    return Store(store.folder, passphrase=key)


def assert_whole(store):
    with store.reading() as session:
        assert [case.name for case in cases.list_cases(session)] == ["Heron"]
    for sha256, audio in zip(HASHES, AUDIO, strict=True):
        with store.evidence.open(sha256) as file:
            assert file.read() == audio


def revealed(folder):
    raw = b"".join(os.fsencode(p) + p.read_bytes() for p in folder.rglob("*") if p.is_file())
    return [secret for secret in SECRETS if secret in raw]


def assert_described(folder):
    """Verifying says which side of the encryption a kill fell on, and what is still plain."""
    found = verify_folder(folder, passphrase=PASSPHRASE)
    notes = " ".join(found.notes)
    assert found.sound and "Nothing refers to" not in notes
    plain = sum((folder / "evidence" / each[:2] / each).exists() for each in HASHES)
    if not (folder / "trident.key").exists():
        assert ("is NOT encrypted" in notes) == (folder / "encrypting").exists()
    elif revealed(folder):
        assert f"plain copies that it left: {plain} evidence file" in notes


def test_plain_evidence_in_an_encrypted_workspace_is_a_damage(plain):
    path = plain.evidence.path(HASHES[0])
    store = encrypt(plain)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(AUDIO[0])
    (damage,) = verify_folder(store.folder, passphrase=store.key).damages
    assert "isn't encrypted, though the workspace is" in damage.text


def test_nothing_plain_remains_and_everything_reads(plain):
    assert revealed(plain.folder) == SECRETS
    store = encrypt(plain)
    assert revealed(plain.folder) == []
    assert_whole(store)
    assert [path.name for path in store.backups()] == ["format-0001.db.enc"]
    assert all(any(folder.iterdir()) for folder in (store.folder / "evidence").iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="copies with cp")
def test_a_kill_at_any_moment_leaves_it_wholly_plain_or_wholly_encrypted(plain, tmp_path):
    moments = tmp_path / "moments"
    moments.mkdir()
    command = [sys.executable, "-c", EVERY_MOMENT, plain.folder, moments, PASSPHRASE]
    subprocess.run(command, check=True)
    outcomes = []
    for folder in sorted(moments.iterdir()):
        assert_whole(Store(folder, passphrase=PASSPHRASE, untouched=True))
        assert_described(folder)
        store = Store(folder, passphrase=PASSPHRASE)
        assert_whole(store)
        assert len(store.backups()) == 1 and not (folder / "encrypting").exists()
        assert revealed(folder) == [] if store.key else not list(folder.rglob("*.enc"))
        outcomes.append(bool(store.key))
    runs = [(encrypted, len(list(run))) for encrypted, run in itertools.groupby(outcomes)]
    assert [encrypted for encrypted, _ in runs] == [False, True]
    assert min(count for _, count in runs) >= 5


@pytest.mark.parametrize("at", [1, 2])
def test_a_full_disk_leaves_it_as_it_was(plain, snapshot, at):
    before = snapshot(plain.folder)

    def step(done, count):
        if done == at:
            raise OSError(28, "No space left on device")

    with pytest.raises(WorkspaceError, match=r"unchanged: No space.*second copy"):
        encrypt(plain, step)
    assert snapshot(plain.folder) == before


def test_a_damaged_upgrade_backup_is_named(plain, snapshot):
    plain.backups()[0].write_bytes(b"not a database " * 100)
    before = snapshot(plain.folder)
    with pytest.raises(WorkspaceError, match=r"format-0001\.db, which an upgrade left, is damaged"):
        encrypt(plain)
    assert snapshot(plain.folder) == before


def test_other_programs_read_but_cannot_write_until_the_key_file_decides(plain):
    write = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 0).execute('BEGIN IMMEDIATE')"

    def step(done, count):
        assert_whole(Store(plain.folder))  # which must not take the twins for a kill's
        command = [sys.executable, "-c", write, plain.folder / "trident.db"]
        assert b"locked" in subprocess.run(command, capture_output=True).stderr

    assert_whole(encrypt(plain, step))


def test_a_program_that_had_it_open_is_told_and_writes_nothing_plain(plain):
    other, errors = Store(plain.folder), []

    def write():
        try:
            with other.writing() as session:
                cases.add_case(session, "Heron 2")
        except PassphraseError as error:
            errors.append(str(error))

    waiting = threading.Thread(target=write)
    store = encrypt(plain, lambda done, count: None if done else waiting.start())
    waiting.join()
    write()
    assert len(errors) == 2 and all("encrypted since it was opened" in each for each in errors)
    with pytest.raises(PassphraseError), other.reading():
        pass
    assert revealed(plain.folder) == []
    assert_whole(store)


def test_a_changed_file_is_carried_over_and_still_noticed(plain):
    plain.evidence.path(HASHES[1]).chmod(0o600)
    plain.evidence.path(HASHES[1]).write_bytes(b"changed")
    evidence = encrypt(plain).evidence
    assert [evidence.fault(each) for each in HASHES] == [None, "has changed since it was stored"]
    with evidence.open(HASHES[1]) as file:
        assert file.read() == b"changed"


def test_one_encrypted_file_cannot_stand_in_for_another(plain):
    evidence = encrypt(plain).evidence
    evidence.path(HASHES[0]).replace(evidence.path(HASHES[1]))
    faults = [evidence.fault(each) for each in HASHES]
    assert faults == ["is missing", "has changed since it was stored"]


def test_a_copy_of_the_database_is_encrypted_too(plain, tmp_path):
    store, copy = encrypt(plain), tmp_path / "copy"
    shutil.copytree(store.folder, copy, ignore=shutil.ignore_patterns("trident.db"))
    store.copy_database(copy / "trident.db")
    with pytest.raises(sqlite3.DatabaseError), closing(sqlite3.connect(copy / "trident.db")) as raw:
        raw.execute("SELECT * FROM cases")
    assert keys.is_encrypted(copy) and revealed(copy) == []
    assert_whole(Store(copy, passphrase=PASSPHRASE))
