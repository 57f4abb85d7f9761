"""The voices that converters imitate."""

from dataclasses import dataclass

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from tqdm import tqdm

from models.engines.ge2e import bundled_ge2e
from models.network import whisper
from models.network.precision import fast_type, mixed_precision
from models.signal.band import is_narrowband
from models.signal.mel import MelPower
from models.signal.speech import LEVEL_DBFS, at_level
from models.signal.vocoder import Parameters, analyse
from models.training.converters.hub import download
from models.training.speech.shard import GENUINE, Shard, longest_of
from models.units import SAMPLE_RATE, Floats

_TARGET_S = 14
_CONTENT_DEPTH = 4
CPU = torch.device("cpu")


def whisper_weights() -> dict[str, Tensor]:
    return load_file(download("openai/whisper-tiny", "model.safetensors"))


class Content:
    """What is said: Whisper's features, 50 frames a second, standardised over the clip."""

    def __init__(self) -> None:
        self._mel = MelPower(whisper.BANDS)
        self._layers = whisper.WhisperLayers(_CONTENT_DEPTH)
        self._layers.load_pretrained(whisper_weights())
        self._layers.to(fast_type(CPU))

    @torch.no_grad()
    def __call__(self, samples: Floats) -> Tensor:
        power = self._mel(torch.from_numpy(at_level(samples, LEVEL_DBFS)))
        with mixed_precision(CPU):
            features = self._layers(power[None])[-1][0].float()
        return ((features - features.mean(0)) / (features.std(0) + 1e-3)).to(torch.bfloat16)


@dataclass(frozen=True, eq=False)
class Target:
    speaker: str
    parameters: Parameters
    content: Tensor  # (frame / 2, 384)
    embedding: Tensor  # GE2E's


def choose_targets(shard: Shard, count: int, content: Content) -> list[Target]:
    """The `count` speakers with the longest takes. Narrowband ones are dropped if two remain."""
    network = bundled_ge2e()
    speakers = shard.takes.where("family", GENUINE.__eq__).by_speaker()
    longest = [longest_of(takes) for takes in speakers.values()]
    longest.sort(key=lambda take: -take.length)
    targets, random = [], np.random.default_rng(0)
    crops = [(t, shard.crop(t, _TARGET_S * SAMPLE_RATE - 1, random)) for t in longest[:count]]
    wide = [(take, samples) for take, samples in crops if not is_narrowband(samples)]
    for take, samples in tqdm(wide if len(wide) > 1 else crops, "Targets", mininterval=5):
        with mixed_precision(CPU):
            embedding = torch.from_numpy(network.embed(samples[: len(samples) // 2]))
        parameters = analyse(np.pad(samples, (0, 1)))
        targets.append(Target(take.label.speaker, parameters, content(samples), embedding))
    return targets
