from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from models.engines.encoder import Encoder
from models.network.layers import AttentivePooling, linear_weight, stack_frames, statistics
from models.network.trident import SIZES, Size, Trident

SMALL = Size(channels=16, scale=4, squeeze=4, attention=4, stem_kernel=5)


def test_the_paper_size_has_the_parameter_counts_of_table_8():
    with torch.device("meta"):
        network = Trident(SIZES["paper"])
    table = {
        "stem": 412_672,
        "blocks.0": 2_713_344,
        "blocks.1": 2_713_344,
        "blocks.2": 2_713_344,
        "differential": 9_446_400,
        "mixing": 9_446_400,
        "method_pooling": 1_588_608,
        "source_pooling": 1_588_608,
        "target_pooling": 1_588_608,
        "method_head.linear": 196_640,
        "source_head.linear": 2_359_488,
        "target_head.linear": 1_179_840,
    }
    counts = {n: sum(p.numel() for p in network.get_submodule(n).parameters()) for n in table}
    assert counts == table


def test_stacked_frames_make_a_linear_layer_a_convolution():
    torch.manual_seed(0)
    x, weight = torch.randn(2, 11, 3), torch.randn(5, 3, 3)
    expected = F.conv1d(x.mT, weight, stride=2, padding=4, dilation=4).mT
    torch.testing.assert_close(stack_frames(x, 3, 4, 2) @ linear_weight(weight).T, expected)


def test_pooling_equals_attention_over_frames_joined_with_their_context():
    torch.manual_seed(0)
    pooling, x = AttentivePooling(6, 4).eval(), torch.randn(2, 9, 6)
    context = torch.cat([x.mean(1), x.std(1, correction=0)], dim=1)
    joined = torch.cat([x, context[:, None].expand(-1, 9, -1)], dim=2)
    weights = pooling.weigh(pooling.hidden(joined).tanh()).softmax(dim=1)
    mean = (weights * x).sum(1)
    deviation = (weights * (x - mean[:, None]) ** 2).sum(1).sqrt()
    expected = pooling.norm(torch.cat([mean, deviation], dim=1))
    torch.testing.assert_close(pooling(x, statistics(x, 1 / 9)), expected)


def test_the_auxiliary_input_changes_only_the_clip_that_gets_it():
    torch.manual_seed(0)
    network, power = Trident(SMALL).eval(), torch.rand(3, 50, 80)
    plain, helped = network(power).source, network(power, torch.tensor([2, -1, -1])).source
    assert torch.equal(plain[1:], helped[1:])
    assert not torch.allclose(plain[0], helped[0])


@pytest.mark.parametrize("branch", ["method", "target"])
def test_an_auxiliary_branch_can_be_left_out(branch):
    heard = Trident(replace(SMALL, **{f"{branch}_branch": False}))(torch.rand(2, 50, 80))
    assert getattr(heard, branch) is None
    assert heard.source.shape == (2, 192)


def test_a_log_mel_model_of_release_0_3_keeps_its_voiceprints(monkeypatch):
    """Its folder gives a size with no `speechbrain`. The numbers are from before that field."""
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)  # float32 on any processor
    encoder, random = Encoder(SMALL, 2), np.random.default_rng(0)
    for _, weight in sorted(encoder.network.named_parameters()):
        weight.data = torch.tensor(random.normal(0, weight.shape[-1] ** -0.5, weight.shape)).float()
    encoding = encoder.encode(np.sin(np.arange(50_000) ** 1.3 / 30, dtype=np.float32))
    assert encoding.recovered[:4] == pytest.approx(
        [0.002883, 0.065211, 0.088823, 0.089539], abs=1e-5
    )
    assert encoding.statistics[[0, 80, 159]] == pytest.approx([0, 2.0928, 2.0115], abs=1e-3)
