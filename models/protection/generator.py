"""The generator of Xue et al. (2026). It perturbs the speaker embedding, and the change in the
cloner's output becomes a gain for each frame and frequency."""

import math

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

import resources
from models.engines import ge2e
from models.protection.cloning.cloner import Cloner
from models.signal.vocoder import across_bins

WEIGHTS = resources.FOLDER / "protection" / "protection.safetensors"

_AMPLITUDE = 0.1  # the largest change to any component of the embedding
_HIDDEN = 256
_DB = 10 / math.log(10)  # decibels in one unit of a power's natural logarithm


class Generator(nn.Module):
    """Holds the frozen cloner that it was trained against."""

    def __init__(self, cloner: Cloner) -> None:
        super().__init__()
        self.cloner = cloner
        self.perturb = nn.Sequential(
            nn.Linear(ge2e.DIMENSION, _HIDDEN),
            nn.GELU(),
            nn.Linear(_HIDDEN, _HIDDEN),
            nn.GELU(),
            nn.Linear(_HIDDEN, ge2e.DIMENSION),
            nn.Tanh(),
        )

    def forward(self, envelope: Tensor, embedding: Tensor) -> Tensor:
        """(clip, frame, frequency), in decibels: the decoding's change when the embedding moves."""
        cloner = self.cloner
        with torch.no_grad():
            code = cloner.encode(envelope)
            relative, mean, _ = cloner.decode(code, embedding)
        moved = embedding + _AMPLITUDE * self.perturb((embedding - cloner.centre) / cloner.spread)
        other_relative, other_mean, _ = cloner.decode(code, moved)
        difference = other_relative + other_mean - relative - mean
        odd = envelope.shape[1] - difference.shape[1]
        return _DB * across_bins(F.pad(difference, (0, 0, 0, odd)))


def bundled_generator() -> Generator:
    generator = Generator(Cloner())
    generator.load_state_dict(load_file(WEIGHTS))
    return generator.eval().requires_grad_(False)
