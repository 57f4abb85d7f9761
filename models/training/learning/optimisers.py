"""The optimisers of a stage, and their schedule."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from tqdm import trange

from models.training.learning.muon import Muon
from models.training.recipe import Stage

_CENTRE_BOOST = 4  # class centres get a higher rate, since each is rarely its batch's target


def optimisers(network: nn.Module, stage: Stage, centres: Sequence[Tensor] = ()) -> list[Optimizer]:
    """Muon for the hidden matrices, if the stage asks for it, and AdamW for the rest."""
    muon = stage.optimiser == "muon"
    matrices: dict[tuple[float, float], list[Tensor]] = defaultdict(list)
    others: dict[tuple[float, float], list[Tensor]] = defaultdict(list)
    for name, parameter in network.named_parameters():
        rate = stage.whisper_learning_rate if name.startswith("whisper.") else stage.learning_rate
        parameter.requires_grad_(rate > 0)
        decay = stage.weight_decay if parameter.ndim > 1 else 0.0
        hidden = parameter.ndim == 2 and not name.startswith("shift_head")
        if rate > 0:
            (matrices if hidden and muon else others)[rate, decay].append(parameter)
    boost = _CENTRE_BOOST if muon else 1
    others[boost * stage.learning_rate, 0.0] += [each for each in centres if each.requires_grad]
    adam = torch.optim.AdamW(_groups(others), betas=(0.9, 0.99), fused=True)
    return [adam, Muon(_groups(matrices))] if matrices else [adam]


def _groups(by_rate_and_decay: Mapping[tuple[float, float], list[Tensor]]) -> list[dict]:
    return [
        {"params": parameters, "peak": rate, "weight_decay": decay}
        for (rate, decay), parameters in by_rate_and_decay.items()
    ]


def set_rates(chosen: list[Optimizer], stage: Stage, step: int) -> None:
    """Set the learning rates for this step. They rise linearly, hold, and fall linearly to 0."""
    rising = (step + 1) / max(stage.warm_up * stage.steps, 1)
    falling = (stage.steps - step) / max(stage.cool_down * stage.steps, 1)
    for optimiser in chosen:
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(rising, 1.0, falling)


def descend(
    network: nn.Module, losses: Iterator[Tensor], schedule: Stage, most_norm: float | None = None
) -> None:
    """Train a small network, without checkpoints. Each step takes the next of `losses`.

    `most_norm` limits the length of the gradient.
    """
    chosen = optimisers(network.train(), schedule)
    for step in trange(schedule.steps, desc=type(network).__name__, mininterval=5):
        set_rates(chosen, schedule, step)
        network.zero_grad()
        next(losses).backward()
        if most_norm:
            nn.utils.clip_grad_norm_(network.parameters(), most_norm)
        for optimiser in chosen:
            optimiser.step()


def margin_at(stage: Stage, step: int) -> float:
    return stage.margin * min((step + 1) / max(stage.margin_warm_up * stage.steps, 1), 1.0)
