import csv

import numpy as np
from click.testing import CliRunner
from safetensors.torch import load_file

from models.diarisation.frame_encoder import FrameEncoder
from models.training import timbre as train_timbre


def test_training_writes_weights_and_reads_only_training_speakers(demo, tmp_path, monkeypatch):
    monkeypatch.setattr(train_timbre, "WEIGHTS", tmp_path / "timbre.safetensors")
    monkeypatch.setattr(train_timbre, "_BATCH", 4)
    rows = [(demo / f"calls/synthetic-{name}.opus", "train", name, 12) for name in "ab"]
    with (tmp_path / "manifest.csv").open("w", newline="") as file:
        header, absent = ("path", "role", "speaker", "seconds"), ("absent.wav", "cohort", "c", 12)
        csv.writer(file).writerows([header, *rows, absent])

    result = CliRunner().invoke(train_timbre.main, [file.name, "--steps", "2"])

    assert result.exit_code == 0, result.exception
    network = FrameEncoder().eval()
    network.load_state_dict(load_file(train_timbre.WEIGHTS))
    assert np.isfinite(network.embed(np.random.default_rng(0).random(16_000, "f"))).all()
