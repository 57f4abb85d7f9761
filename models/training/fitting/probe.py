"""Fitting the artefact probe: a linear detector of conversion on the network's input features.

The method branch learns under noise and equalisation, which bury the faint marks of a good
vocoder. The probe hears the clips as they are, and again through codecs, both classes alike.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from tqdm import tqdm

from models.engines.disguise import CHANGER
from models.engines.encoder import Encoder
from models.network.whisper import WINDOW
from models.signal.mel import HOP
from models.training.converters.families import CODED, FAMILIES
from models.training.data.dataset import BROUGHT, Dataset
from models.training.speech import lines
from models.training.speech.shard import GENUINE, Piece, Shard

_LENGTH = WINDOW * HOP - 1  # one window
_MOST_CROPS = {True: 20, False: 3}  # of a take, by whether it is genuine: those are fewer
_MOST_BROUGHT, _MOST_CODED, _MOST_OF_OURS = 5000, 1500, 100
_RIDGE = 0.03


def fit_probe(encoder: Encoder, dataset: Dataset) -> None:
    """Leaves the probe silent unless there are examples of both classes."""
    rows, converted = [], []
    for label, samples in tqdm(_examples(dataset), "Artefacts", unit="clip", mininterval=5):
        rows.append(encoder.window_statistics(samples)[0].cpu())
        converted.append(label.family != GENUINE)
    if len(set(converted)) == 2:
        encoder.probe.load_state_dict(_logistic(torch.stack(rows), torch.tensor(converted)))


def _examples(dataset: Dataset) -> Iterator[Piece]:
    random = np.random.default_rng(0)

    def crops(shard: Shard | None, most: int) -> list[Piece]:
        if shard is None:
            return []
        takes = [
            take
            for take in shard.takes
            for _ in range(
                min(take.length // _LENGTH or 1, _MOST_CROPS[take.label.family == GENUINE])
            )
            if take.label.family != CHANGER and dataset.hears(take)
        ]
        chosen = (takes[index] for index in random.permutation(len(takes))[:most])
        return [(take.label, shard.crop(take, _LENGTH, random)) for take in chosen]

    brought = crops(dataset.existing(BROUGHT), _MOST_BROUGHT)
    yield from brought
    yield from (lines.send(piece, 1, random) for piece in brought[::2])
    yield from crops(dataset.existing(CODED), _MOST_CODED)
    for family in FAMILIES:
        yield from crops(dataset.existing(family), _MOST_OF_OURS)


def _logistic(rows: Tensor, positive: Tensor) -> dict[str, Tensor]:
    mean, deviation = rows.mean(dim=0), rows.std(dim=0) + 1e-4
    rows, line = (rows - mean) / deviation, nn.Linear(rows.shape[1], 1)
    nn.init.zeros_(line.weight)
    nn.init.zeros_(line.bias)
    optimiser = torch.optim.LBFGS(line.parameters(), max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        odds = line(rows)[:, 0]
        wrong = (F.softplus(-odds[positive]).mean() + F.softplus(odds[~positive]).mean()) / 2
        total = wrong + _RIDGE / 2 * line.weight.square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    weight = line.weight.detach() / deviation
    return {"weight": weight, "bias": line.bias.detach() - weight @ mean}
