"""Refining one voice's shield against a speaker encoder, while it stays hard to hear."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from models.engines.ge2e import WINDOW, Ge2e
from models.protection.cloning.cloner import embedding_of
from models.protection.filtering import bounded, likeness, stolen, waveforms
from models.protection.hearing import audibility, garbling
from models.protection.shield import BANDS, Shield, memberships, shapes, slopes, spectra, triangles
from models.protection.strength import Strength
from models.signal.mel import power_of
from models.units import Floats

_WINDOWS = 4  # of the encoder's length, drawn anew for each step
_RATE_DB = 0.5  # a step
_KEEPING, _MASKING, _GARBLING = 2.0, 0.03, 2.0


def refine(
    shield: Shield,
    speech: Floats,
    encoder: Ge2e,
    usual: Tensor,
    strength: Strength,
    progress: Callable[[float], None],
) -> Shield:
    """`speech` is longer than the encoder's window, and `usual` is many voices' mean embedding.

    The same input gives the same shield.
    """
    found = spectra(speech * shield.scale)
    frames, lowering = torch.from_numpy(found), strength.semitones * torch.from_numpy(slopes(found))
    shares = torch.from_numpy(memberships(shapes(found), shield.kinds)).float()
    bands, own = torch.from_numpy(triangles(BANDS)), torch.from_numpy(embedding_of(encoder, speech))
    curves = torch.tensor(shield.curves_db, requires_grad=True)
    adam, random = _Adam(curves), np.random.default_rng(0)
    for step in range(strength.steps):
        spans = (np.arange(_WINDOWS) + random.random(_WINDOWS)) / _WINDOWS * (len(frames) - WINDOW)
        rows = torch.from_numpy(spans).long()[:, None] + torch.arange(WINDOW)
        gains_db = bounded(shares[rows] @ curves @ bands + lowering[rows], strength.limit_db)
        taken = stolen(encoder, waveforms(frames[rows] * 10 ** (gains_db / 20)))
        voice, power = F.normalize(taken.mean(dim=0), dim=0), power_of(frames[rows])
        cloned = (F.cosine_similarity(voice - usual, own - usual, dim=0) - strength.stolen).relu()
        lost = (strength.kept - likeness(encoder, voice, own)).relu()
        heard = _MASKING * audibility(power, gains_db) + _GARBLING * garbling(power, gains_db)
        adam.step(cloned + _KEEPING * lost + heard, 1 - step / strength.steps)
        progress((step + 1) / strength.steps)
    return replace(
        shield,
        curves_db=curves.detach().numpy(),
        semitones=strength.semitones,
        limit_db=strength.limit_db,
    )


class _Adam:
    """`torch.optim` imports torch's compiler, which the packaged application leaves out."""

    def __init__(self, curves: Tensor) -> None:
        self._curves, self._count = curves, 0
        self._mean, self._square = torch.zeros_like(curves), torch.zeros_like(curves)

    def step(self, loss: Tensor, left: float) -> None:
        """The rate falls away over the last half of what is `left`, so that the end is settled."""
        self._count += 1
        (gradient,) = torch.autograd.grad(loss, self._curves)
        self._mean.lerp_(gradient, 0.2)
        self._square.lerp_(gradient.square(), 0.01)
        rate = _RATE_DB * (1 - 0.99**self._count) ** 0.5 / (1 - 0.8**self._count) * min(2 * left, 1)
        self._curves.data -= rate * self._mean / (self._square.sqrt() + 1e-9)
