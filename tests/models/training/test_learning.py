"""Training at toy size: the network learns, and the heads are fitted, stored and used."""

import numpy as np
import pytest
import soundfile
import torch

from models.analyser import Analyser
from models.engines.trident import load_networks
from models.model import CARD
from models.signal.shifting import play_faster
from models.signal.speech import LEVEL_DBFS, at_level
from models.training.data.dataset import Dataset
from models.training.export.validating import ValidationLists
from models.training.processes import Process
from models.training.recipe import read_recipe
from models.training.run import learn, train
from models.training.speech import lines
from models.trials.lists import read_list
from models.trials.metrics import Roc
from models.units import SAMPLE_RATE
from tests.models.training.conftest import write_list

NETWORK = """
name = "Tiny"
size = "paper"
network = {{ channels = 32, scale = 2, squeeze = 4, attention = 4 }}
{more}
[[stage]]
steps = {steps}
batch = 16
crop_frames = 100
learning_rate = {rate}
mix = {{ "speech:*" = 1.0 }}
"""
HEADS = """
hours = { changer = 0.005 }
clips = { seconds = { "*" = [2, 20] }, hours = { natural_lines = 0.012, changer = 0.006 } }
[pronunciation]
directions = 48
sounds = 4
sound_directions = 8
contrasts = 4
variation = 32
offset = 8
"""


def recipe_of(folder, steps, rate=0.01, more=""):
    (folder / "recipe.toml").write_text(NETWORK.format(steps=steps, rate=rate, more=more))
    return read_recipe(str(folder / "recipe.toml"))


@pytest.fixture(scope="module")
def voices(speech_of):
    """Two takes each of twelve voices: the demo's four, at three speeds."""
    return {
        f"{name} {shift}": [
            play_faster(speech_of(f"references/synthetic-{name}-{take}.opus").samples, shift)
            for take in (1, 3)
        ]
        for name in "abcd"
        for shift in (-4, 0, 4)
    }


def test_training_learns_to_tell_voices_apart_in_other_sentences(voices, tmp_path):
    for name, (heard, _) in voices.items():
        soundfile.write(tmp_path / f"{name}.wav", heard, SAMPLE_RATE)
    rows = [(f"{name}.wav", name) for name in voices]
    listing = write_list(tmp_path / "speech.csv", [("path", "speaker"), *rows])
    cpu = Process(torch.device("cpu"))

    def eer(recipe):
        network = learn(recipe, Dataset([listing], recipe, tmp_path, cpu), tmp_path, cpu).network
        crops = [at_level(new, LEVEL_DBFS)[: 4 * SAMPLE_RATE] for _, new in voices.values()]
        seconds = torch.from_numpy(np.stack(crops)).view(-1, SAMPLE_RATE)
        with torch.no_grad():
            found = network(torch.stack([recipe.size.mel()(each) for each in seconds])).source
        found = torch.nn.functional.normalize(found).numpy()
        one, other = np.triu_indices(len(found), 1)
        return Roc((found[one] * found[other]).sum(axis=1), one // 4 == other // 4).eer()

    untrained, trained = eer(recipe_of(tmp_path, 20, rate=0.0)), eer(recipe_of(tmp_path, 120))
    assert trained < 0.6 * untrained


@pytest.fixture(scope="module")
def with_heads(lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("heads")
    validation = ValidationLists([("validation.csv", read_list(lab / "validation.csv"))])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "POOR", {"GSM-FR": 1, "speakerphone": 1})  # these need no program
        recipe = recipe_of(folder, 2, more=HEADS)
        return train([lab / "speech.csv"], recipe, validation, folder / "model", folder)


def test_a_model_with_heads_loads_and_gives_six_parts(with_heads, demo):
    voiceprint = Analyser(with_heads).analyse(demo / "calls/synthetic-a.opus").voiceprint
    assert [len(part) for part in voiceprint.parts] == [128, 128, 128, 32 + 8, 384, 16]
    assert voiceprint.queries.shape[1] == with_heads.dimension == 824
    assert with_heads.calibration.exists()


def test_whoever_may_read_the_card_may_read_the_weights(with_heads):
    assert with_heads.weights.stat().st_mode == (with_heads.folder / CARD).stat().st_mode


def test_the_fitted_heads_hear_a_line_as_degradation(with_heads, speech_of):
    encoder, heads = load_networks(with_heads)
    clean = speech_of("references/synthetic-a-1.opus").samples
    poor = lines.through("speakerphone", clean, np.random.default_rng(5))
    before, after = (heads.degradation_of(encoder.encode(each)) for each in (clean, poor))
    assert after > 2 * before
