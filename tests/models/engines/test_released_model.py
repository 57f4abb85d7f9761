"""A lab's model folder of release 0.1.0 loads, and hears what it heard.

released-model.json has the settings and the tensors' names, types and shapes of a model that the
release trained. The weights are drawn here. The expected values are what its code gave for them.
"""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.numpy import save_file

from models.engines.trident import TridentEngine
from models.model import WEIGHTS, open_model
from models.signal.speech import Speech
from models.voiceprint import scores, template

RELEASED = json.loads(Path(__file__).with_name("released-model.json").read_text())


def write_model(folder):
    random, tensors = np.random.default_rng(0), {}
    for name, (kind, shape) in RELEASED["tensors"].items():
        if name.endswith(("running_var", "norm.weight")):
            values = random.uniform(0.8, 1.2, shape)
        else:
            values = random.normal(0, shape[-1] ** -0.5 if shape else 0, shape)
        tensors[name] = values.astype(kind)
    save_file(tensors, folder / WEIGHTS, {"trident": json.dumps(RELEASED["facts"])})


def glide(power):
    return 0.1 * np.sin(np.arange(48_000) ** power / 30).astype(np.float32)


def test_it_gives_the_released_voiceprints_scores_and_disguise(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)  # float32 on any processor
    write_model(tmp_path)
    engine = TridentEngine(open_model(tmp_path))
    call, reference = (engine.embed(Speech(glide(power))) for power in (1.3, 1.1))
    firsts = [part[0] for part in call.parts]
    assert firsts == pytest.approx([-0.037098, 0.002141, -0.001579], abs=1e-4)
    assert scores(call, template([reference])[None]) == pytest.approx([0.888855], abs=1e-4)
    assert call.disguise.probability == pytest.approx(0.914686, abs=1e-4)
