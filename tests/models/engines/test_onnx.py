import hashlib
import os

import numpy as np
import onnx
import pytest

from models.engines.loading import load_engine
from models.engines.speaker_models import features
from models.errors import ModelError
from models.model import WEIGHTS, open_model
from models.signal.speech import Speech

TIME = np.arange(1600)
CHIRP = (0.3 * np.sin(TIME * TIME / 2000) + 0.1 * np.sin(0.2 * TIME) + 0.05).astype(np.float32)


# From kaldi-native-fbank 1.23, with each family's scale and window, less each band's mean.
@pytest.mark.parametrize(
    ("family", "expected"),
    [("wespeaker", [2.268, -0.235, 5.986, 1.282]), ("3d-speaker", [5.669, -0.245, 9.365, 0.0])],
)
def test_filter_banks_are_kaldis(family, expected):
    found = features(CHIRP, family)
    assert found.shape == (8, 80)
    assert found[[0, 2, 4, 7], [0, 15, 40, 79]] == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize(
    ("export", "family"),
    [
        ({}, "wespeaker"),
        ({"names": ("feature", "embedding")}, "3d-speaker"),
        ({"names": ("x", "embedding"), "framework": "3D-Speaker"}, "3d-speaker"),
    ],
)
def test_an_export_shows_its_family(write_onnx, tmp_path, monkeypatch, export, family):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    path = tmp_path / "модель" / "Lab.ONNX"
    model = open_model(write_onnx(path, **export))
    assert (model.settings["family"], model.dimension, model.hears_disguise) == (family, 80, False)
    assert model.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@pytest.mark.parametrize(
    ("export", "cause"),
    [
        ({"names": ("input", "output")}, "doesn't show whether"),
        ({"framework": "nemo"}, "is a nemo model"),
        ({"sample_rate": "8000"}, "8000 Hz"),
        ({"shape": ("B", "T", 40)}, "80 bands"),
        ({"shape": ("B", 200, 80)}, "any number of frames"),
    ],
)
def test_an_unclear_export_gets_its_cause(write_onnx, tmp_path, export, cause):
    with pytest.raises(ModelError, match=cause):
        open_model(write_onnx(tmp_path / "lab.onnx", **export))


@pytest.mark.parametrize("other", ["second.onnx", WEIGHTS])
def test_a_folder_with_two_models_is_refused(write_onnx, tmp_path, other):
    (write_onnx(tmp_path / "lab.onnx") / other).touch()
    with pytest.raises(ModelError, match=f"several models .*{other}"):
        open_model(tmp_path)


def test_a_damaged_file_or_a_file_for_a_folder_is_named(tmp_path):
    (tmp_path / "lab.onnx").write_text("not a model")
    with pytest.raises(ModelError, match=r"lab\.onnx can't be loaded"):
        open_model(tmp_path)
    with pytest.raises(ModelError, match="Choose the folder"):
        open_model(tmp_path / "lab.onnx")


def test_a_voiceprint_is_the_models_vector_at_any_level(write_onnx, tmp_path):
    engine = load_engine(open_model(write_onnx(tmp_path / "lab.onnx")))
    noise = np.random.default_rng(0).normal(0, 0.1, 32_000).astype(np.float32)
    expected = features(noise, "wespeaker").var(axis=0) - 5
    for voiceprint in map(engine.embed, [Speech(noise), Speech(noise / 1000)]):
        assert voiceprint.parts[0] == pytest.approx(expected / np.linalg.norm(expected), abs=1e-4)


def test_weights_in_a_second_file_are_refused_wherever_the_command_runs(
    write_onnx, tmp_path, monkeypatch
):
    path = tmp_path / "lab.onnx"
    write_onnx(path)
    graph = onnx.load(path)
    onnx.save(graph, path, save_as_external_data=True, location="lab.data", size_threshold=0)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ModelError, match="weights in a separate file"):
        open_model(tmp_path)
