"""Small trained converters: an autoencoder, with the target's own mean envelope and pitch."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from tqdm import trange

from models.network.precision import mixed_precision
from models.protection.cloning.autoencoder import (
    SPREAD,
    AsrFeatures,
    Autoencoder,
    Bottleneck,
    frame_pairs,
)
from models.signal.vocoder import BANDS, Parameters, analyse, synthesise
from models.training.converters.mapping import pitch_like
from models.training.converters.targets import CPU, Content, Target
from models.units import Floats

_BATCH, _CROP = 24, 80  # a crop is counted in pairs of frames


class TrainedConverter:
    def __init__(self, bottleneck: Bottleneck, content: Content) -> None:
        self.network = Autoencoder(bottleneck).eval()
        self._content = content if isinstance(bottleneck, AsrFeatures) else None

    def fit(self, targets: Sequence[Target], steps: int) -> None:
        """Learn to rebuild the targets' own speech."""
        random = np.random.default_rng(0)
        wanted = torch.stack([frame_pairs(target.parameters.envelope) for target in targets])
        inputs = torch.stack([target.content for target in targets]) if self._content else wanted
        embeddings = torch.stack([target.embedding for target in targets])
        optimiser = torch.optim.AdamW(self.network.train().parameters(), fused=True)
        for step in (progress := trange(steps, desc="Converter", mininterval=5)):
            # The rate rises over 30 steps, holds, and falls to 0 over the second half.
            optimiser.param_groups[0]["lr"] = 3e-3 * min((step + 1) / 30, 1, 2 - 2 * step / steps)
            rows = torch.from_numpy(random.integers(len(targets), size=(_BATCH, 1)))
            starts = torch.from_numpy(random.integers(wanted.shape[1] - _CROP, size=(_BATCH, 1)))
            frames = starts + torch.arange(_CROP)
            with mixed_precision(CPU):
                rebuilt = self.network(inputs[rows, frames].float(), embeddings[rows[:, 0]])
            error = rebuilt - wanted[rows, frames]
            # Slopes keep formants sharp.
            loss = error.abs().mean() + error.diff(dim=-1).abs().mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            progress.set_postfix(loss=loss.item(), refresh=False)
        self.network.eval()

    @torch.no_grad()
    def __call__(self, samples: Floats, target: Target, random: np.random.Generator) -> Floats:
        source, wanted = analyse(samples), target.parameters.envelope
        inputs = self._content(samples).float() if self._content else frame_pairs(source.envelope)
        with mixed_precision(CPU):
            decoded = self.network(inputs[None], target.embedding[None])[0].view(-1, BANDS)
        envelope = wanted.mean(0) + _sharpen(decoded * SPREAD, wanted)
        frames = len(envelope)
        pitch = pitch_like(target.parameters, source, random)
        return synthesise(Parameters(envelope, pitch[:frames], source.voiced[:frames]), random)


def _sharpen(decoded: Tensor, wanted: Tensor) -> Tensor:
    """Restore variation that the L1 loss averaged away.

    Each principal direction is scaled up towards the target's deviation, by at most 1.4.
    """
    variances, directions = torch.linalg.eigh(wanted.T.cov())
    along = decoded @ directions
    return along * (variances.clamp(min=0).sqrt() / along.std(0)).clamp(1, 1.4) @ directions.T
