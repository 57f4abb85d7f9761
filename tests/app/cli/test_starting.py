"""Which commands start a workspace where there is none."""

import shlex
import shutil
from pathlib import Path

import pytest

from app.cli import COMMANDS
from app.cli.commands.cases.bundle import bundle_command
from app.errors import CaseworkError

NEVER = [
    *("identify call.opus", "identify call.opus --together", "batch call.opus", "batches"),
    *("compare call.opus --suspect A", "archive", "hits", "links", "enroll A --archived 1"),
    *("suspects", "reference A 1 --accept", "remove A --yes", "rename A B", "merge A --into B"),
    *("erase A --yes", "retention", "hold", "cases", "case K --note seen", "report K -o k.pdf"),
    *("reports K", "laboratory", "export K -o k.csv", "bundle export K -o k.tridentcase"),
    *("bundle key", "bundle senders", f"bundle trust {'A' * 40} --name North"),
    *(f"bundle forget {'A' * 40}", "log", "verify", "rerun 1", "backup copy", "encrypt"),
    *("passphrase", "engine", "engine --default", "calls K", "findings K", "transcript K"),
]
ONLY_THE_DEFAULT = [
    *("compare call.opus call.opus", "protect call.opus -o copy.wav", "validate ."),
    "case K --number 7",
]
ANYWHERE = [
    *("enroll A call.opus", "bundle import case.tridentcase", "laboratory --name North"),
    "engine trident",
]
MAKING_ONE_IS_THEIR_JOB = {"demo", "restore"}  # as is that of `encrypt --new`
OPEN_NONE = {"evaluate", "linkability", "calibrate", "train", "convert", "adapt"}


@pytest.fixture(autouse=True)
def default(tmp_path, demo, monkeypatch):
    """The default workspace's folder, on a new installation."""
    shutil.copy(demo / "calls/synthetic-a.opus", tmp_path / "call.opus")
    shutil.copy(Path(__file__).parents[1] / "formats/signed/case.tridentcase", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("app.folders.default_workspace", lambda: tmp_path / "default")
    return tmp_path / "default"


def test_every_command_is_decided():
    lines = [line.split() for line in (*NEVER, *ONLY_THE_DEFAULT, *ANYWHERE)]
    assert {words[0] for words in lines} | MAKING_ONE_IS_THEIR_JOB | OPEN_NONE == set(COMMANDS)
    assert {words[1] for words in lines if words[0] == "bundle"} == set(bundle_command.commands)


def test_a_mistyped_folder_stays_as_it_is(run, tmp_path):
    (tmp_path / "empty").mkdir()
    for line in (*NEVER, *ONLY_THE_DEFAULT):
        for folder in ("typo", "empty"):
            result = run(*shlex.split(line), workspace=tmp_path / folder)
            assert (result.exit_code, "There is no workspace" in result.stderr) == (1, True), line
            assert not (tmp_path / "typo").exists() and not any((tmp_path / "empty").iterdir())


def test_a_search_does_not_start_even_the_default_workspace(run, default):
    for line in NEVER:
        assert run(*shlex.split(line), workspace=default).exit_code == 1, line
        assert not default.exists(), line


@pytest.mark.parametrize("line", [*ONLY_THE_DEFAULT, *ANYWHERE])
def test_a_first_use_starts_a_workspace_and_says_so_once(run, default, tmp_path, line, monkeypatch):
    def stop(*_, **__):
        raise CaseworkError("The slow part has begun.")

    monkeypatch.setattr("app.protect.prepare_protection", stop)
    monkeypatch.setattr("app.validation.validate", stop)
    folder = default if line in ONLY_THE_DEFAULT else tmp_path / "named"
    first, second = (run(*shlex.split(line), workspace=folder) for _ in range(2))
    assert f"Started a workspace in {folder}, not encrypted." in first.stderr
    assert first.exit_code == 0 or "The slow part has begun." in first.stderr
    assert "Started" not in second.stderr
