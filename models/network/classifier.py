"""Telling natural speech from conversions and from speech that was made from text."""

import torch
from torch import Tensor, nn

from models.network import wav2vec2

# A leaking converter lets some of the speaker's timbre through, and a strong one doesn't.
NATURAL, LEAKING, STRONG, SYNTHETIC = range(4)
KINDS = 4
STATISTICS = 2 * (wav2vec2.CHANNELS + wav2vec2.FEATURES)

_STRETCH = 150  # frames; a deviation grows with the length that it is taken over, so that is fixed


def statistics_of(features: Tensor) -> Tensor:
    """wav2vec2's features of a clip to each one's mean and log deviation, in stretches of 3 s."""
    stretches = features.float().tensor_split(max(round(len(features) / _STRETCH), 1))
    rows = [torch.cat([x.mean(dim=0), (x.std(dim=0) + 1e-3).log()]) for x in stretches]
    return torch.stack(rows).mean(dim=0)


class SpeechClassifier(nn.Linear):
    """From those statistics, followed by the timbre network's, to a logit for each kind."""

    def __init__(self, timbre_statistics: int) -> None:
        super().__init__(STATISTICS + timbre_statistics, KINDS)
