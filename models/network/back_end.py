"""The back end of the timbre embeddings, which compensates for the line and the room."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

VOICE = 128  # the dimension of each embedding after the back end
SURROUNDINGS = 16  # the dimension of the surroundings

# The surroundings' last number before scaling, which outweighs any much shorter shift.
_SLIGHT_SHIFT = 0.4


class BackEnd(nn.Module):
    """`shift` estimates how far a clip's line has moved its embeddings, from its statistics."""

    shift_axes: Tensor  # the main directions in which lines move the embeddings

    def __init__(self, statistics: int, embeddings: Sequence[int]) -> None:
        super().__init__()
        self._sizes = list(embeddings)
        self.shift = nn.Linear(statistics, sum(embeddings))
        self.projections = nn.ModuleList(nn.Linear(size, VOICE) for size in embeddings)
        self.register_buffer("shift_axes", torch.zeros(sum(embeddings), SURROUNDINGS - 1))

    def forward(self, embeddings: Tensor, statistics: Tensor) -> list[Tensor]:
        """From the embeddings, joined, to a unit vector for each of them."""
        compensated = (embeddings - self.shift(statistics)).split(self._sizes, dim=-1)
        pairs = zip(self.projections, compensated, strict=True)
        return [F.normalize(projection(each), dim=-1) for projection, each in pairs]

    def surroundings(self, statistics: Tensor) -> Tensor:
        """The line, room and noise as a unit vector. Its last number is near 1 for clean speech.

        Compensation is never complete, so strangers in similar surroundings still score too high.
        The inner product of two such vectors, without their last numbers, says by how much.
        """
        shift = self.shift(statistics) @ self.shift_axes
        return F.normalize(F.pad(shift, (0, 1), value=_SLIGHT_SHIFT), dim=-1)
