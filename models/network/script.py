"""The *script* of some speech: a sketch of which sounds follow which, whoever says them.

Two people who say the same sentence seem to pronounce alike, three times as much as one person
does in two sentences. Their scripts are alike too, and that is how the score is put right.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

DIMENSION = 384

_DIRECTIONS = 32  # the first of `Pronunciation.directions`, which say what sound is being made
_SMOOTHING, _STEP = 3, 5  # frames. A run of three sounds, 0.1 s apart, mostly belongs to a word


class Script(nn.Module):
    sketch: Tensor  # random axes for each sound of a run
    usual: Tensor  # the training speech's mean of `runs`
    whitening: Tensor

    def __init__(self, dimension: int) -> None:
        super().__init__()
        seeded = torch.Generator().manual_seed(0)
        self.register_buffer("sketch", torch.randn(3, _DIRECTIONS, dimension, generator=seeded))
        self.register_buffer("usual", torch.zeros(dimension))
        self.register_buffer("whitening", torch.eye(dimension))

    def runs(self, projected: Tensor) -> Tensor:
        """(run, dimension), from a clip's frames multiplied by `Pronunciation.directions`."""
        frames = projected[:, :_DIRECTIONS]
        frames = F.avg_pool1d(F.normalize(frames - frames.mean(dim=0)).T, _SMOOTHING, 1).T
        first, second, third = frames @ self.sketch[:, : frames.shape[1]]
        return first[: -2 * _STEP] * second[_STEP:-_STEP] * third[2 * _STEP :]

    def sum(self, projected: Tensor) -> Tensor:
        """One clip's script. Those of several clips add up."""
        return (self.runs(projected) - self.usual).sum(dim=0)

    def embed(self, total: Tensor) -> Tensor:
        return F.normalize(total @ self.whitening, dim=-1)
