from dataclasses import replace

import pytest
import torch
from torch.nn import functional as F

from models.errors import TrainingError
from models.network.trident import Size, Trident
from models.training.learning.pretrained import start_from_ecapa

SIZE = Size(channels=8, scale=2, squeeze=4, attention=4, stem_kernel=5)


@pytest.fixture
def ecapa(tmp_path):
    """Random weights under the names and shapes of SpeechBrain's ECAPA_TDNN."""
    torch.manual_seed(0)
    weights = {}

    def convolution(name, outputs, inputs, kernel=1):
        weights[f"{name}.conv.weight"] = torch.randn(outputs, inputs, kernel) / inputs**0.5
        weights[f"{name}.conv.bias"] = torch.randn(outputs)

    def norm(name, channels):
        state = torch.nn.BatchNorm1d(channels).state_dict()
        weights.update({f"{name}.norm.{key}": value for key, value in state.items()})

    def tdnn(name, outputs, inputs, kernel=1):
        convolution(f"{name}.conv", outputs, inputs, kernel)
        norm(f"{name}.norm", outputs)

    tdnn("blocks.0", 8, 80, 5)
    for block in (1, 2, 3):
        tdnn(f"blocks.{block}.tdnn1", 8, 8)
        tdnn(f"blocks.{block}.res2net_block.blocks.0", 4, 4, 3)
        tdnn(f"blocks.{block}.tdnn2", 8, 8)
        convolution(f"blocks.{block}.se_block.conv1", 4, 8)
        convolution(f"blocks.{block}.se_block.conv2", 8, 4)
    tdnn("mfa", 24, 24)
    tdnn("asp.tdnn", 4, 72)
    convolution("asp.conv", 24, 4)
    norm("asp_bn", 48)
    convolution("fc", 192, 48)
    torch.save(weights, tmp_path / "embedding_model.ckpt")
    return tmp_path / "embedding_model.ckpt", weights


def test_both_voices_start_as_the_pretrained_embedding(ecapa):
    path, weights = ecapa
    networks = [Trident(SIZE).eval() for _ in range(2)]
    for network in networks:
        start_from_ecapa(network, path)
    x = torch.rand(1, 30, 80)
    stem = F.conv1d(x.mT, *(weights[f"blocks.0.conv.conv.{k}"] for k in ("weight", "bias")), 1, 2)
    torch.testing.assert_close(networks[0].stem(x), stem.relu().mT, atol=1e-4, rtol=1e-4)
    # Nothing of either network's random start is left in its voices.
    torch.testing.assert_close(networks[0](x).source, networks[1](x).target)


def test_an_ecapa_of_another_width_is_refused(ecapa):
    with pytest.raises(TrainingError, match="doesn't fit this network"):
        start_from_ecapa(Trident(replace(SIZE, channels=16)), ecapa[0])


def test_other_weights_are_refused(tmp_path):
    torch.save({"layer.weight": torch.ones(2)}, tmp_path / "other.ckpt")
    with pytest.raises(TrainingError, match="isn't a SpeechBrain ECAPA"):
        start_from_ecapa(Trident(SIZE), tmp_path / "other.ckpt")
