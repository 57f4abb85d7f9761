import shutil

import numpy as np
import pytest
import soundfile

from app.batches.queue import add_batch
from app.batches.running import run_batch
from app.identify import SearchOptions
from app.workspace import Workspace
from models.audio.decode import decode


@pytest.fixture(scope="session")
def seized(tmp_path_factory, demo):
    """Seven files as they might arrive, with litter."""
    folder = tmp_path_factory.mktemp("batch") / "seized"
    for inner in ("phone 2", "$RECYCLE.BIN", "__MACOSX"):
        (folder / inner).mkdir(parents=True)
    for litter in (".DS_Store", "Thumbs.db", "phone 2/._a.opus", "$RECYCLE.BIN/x", "__MACOSX/y"):
        (folder / litter).write_text("litter")
    calls = demo / "calls"
    shutil.copy(calls / "synthetic-a.opus", folder / "=1+1.opus")
    shutil.copy(calls / "synthetic-a.opus", folder / "phone 2" / "копия.opus")
    shutil.copy(calls / "synthetic-stranger.opus", folder / "stranger.opus")
    (folder / "empty.wav").touch()
    soundfile.write(folder / "silent.wav", np.zeros(32000), 16000)
    b, c = (decode(calls / f"synthetic-{name}.opus").channels[0] for name in "bc")
    soundfile.write(folder / "switch.ul", b, 16000, "ULAW", format="RAW")
    legs = np.zeros((len(b) + len(c), 2))
    legs[: len(b), 0], legs[len(b) :, 1] = b, c
    soundfile.write(folder / "two legs.wav", legs, 16000)
    return folder


@pytest.fixture(scope="session")
def searched_folder(tmp_path_factory, enrolled_folder, engine, seized):
    folder = shutil.copytree(enrolled_folder, tmp_path_factory.mktemp("searched") / "workspace")
    workspace = Workspace(folder, engine=engine)
    list(run_batch(workspace, add_batch(workspace, [seized], SearchOptions("-Hafen", "@ü")).id))
    return folder


@pytest.fixture
def searched(searched_folder, tmp_path, engine):
    """A workspace whose batch 1 is `seized`, searched to its end."""
    return Workspace(shutil.copytree(searched_folder, tmp_path / "searched"), engine=engine)
