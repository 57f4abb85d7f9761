"""How a person says each sound, which outlasts a converter that replaces their timbre.

wav2vec2's frames are projected on the directions that conversion leaves most nearly unchanged.
The first few of them say which sound is being made. What is left of a frame, once that sound's
usual frame is taken away, is its *residual*. Two things about the residuals belong to a speaker:
how they vary with the sound, and their mean, the *offset*.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.network import wav2vec2

_SOFTNESS = 2.0  # the temperature of a frame's soft assignment to sounds


@dataclass(frozen=True)
class PronunciationSize:
    directions: int = 768  # on which wav2vec2's frames are projected
    sounds: int = 64  # k-means clusters of frames
    sound_directions: int = 32  # the first so many directions tell the sounds apart
    contrasts: int = 16  # the residuals' variation is their covariance with the first so many
    variation: int = 1024  # the numbers that are kept of that variation
    offset: int = 192  # the numbers that are kept of the offset
    offset_weight: float = 0.6  # the variation has weight 1
    nuisances: int = 16  # directions in which corpora and converters differ, and which are removed

    @property
    def dimension(self) -> int:
        return self.variation + self.offset


class Sums(NamedTuple):
    """Sums over frames, so those of several clips add up."""

    variation: Tensor  # (..., contrast, direction)
    offset: Tensor  # (..., direction)


class Pronunciation(nn.Module):
    directions: Tensor
    centres: Tensor  # of the sounds, along the `sound_directions`
    usual: Tensor  # each sound's mean frame
    usual_offset: Tensor  # the training speech's mean frame
    contrast_axes: Tensor  # this and the next reduce the two sides of `Sums.variation`
    variation_axes: Tensor
    kept: Tensor
    offset_axes: Tensor
    centre: Tensor  # the training speech's mean of `uncompensated`
    nuisance: Tensor

    def __init__(self, size: PronunciationSize) -> None:
        super().__init__()
        self.size = size
        shapes = {
            "directions": (wav2vec2.FEATURES, size.directions),
            "centres": (size.sounds, size.sound_directions),
            "usual": (size.sounds, size.directions),
            "usual_offset": (size.directions,),
            "contrast_axes": (size.contrasts, size.contrasts),
            "variation_axes": (size.directions, size.directions // 3),
            "offset_axes": (size.directions, size.offset),
            "centre": (size.dimension,),
            "nuisance": (size.nuisances, size.dimension),
        }
        for name, shape in shapes.items():
            self.register_buffer(name, torch.zeros(shape))
        # The indices of the entries of the reduced variation that best tell speakers apart.
        self.register_buffer("kept", torch.zeros(size.variation, dtype=torch.long))

    def sounds(self, frames: Tensor) -> Tensor:
        """(frame, sound): soft assignments of projected frames, whose clip's mean was removed."""
        closeness = frames[:, : self.size.sound_directions] @ self.centres.T
        return ((closeness - self.centres.square().sum(dim=1) / 2) / _SOFTNESS).softmax(dim=1)

    def sums(self, projected: Tensor) -> Sums:
        """The sums of one clip, from its frames multiplied by `directions`."""
        frames = projected - projected.mean(dim=0)
        usual = self.sounds(frames) @ self.usual
        residuals = F.normalize(frames - usual)
        contrasts = F.normalize(frames[:, : self.size.contrasts])
        variation = contrasts.T @ (residuals - residuals.mean(dim=0))
        return Sums(variation, (projected - usual - self.usual_offset).sum(dim=0))

    def embed(self, sums: Sums) -> Tensor:
        """The unit embedding, centred on the training speech and without nuisance directions."""
        centred = self.uncompensated(sums) - self.centre
        return F.normalize(centred - centred @ self.nuisance.T @ self.nuisance, dim=-1)

    def uncompensated(self, sums: Sums) -> Tensor:
        """The reduced variation and offset, joined as one unit vector."""
        variation = (self.contrast_axes.T @ sums.variation @ self.variation_axes).flatten(-2)
        parts = (
            F.normalize(variation[..., self.kept], dim=-1),
            F.normalize(sums.offset @ self.offset_axes, dim=-1) * self.size.offset_weight,
        )
        return F.normalize(torch.cat(parts, dim=-1), dim=-1)
