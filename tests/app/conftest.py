import json

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from app.cli import trident
from app.worker.process import EngineProcess
from models.audio.decode import decode
from models.units import SAMPLE_RATE


@pytest.fixture(scope="session")
def two_party(tmp_path_factory, demo):
    """Writes a call in which one demo voice speaks for the first 8 s, and another for the next."""
    folder = tmp_path_factory.mktemp("two-party")

    def write(first, second, stereo=True):
        legs = np.zeros((2, 16 * SAMPLE_RATE), np.float32)
        for leg, name in enumerate((first, second)):
            turn = decode(demo / f"calls/synthetic-{name}.opus").channels[0][: 7 * SAMPLE_RATE]
            legs[leg, leg * 8 * SAMPLE_RATE :][: len(turn)] = turn
        path = folder / f"{first}-{second}{'' if stereo else '-mono'}.wav"
        soundfile.write(path, legs.T if stereo else legs.sum(axis=0), SAMPLE_RATE)
        return path

    return write


@pytest.fixture
def run(enrolled, engine, monkeypatch):
    """Runs a command in this process, on the shared worker."""
    monkeypatch.setattr("app.workspace.EngineProcess", lambda model: engine)
    monkeypatch.setattr(EngineProcess, "close", lambda self: None)

    def run(*arguments, workspace=enrolled.folder, typed=None):
        arguments = [*map(str, arguments), "--workspace", str(workspace)]
        return CliRunner().invoke(trident, arguments, input=typed, catch_exceptions=False)

    return run


@pytest.fixture
def run_json(run):
    """The same with --json: the exit status, and then each line."""

    def run_json(*arguments, **options):
        result = run(*arguments, "--json", **options)
        return result.exit_code, *map(json.loads, result.stdout.splitlines())

    return run_json
