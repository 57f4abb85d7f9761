import hashlib
import os
import shutil
import stat
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from app.audit import list_entries
from app.audit.verify import verify
from app.cli.options import passphrases
from app.encryption import change_passphrase, encrypt
from app.enrol import enrol
from app.errors import Cancelled, CaseworkError, WorkspaceError
from app.gallery.templates import embed_again
from app.identify import identify
from app.intake.listening import load_channels
from app.job import Job
from app.output.exports import CSV, Export
from app.workspace import Workspace
from database.tables.recordings import ExcerptRow
from models.audio.decode import decode
from tests.listening import load_samples

PASSPHRASE = "fünf lose Wörter genügen hier"


@pytest.fixture
def encrypted(enrolled, engine):
    return Workspace(enrolled.folder, engine=engine, passphrase=encrypt(enrolled, PASSPHRASE).key)


@pytest.fixture
def secret(tmp_path):
    def write(text=PASSPHRASE, encoding="utf-8", name="secret.txt"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr(passphrases, "on_terminal", lambda: True)


def scores(search):
    return [(each.name, pytest.approx(each.score, abs=1e-6)) for each in search.candidates]


def test_a_search_gives_the_same_and_no_file_ever_holds_plain_audio(
    encrypted, enrolled_folder, engine, write_wav, snapshot, tmp_path
):
    call = write_wav("Heron.wav", "calls/synthetic-a.opus", seconds=6)
    audio, seen = call.read_bytes(), []
    plain = Workspace(shutil.copytree(enrolled_folder, tmp_path / "plain"), engine=engine)
    search = identify(encrypted, call, job=Job(lambda _: seen.append(snapshot(encrypted.folder))))
    assert scores(search) == scores(identify(plain, call))

    seen.append(snapshot(encrypted.folder))
    assert any(path.parent.name == "incoming" for files in seen for path in files)
    raw = b"".join(os.fsencode(path) + data for files in seen for path, data in files.items())
    sha256 = hashlib.sha256(audio).hexdigest()
    assert search.recording.sha256 == sha256
    for telling in (audio[100_000:100_032], b"WAVEfmt ", b"OpusHead", b"Heron", sha256.encode()):
        assert telling not in raw


def test_stored_evidence_is_played_searched_and_embedded_again(encrypted, demo):
    call = demo / "calls/synthetic-b-telephone.amr"
    search = identify(encrypted, call)
    assert len(load_samples(encrypted, search.recording)) == decode(call).channels.shape[1]
    samples, count = load_channels(encrypted, search.recording, [1])
    assert count == 1 and np.corrcoef(samples, decode(call).channels[0])[0, 1] > 0.999
    assert scores(identify(encrypted, search.recording)) == scores(search)
    with encrypted.store.reading() as session:
        excerpt = session.get_one(ExcerptRow, 1)
    embed_again(encrypted, excerpt, "reference", Job())

    path = encrypted.store.evidence.path(search.recording.sha256)
    path.chmod(0o600)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(WorkspaceError, match=r"telephone\.amr has changed"):
        load_samples(encrypted, search.recording)


def test_the_log_says_so_and_still_verifies(encrypted):
    change_passphrase(encrypted, "quite another one", examiner="E-2")
    changed, made = list_entries(encrypted)[:2]
    assert (made.action, made.details["files"]) == ("encryption", 9)
    assert (changed.details["what"], changed.examiner) == ("passphrase changed", "E-2")
    assert verify(encrypted).damages == ()
    with pytest.raises(CaseworkError, match="already encrypted"):
        encrypt(encrypted, PASSPHRASE)


def test_a_cancel_leaves_it_as_it_was(enrolled, snapshot):
    before = snapshot(enrolled.folder)
    job = Job(lambda progress: job.cancel() if progress.fraction > 0.5 else None)
    with pytest.raises(Cancelled):
        encrypt(enrolled, PASSPHRASE, job)
    assert snapshot(enrolled.folder) == before


def test_the_command_encrypts_and_names_what_it_leaves(run, enrolled, secret):
    (enrolled.folder / "report.pdf").write_bytes(b"%PDF")
    assert "--passphrase-file" in run("encrypt").stderr
    done = run("encrypt", "--passphrase-file", secret())
    assert (done.exit_code, done.stderr) == (0, "")
    assert "9 evidence files" in done.stdout
    assert done.stdout.count("not encrypted") == 1 and "report.pdf" in done.stdout
    assert "already encrypted" in run("encrypt", "--passphrase-file", secret()).stdout
    refused = run("suspects")
    assert refused.exit_code == 1 and "is encrypted. Give its passphrase" in refused.stderr


def test_a_file_or_the_environment_opens_it(run, encrypted, secret, monkeypatch):
    for saved in (PASSPHRASE, PASSPHRASE + "\n", f"\ufeff{PASSPHRASE}\r\n"):
        assert run("suspects", "--passphrase-file", secret(saved)).exit_code == 0
    assert run("--passphrase-file", secret(), "suspects").exit_code == 0
    assert run("suspects").exit_code == 1  # nothing is remembered from one command to the next
    monkeypatch.setenv("TRIDENT_PASSPHRASE", PASSPHRASE)
    assert run("suspects").exit_code == 0
    monkeypatch.setenv("TRIDENT_PASSPHRASE_FILE", str(secret("a wrong one", name="wrong")))
    assert "not the passphrase" in run("suspects").stderr
    assert run("--passphrase-file", secret(), "suspects").exit_code == 0
    assert run("suspects", "--passphrase", PASSPHRASE).exit_code == 2


def test_the_window_is_handed_a_given_passphrase(run, encrypted, secret, monkeypatch):
    handed = []
    window = SimpleNamespace(run=lambda *given: handed.append(given) or 0)
    monkeypatch.setitem(sys.modules, "forensics_gui.main", window)
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    assert run().exit_code == run("--passphrase-file", secret()).exit_code == 0
    assert handed == [(encrypted.folder, None), (encrypted.folder, PASSPHRASE)]


def test_a_file_that_is_no_passphrase_is_named(run, encrypted, secret, tmp_path):
    for file, cause in [
        (secret(encoding="utf-16", name="1"), "isn't UTF-8"),
        (secret("", name="2"), "on one line"),
        (secret("two\nlines", name="3"), "on one line"),
        (secret("x" * 5000, name="4"), "on one line"),
        (tmp_path / "typo", "can't be read"),
    ]:
        refused = run("suspects", "--passphrase-file", file)
        assert refused.exit_code == 1 and cause in refused.stderr


def test_a_terminal_asks_three_times_and_echoes_nothing(run, encrypted, terminal):
    opened = run("suspects", "--json", typed=f"wrong\nwrong\n{PASSPHRASE}\n")
    assert opened.exit_code == 0 and opened.stdout.count('"name"') >= 3
    assert PASSPHRASE not in opened.output
    assert run("suspects", typed=f"wrong\nwrong\nwrong\n{PASSPHRASE}\n").exit_code == 1


def test_a_new_passphrase_is_typed_twice(run, encrypted, terminal, secret):
    typed = f"{PASSPHRASE}\nthe new one\nthe nwe one\nthe new one\nthe new one\n"
    assert run("passphrase", typed=typed).exit_code == 0
    assert run("suspects", "--passphrase-file", secret()).exit_code == 1
    files = secret("the new one"), "--new-passphrase-file", secret("short", name="new")
    assert "at least 8" in run("passphrase", "--passphrase-file", *files).stderr
    assert run("suspects", "--passphrase-file", files[0]).exit_code == 0


def test_a_passphrase_is_never_silently_without_effect(run, secret, demo, tmp_path):
    given = "--passphrase-file", secret()
    assert "isn't encrypted" in run("suspects", *given).stderr
    assert "isn't encrypted" in run("passphrase").stderr
    assert "Leave out --new" in run("encrypt", "--new", *given).stderr
    assert "no workspace" in run("encrypt", *given, workspace=tmp_path / "typo").stderr
    clip = demo / "references/synthetic-a-1.opus"
    for number, command in enumerate([("encrypt", "--new"), ("enroll", "A", clip)]):
        assert run(*command, *given, workspace=tmp_path / str(number)).exit_code == 0
        assert "is encrypted" in run("suspects", workspace=tmp_path / str(number)).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")
@pytest.mark.parametrize(
    ("parent", "umask", "modes"),
    [(0o777, 0, {0o700, 0o600, 0o400}), (0o2770, 0o077, {0o2770, 0o660, 0o440})],
    ids=["private", "shared with a group"],
)
def test_permissions_do_not_depend_on_the_umask(tmp_path, engine, demo, parent, umask, modes):
    tmp_path.chmod(parent)
    before = os.umask(umask)
    try:
        workspace = Workspace(tmp_path / "new" / "lab", engine=engine, passphrase=PASSPHRASE)
        enrol(workspace, "A", [demo / "references/synthetic-a-1.opus"])
        Export(workspace, CSV, None, tmp_path / "export.csv").write(b"file")
    finally:
        os.umask(before)
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")} == modes
