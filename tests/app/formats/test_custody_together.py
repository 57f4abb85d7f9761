"""A workspace of the first format goes through all of custody, by the commands, and verifies."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from pypdf import PdfReader

from database.store import Store

RELEASED = Path(__file__).parent / "first/workspace"
NAME, ALIAS, PASSPHRASE = "Zoë Quillfeather", "Okubo Nightjar", "five unrelated words go here"


def everything(folder, passphrase):
    """Every byte and file name, with an encrypted database's rows and free pages in the clear."""
    held = [p.name.encode() + (p.read_bytes() if p.is_file() else b"") for p in folder.rglob("*")]
    with Store(
        folder, create=False, passphrase=passphrase, untouched=True
    ).connection() as connection:
        assert connection.execute("PRAGMA freelist_count").fetchall() == [(0,)]
        for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
            values = (v for row in connection.execute(f"SELECT * FROM {table}") for v in row)
            held += [v if isinstance(v, bytes) else str(v).encode() for v in values]
    return b"\n".join(held)


@pytest.mark.parametrize("encrypted", [False, True], ids=["plain", "encrypted"])
def test_it_verifies_after_each_step_and_an_erasure_reaches_them_all(
    run, demo, tmp_path, monkeypatch, encrypted
):
    folder = shutil.copytree(RELEASED, tmp_path / "lab")

    def do(*arguments, status=0):
        done = run(*arguments, workspace=folder)
        assert done.exit_code == status, done.output
        checked = run("verify", workspace=folder)
        assert checked.exit_code == 0, (arguments, checked.output)
        return done.output

    def report(case, *options):
        do("report", case, "-o", tmp_path / "case.pdf", "--overwrite", "--annex", *options)
        pages = PdfReader(tmp_path / "case.pdf").pages
        return " ".join(word for page in pages for word in page.extract_text().split())

    calls = tmp_path / f"Taps of {NAME}"
    calls.mkdir()
    call = shutil.copy(demo / "calls/synthetic-d.opus", calls / "zoe_quillfeather 1.opus")
    (calls / "OKUBO-NIGHTJAR.wav").write_bytes(b"no audio")
    clips = [
        shutil.copy(demo / f"references/synthetic-d-{n}.opus", tmp_path / f"cell-talk-{n}.opus")
        for n in (1, 2)
    ]
    case = f"Re {NAME}"
    do("enroll", "Unknown woman", clips[0])
    if encrypted:
        monkeypatch.setenv("TRIDENT_PASSPHRASE", PASSPHRASE)
        do("encrypt")
    do("enroll", ALIAS, clips[1])
    do("rename", "Unknown woman", NAME)
    do("merge", ALIAS, "--into", NAME, "--yes")
    do("batch", calls, "--case", case, status=1)
    do("compare", call, "--suspect", NAME, "--case", case)
    do("case", case, "--request", f"Is it {ALIAS}?", "--note", f"{NAME} denies it.")
    do("case", case, "--exhibit", f"{ALIAS} 1", "--description", f"{NAME}'s phone", "--file", call)
    assert NAME in report(case)
    do("report", case, "-o", tmp_path / "case.pdf", "--amendment", f"{NAME} was misspelt")
    do("rerun", "--case", case)
    do("bundle", "export", case, "-o", tmp_path / "case.tridentcase", "--plain")
    do("bundle", "import", tmp_path / "case.tridentcase", "--as", f"Copy on {ALIAS}")
    do("hold", NAME, "--reason", f"Order on {ALIAS}")
    assert "Order on" in do("erase", NAME, "--yes", status=1)
    do("hold", "--release", 1)
    do("backup", tmp_path / "backup")
    do("restore", tmp_path / "backup", "--set-aside")
    hashes = [hashlib.sha256(Path(clip).read_bytes()).hexdigest() for clip in clips]
    words = ["quillfeather", "nightjar", "unknown woman", "cell-talk", *hashes]
    passphrase = PASSPHRASE if encrypted else None

    chosen = []
    for option in ("namesake", "mention"):  # her imported copy is a namesake
        planned = run("erase", NAME, *chosen, "--dry-run", "--json", workspace=folder).stdout
        chosen += [f"--{option}={each['id']}" for each in json.loads(planned)[f"{option}s"]]
    do("erase", NAME, "--yes", *chosen)

    held = everything(folder, passphrase)
    assert [word for word in words if word.encode() in held.lower()] == []
    assert b"denies it" in held and not any(Path(clip).read_bytes() in held for clip in clips)
    shown = report("Copy on erased") + do("log", "--limit", 0)
    assert [word for word in words if word in shown.lower()] == []
    assert "erased denies it" in shown and "No damage was found" in shown
