"""Hearing where several people speak at once, from the Trident network's input features."""

from functools import cache

import numpy as np
import torch
from safetensors.torch import load_file
from scipy.ndimage import convolve1d
from torch import Tensor, nn

import resources
from models.units import Floats

WEIGHTS = resources.FOLDER / "timbre" / "overlap.safetensors"
_HIDDEN = 96


class OverlapDetector(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        self.by_frame = nn.Sequential(
            nn.BatchNorm1d(features, affine=False), nn.Linear(features, _HIDDEN), nn.ReLU()
        )
        self.last = nn.Sequential(nn.Dropout(0.2), nn.Linear(_HIDDEN, 1))

    def forward(self, features: Tensor) -> Tensor:
        """(segment, frame, feature) to the log-odds that each segment holds several speakers."""
        hidden = self.by_frame(features.flatten(0, 1).float()).unflatten(0, features.shape[:2])
        return self.last(hidden.mean(dim=1))[:, 0]


@torch.inference_mode()
def overlap_odds(features: Floats) -> Floats:
    """(segment,): the log-odds, averaged with each segment's neighbours."""
    odds = _bundled(features.shape[-1])(torch.from_numpy(features)).numpy()
    return convolve1d(odds, np.array([0.25, 0.5, 0.25]), mode="nearest")


@cache
def _bundled(features: int) -> OverlapDetector:
    network = OverlapDetector(features)
    network.load_state_dict(load_file(WEIGHTS))
    return network.eval()
