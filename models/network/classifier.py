"""Telling natural speech from conversions and from speech that was made from text."""

import torch
from torch import Tensor, nn

from models.network import wav2vec2

# A leaking converter lets some of the speaker's timbre through, and a strong one doesn't.
NATURAL, LEAKING, STRONG, SYNTHETIC = range(4)
KINDS = 4
STATISTICS = 2 * (wav2vec2.CHANNELS + wav2vec2.FEATURES)

_STRETCH = 150  # frames (3 s). A deviation grows with the length measured, so the length is fixed


def statistics_of(features: Tensor) -> Tensor:
    """The mean and log deviation of each of wav2vec2's features, averaged over 3 s stretches."""
    stretches = features.float().tensor_split(max(round(len(features) / _STRETCH), 1))
    rows = [torch.cat([x.mean(dim=0), (x.std(dim=0) + 1e-3).log()]) for x in stretches]
    return torch.stack(rows).mean(dim=0)


class SpeechClassifier(nn.Linear):
    """From `statistics_of`, joined with `Encoding.statistics`, to a logit for each kind."""

    def __init__(self, timbre_statistics: int) -> None:
        super().__init__(STATISTICS + timbre_statistics, KINDS)
