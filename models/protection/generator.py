"""The paper's protection: move the speaker embedding, and see what the decoder makes of that."""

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

_AMPLITUDE = 0.1  # the most that any of the embedding's numbers moves
_HIDDEN = 256
_DB = 10 / math.log(10)  # in a neper of power


class Generator(nn.Module):
    """With the cloner that it was trained through."""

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
        """The perturbed decoding less the plain one, in decibels: (clip, frame, frequency)."""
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
