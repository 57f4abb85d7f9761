"""Hearing where several people speak at once, from the Trident network's input features."""

from functools import cache

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

import resources
from models.network.layers import Tdnn
from models.units import Floats

WEIGHTS = resources.FOLDER / "timbre" / "overlap.safetensors"
POSSIBLE, LIKELY, SURE = -2.0, 0.0, 1.0  # cut-offs for the log-odds
_CLEAREST_SHARE, _CLEAR = 0.1, -6.0  # in quiet surroundings, this share lies below these log-odds
_WIDTH, _DILATIONS = 104, (1, 2, 4, 8)


class OverlapDetector(nn.Module):
    """Convolutions over frames of 40 ms, which hear 0.6 s to either side."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.zeros(features))
        self.deviation = nn.Buffer(torch.ones(features))
        self.first = Tdnn(features, _WIDTH)
        self.blocks = nn.ModuleList(Tdnn(_WIDTH, _WIDTH, 3, dilation) for dilation in _DILATIONS)
        self.last = nn.Linear(_WIDTH, 2)

    def forward(self, features: Tensor) -> Tensor:
        """(clip, frame, feature) to (clip, frame, 2) of log-odds.

        The first is that several people are speaking. The second only helps training: that both are
        audible in this very frame.
        """
        scale = F.dropout(1 / self.deviation.expand(len(features), 1, -1), 0.1, self.training)
        x = self.first((features - self.mean.to(features.dtype)) * scale.to(features.dtype))
        for block in self.blocks:
            x = x + block(x)
        return self.last(x)


@torch.inference_mode()
def overlap_odds(features: Floats) -> Floats:
    """(segment, frame, feature) to the log-odds that each segment holds several speakers."""
    frames = torch.from_numpy(features).flatten(0, 1).float()
    odds = _bundled(features.shape[-1])(frames[None])[0, :, 0]
    return odds.view(len(features), -1).mean(dim=1).numpy()


def background_odds(odds: Floats) -> float:
    """By how much a crowd or noise raises the log-odds of even the clearest speech."""
    return max(float(np.quantile(odds, _CLEAREST_SHARE)) - _CLEAR, 0.0)


@cache
def _bundled(features: int) -> OverlapDetector:
    network = OverlapDetector(features)
    network.load_state_dict(load_file(WEIGHTS))
    return network.eval()
