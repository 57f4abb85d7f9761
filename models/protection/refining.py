"""Refining one voice's filter against a speaker encoder, while it stays hard to hear."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from models.engines.ge2e import WINDOW, Ge2e
from models.protection.differentiable import bounded, cloner_embeddings, search_cosine, waveforms
from models.protection.features import VoiceFeatures
from models.protection.perception import audibility, stoi_loss
from models.protection.strength import Strength
from models.protection.voice_filter import BANDS, VoiceFilter, formant_lowering_db, triangles
from models.signal.mel import power_of

_WINDOWS = 4  # windows of GE2E's length, drawn at random for each step
_LEARNING_RATE_DB = 0.5
_SEARCH_WEIGHT, _MASKING_WEIGHT, _STOI_WEIGHT = 2.0, 0.03, 2.0  # the cloning loss has weight 1


def refine(
    proposed: VoiceFilter,
    voice: VoiceFeatures,
    encoder: Ge2e,
    average: Tensor,
    strength: Strength,
    progress: Callable[[float], None],
) -> VoiceFilter:
    """Lower the cosine that a cloner sees, and keep up the one that a search sees.

    The voice must be longer than the encoder's window. `average` is the mean embedding of many
    voices. The same input gives the same filter.
    """
    frames, shares = torch.from_numpy(voice.frames), torch.from_numpy(voice.memberships).float()
    lowering = strength.semitones * torch.from_numpy(formant_lowering_db(voice.frames))
    bands, original = torch.from_numpy(triangles(BANDS)), voice.embedding
    curves = torch.tensor(proposed.curves_db, requires_grad=True)
    adam, random = _Adam(curves), np.random.default_rng(0)
    for step in range(strength.steps):
        starts = (np.arange(_WINDOWS) + random.random(_WINDOWS)) / _WINDOWS * (len(frames) - WINDOW)
        rows = torch.from_numpy(starts).long()[:, None] + torch.arange(WINDOW)
        gains_db = bounded(shares[rows] @ curves @ bands + lowering[rows], strength.limit_db)
        embeddings = cloner_embeddings(encoder, waveforms(frames[rows] * 10 ** (gains_db / 20)))
        protected, power = F.normalize(embeddings.mean(dim=0), dim=0), power_of(frames[rows])

        cloner_cosine = F.cosine_similarity(protected - average, original - average, dim=0)
        cloning = (cloner_cosine - strength.cloner_cosine).relu()
        search = (strength.search_cosine - search_cosine(encoder, protected, original)).relu()
        perceptual = _MASKING_WEIGHT * audibility(power, gains_db)
        perceptual = perceptual + _STOI_WEIGHT * stoi_loss(power, gains_db)
        adam.step(cloning + _SEARCH_WEIGHT * search + perceptual, 1 - step / strength.steps)
        progress((step + 1) / strength.steps)
    return replace(
        proposed,
        curves_db=curves.detach().numpy(),
        semitones=strength.semitones,
        limit_db=strength.limit_db,
    )


class _Adam:
    """Adam, with betas of 0.8 and 0.99.

    `torch.optim` imports torch's compiler, which the packaged application leaves out.
    """

    def __init__(self, curves: Tensor) -> None:
        self._curves, self._count = curves, 0
        self._mean, self._square = torch.zeros_like(curves), torch.zeros_like(curves)

    def step(self, loss: Tensor, remaining: float) -> None:
        """`remaining` is the share of the steps to come. In the last half the rate falls to 0."""
        self._count += 1
        (gradient,) = torch.autograd.grad(loss, self._curves)
        self._mean.lerp_(gradient, 0.2)
        self._square.lerp_(gradient.square(), 0.01)
        rate = _LEARNING_RATE_DB * (1 - 0.99**self._count) ** 0.5 / (1 - 0.8**self._count)
        rate *= min(2 * remaining, 1)
        self._curves.data -= rate * self._mean / (self._square.sqrt() + 1e-9)
