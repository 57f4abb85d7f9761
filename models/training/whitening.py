"""Evening out the two voices' embeddings after training.

Speakers of one corpus, and clips of one converter, crowd into a few directions. Every score of such
a call then rises together, and one threshold fits no two calls. Whitening plays those directions
down. It is linear, so it is folded into the heads and costs nothing in use.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from models.engines.mel import HOP
from models.engines.precision import mixed_precision
from models.network.trident import Head, Trident
from models.network.whisper import WINDOW
from models.speech import LEVEL_DBFS, at_level
from models.training.conversion import CODED
from models.training.material import BROUGHT, SPEECH, Material

_CROPS = {SPEECH: 600, BROUGHT: 900, CODED: 150}
_LENGTH = 2 * WINDOW * HOP - 1  # two windows


@torch.no_grad()
def whiten(network: Trident, material: Material, strength: float) -> None:
    random, mel = np.random.default_rng(0), network.size.mel()
    heard = []
    for name, count in _CROPS.items():
        if shard := material.existing(name):
            for index in random.permutation(len(shard.takes))[:count]:
                samples = at_level(shard.crop(shard.takes[index], _LENGTH, random), LEVEL_DBFS)
                with mixed_precision(torch.device("cpu")):
                    heard.append(network(mel(torch.from_numpy(samples))[None]))
    fold(network.source_head, whitening(torch.cat([each.source for each in heard]), strength))
    if plain := [each.target for each in heard if each.target is not None]:
        fold(network.target_head, whitening(torch.cat(plain), strength))


def whitening(embeddings: Tensor, strength: float) -> Tensor:
    """The inverse root of the directions' second moment, shrunk towards the identity."""
    directions = F.normalize(embeddings.double())
    moments, axes = torch.linalg.eigh(directions.T @ directions)
    shrunk = strength * moments / moments.mean() + 1 - strength
    return (axes / shrunk.sqrt() @ axes.T).float()


@torch.no_grad()
def fold(head: Head, matrix: Tensor) -> None:
    """Make an evaluating head give `matrix` times what it gave."""
    linear, norm = head.linear, head.norm
    assert norm.running_mean is not None and norm.running_var is not None
    gain = norm.weight / (norm.running_var + norm.eps).sqrt()
    linear.weight.copy_(matrix @ (gain[:, None] * linear.weight))
    linear.bias.copy_(matrix @ (gain * (linear.bias - norm.running_mean) + norm.bias))
    norm.reset_parameters()
    norm.running_var -= norm.eps
