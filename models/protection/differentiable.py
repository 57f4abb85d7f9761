"""Filtering speech and embedding it, so that gradients pass through both."""

import torch
from torch import Tensor
from torch.nn import functional as F

from models.engines.ge2e import LEVEL_DBFS, Ge2e
from models.signal.shifting import FFT, HOP


def waveforms(frames: Tensor) -> Tensor:
    """(clip, frame, frequency) to (clip, time)."""
    return torch.istft(frames.mT, FFT, HOP, window=torch.hann_window(FFT))


def bounded(gains_db: Tensor, limit_db: float) -> Tensor:
    """Limit the gains smoothly to ±`limit_db`."""
    return limit_db * (gains_db / limit_db).tanh()


def _at_level(samples: Tensor, dbfs: float) -> Tensor:
    return samples * 10 ** (dbfs / 20) * (samples.square().mean(-1, keepdim=True) + 1e-12).rsqrt()


def cloner_embeddings(network: Ge2e, samples: Tensor) -> Tensor:
    """The embedding that a cloner would take from each clip of about one window."""
    return network(network.mel(_at_level(samples, LEVEL_DBFS)))


def search_cosine(network: Ge2e, one: Tensor, other: Tensor) -> Tensor:
    """The cosine of two such embeddings as a search scores it: through the back end."""
    return F.cosine_similarity(network.back_end(one), network.back_end(other), dim=-1)
