"""Telling natural speech from conversions and from speech that was made from text."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.network import wav2vec2
from models.network.layers import stack_frames
from models.network.precision import mixed_precision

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


class FrameClassifier(nn.Module):
    """From the frames of wav2vec2's layers to a logit for each kind.

    A good converter's marks depend on the sound that is being made, so a clip's statistics average
    most of them away. This looks for them in each frame and its neighbours first.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.zeros(wav2vec2.FEATURES))
        self.deviation = nn.Buffer(torch.ones(wav2vec2.FEATURES))
        self.first = nn.Linear(wav2vec2.FEATURES, width)
        self.context = nn.Linear(3 * width, width)
        self.last = nn.Linear(width, KINDS)
        self.eval()

    def forward(self, features: Tensor) -> Tensor:
        """(clip, frame, feature), as `Wav2Vec2` gives them, to (clip, kind)."""
        scale = F.dropout(1 / self.deviation.expand(len(features), 1, -1), 0.1, self.training)
        with mixed_precision(features.device):
            x = F.gelu(self.first((features[..., wav2vec2.CHANNELS :] - self.mean).mul_(scale)))
            x = x + F.gelu(self.context(stack_frames(x, 3)))
        return self.last(F.dropout(x.float().mean(dim=1), 0.2, self.training))
