import csv
import sys
from importlib import import_module
from types import ModuleType

import numpy as np
import pytest
import soundfile
import torch
from torch.utils.data.dataloader import _BaseDataLoaderIter

from models.audio.decode import decode
from models.network.ecapa import WEIGHTS
from models.signal.band import to_narrowband
from models.signal.shifting import play_faster
from models.units import SAMPLE_RATE

RECIPE = """
name = "Tiny"
size = "paper"
checkpoint_steps = 2
hours = { changer = 0.005 }
network = { channels = 16, scale = 2, squeeze = 4, attention = 4 }

[[stage]]
steps = 6
batch = 6
mix = { "speech:*" = 0.5, "changer:*" = 0.25, "brought:converted" = 0.25 }
"""


def write_list(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.fixture(scope="session")
def lab(tmp_path_factory, demo):
    """A recipe, genuine and converted lists, and ten other voices to validate on."""
    folder = tmp_path_factory.mktemp("lab")
    (folder / "recipe.toml").write_text(RECIPE)
    genuine = [(demo / f"references/synthetic-{name}-1.opus", name) for name in "abcd"]
    write_list(folder / "speech.csv", [("path", "speaker"), *genuine])
    converted = (demo / "calls/synthetic-b.opus", "a", "LabVC", "b")
    write_list(folder / "converted.csv", [("path", "speaker", "method", "imitated"), converted])
    rows = [("path", "speaker", "role", "condition")]
    for number in range(10):
        clip = decode(demo / f"references/synthetic-{'abcd'[number % 4]}-2.opus").channels[0]
        voice = play_faster(clip, 3 * (number // 4) - 3)
        pieces = {
            ("reference", "genuine"): voice[:32_000],
            ("probe", "genuine"): voice[32_000:64_000],
            ("probe", "changer"): play_faster(voice[32_000:64_000], -5),
        }
        for (role, condition), samples in pieces.items():
            name = f"{number}-{role}-{condition}.wav"
            soundfile.write(folder / name, samples, 16000)
            rows.append((name, f"other {number}", role, condition))
    write_list(folder / "validation.csv", rows)
    return folder


@pytest.fixture(scope="module")
def their_classifier():
    """From the widths of an ECAPA-TDNN to the `EncoderClassifier` of their VoxCeleb recipe."""
    # SpeechBrain imports torchaudio, whose wheel needs the CUDA build of torch. Nothing that runs
    # here calls it, and a call to this empty module would fail.
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "torchaudio", ModuleType("torchaudio"))
        # It also patches torch's loader, which recurses if patched twice. This undoes that.
        for name in ("__init__", "_reset"):
            patch.setattr(_BaseDataLoaderIter, name, getattr(_BaseDataLoaderIter, name))
        classifiers = import_module("speechbrain.inference.classifiers")
        features = import_module("speechbrain.lobes.features")
        processing = import_module("speechbrain.processing.features")
        networks = import_module("speechbrain.lobes.models.ECAPA_TDNN")

    def build(bands=80, **widths):
        torch.manual_seed(0)
        modules = {
            "compute_features": features.Fbank(n_mels=bands),
            "mean_var_norm": processing.InputNormalization(norm_type="sentence", std_norm=False),
            "embedding_model": networks.ECAPA_TDNN(bands, **widths),
            "classifier": torch.nn.Identity(),
        }
        return classifiers.EncoderClassifier(modules, hparams={}, run_opts={"device": "cpu"})

    yield build
    # Its lazy modules import optional packages when any later test looks through `sys.modules`.
    for name in [name for name in sys.modules if name.partition(".")[0] == "speechbrain"]:
        del sys.modules[name]


@pytest.fixture(scope="module")
def theirs(their_classifier, speech_of):
    """Random weights, normalised as if trained: by the statistics of speech, with uneven scales."""
    classifier = their_classifier(channels=[64] * 4 + [192], se_channels=16, attention_channels=16)
    network = classifier.mods.embedding_model
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm1d):
            layer.momentum = None  # one batch then sets the statistics
            layer.weight.uniform_(-4, 0.5).exp_()
            layer.bias.normal_(0, 0.3).mul_(layer.weight)
    voices = [speech_of(f"references/synthetic-{name}-1.opus").samples[:64_000] for name in "abcd"]
    crops = np.concatenate([*voices, *map(to_narrowband, voices)]).reshape(-1, 2 * SAMPLE_RATE)
    network.train()
    classifier.encode_batch(torch.from_numpy(crops))
    network.eval()
    return classifier


@pytest.fixture(scope="module")
def repository(theirs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ecapa")
    torch.save(theirs.mods.embedding_model.state_dict(), folder / WEIGHTS)
    return folder
