import copy

import pytest
import torch

from models.audio.decode import decode
from models.engines.trident import load_networks
from models.model import bundled_model
from models.network.packing import pack

ABILITIES = ("avx512_vnni", "avx512_bf16")


@pytest.fixture(scope="module")
def encoder():
    return load_networks(bundled_model())[0]


@pytest.mark.parametrize("abilities", [(), ABILITIES[:1], ABILITIES[1:], ABILITIES])
def test_each_kind_of_processor_hears_what_full_precision_does(
    encoder, demo, monkeypatch, abilities
):
    if not all(map(torch.cpu.get_capabilities().get, abilities)):
        pytest.skip("this processor lacks those instructions")
    samples = decode(demo / "calls/synthetic-a.opus").channels[0, :64000]
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    exact = encoder.encode(samples)

    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(abilities, True))
    packed = copy.deepcopy(encoder)
    pack(packed.network)
    encoding = packed.encode(samples)

    assert (packed.state_dict().keys() != encoder.state_dict().keys()) == bool(abilities)
    assert min(a @ b for a, b in zip(encoding.voices, exact.voices, strict=True)) > 0.995
    assert encoding.artefacts == pytest.approx(exact.artefacts, abs=0.5)
