"""Refining one voice's shield against a speaker encoder, while it stays hard to hear."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from models.cloning.cloner import embedding_of
from models.engines.ge2e import WINDOW, Ge2e
from models.engines.mel import power_of
from models.protection.filtering import bounded, likeness, stolen, waveforms
from models.protection.hearing import audibility, garbling
from models.protection.shield import (
    BANDS,
    KNOTS,
    Shield,
    memberships,
    shapes,
    slopes,
    spectra,
    triangles,
)
from models.protection.strength import Strength
from models.units import Floats

_WINDOWS = 4  # of the encoder's length, drawn anew for each step
_RATES = (0.5, 0.1)  # decibels and semitones a step
_MASKING, _GARBLING = 0.03, 2.0


def refine(
    shield: Shield,
    speech: Floats,
    encoder: Ge2e,
    strength: Strength,
    progress: Callable[[float], None],
) -> Shield:
    """`speech` is longer than the encoder's window. The same input gives the same shield."""
    found = spectra(speech * shield.scale)
    frames, slope = torch.from_numpy(found), torch.from_numpy(slopes(found))
    shares = torch.from_numpy(memberships(shapes(found), shield.kinds)).float()
    bands, knots = (torch.from_numpy(triangles(count)) for count in (BANDS, KNOTS))
    own = torch.from_numpy(embedding_of(encoder, speech))
    curves = torch.tensor(shield.curves_db, requires_grad=True)
    lowered = torch.full((len(curves), KNOTS), strength.semitones, requires_grad=True)
    adam, random = _Adam((curves, lowered), _RATES), np.random.default_rng(0)
    for step in range(strength.steps):
        spans = (np.arange(_WINDOWS) + random.random(_WINDOWS)) / _WINDOWS * (len(frames) - WINDOW)
        rows = torch.from_numpy(spans).long()[:, None] + torch.arange(WINDOW)
        wanted = shares[rows] @ curves @ bands + shares[rows] @ lowered @ knots * slope[rows]
        gains_db, power = bounded(wanted, strength.limit_db), power_of(frames[rows])
        taken = stolen(encoder, waveforms(frames[rows] * 10 ** (gains_db / 20)))
        alike = likeness(encoder, F.normalize(taken.mean(dim=0), dim=0), own)
        heard = _MASKING * audibility(power, gains_db) + _GARBLING * garbling(power, gains_db)
        adam.step((alike - strength.likeness).relu() + heard, 1 - step / strength.steps)
        progress((step + 1) / strength.steps)
    return replace(
        shield,
        curves_db=curves.detach().numpy(),
        lowered=lowered.detach().numpy(),
        limit_db=strength.limit_db,
    )


class _Adam:
    """`torch.optim` imports torch's compiler, which the packaged application leaves out."""

    def __init__(self, parameters: Sequence[Tensor], rates: Sequence[float]) -> None:
        self._parameters, self._rates, self._count = parameters, rates, 0
        self._moments = [(torch.zeros_like(each), torch.zeros_like(each)) for each in parameters]

    def step(self, loss: Tensor, left: float) -> None:
        """The rates fall away over the last half of what is `left`, so that the end is settled."""
        self._count += 1
        gradients = torch.autograd.grad(loss, self._parameters)
        unbiased = (1 - 0.99**self._count) ** 0.5 / (1 - 0.8**self._count) * min(2 * left, 1)
        for parameter, gradient, rate, (mean, square) in zip(
            self._parameters, gradients, self._rates, self._moments, strict=True
        ):
            mean.lerp_(gradient, 0.2)
            square.lerp_(gradient.square(), 0.01)
            parameter.data -= rate * unbiased * mean / (square.sqrt() + 1e-9)
