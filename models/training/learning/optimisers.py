"""The optimisers of a stage, and their schedule."""

import torch
from torch import nn
from torch.optim import Optimizer

from models.training.learning.muon import Muon
from models.training.recipe import Stage

_CENTRE_BOOST = 4  # class centres get a higher rate, since each is rarely its batch's target


def optimisers(network: nn.Module, losses: nn.Module, stage: Stage) -> list[Optimizer]:
    """Muon for the hidden matrices, if the stage asks for it, and AdamW for the rest."""
    matrices: list[dict] = []
    others: list[dict] = []
    for name, parameter in network.named_parameters():
        rate = stage.whisper_learning_rate if name.startswith("whisper.") else stage.learning_rate
        parameter.requires_grad_(rate > 0)
        decay = stage.weight_decay if parameter.ndim > 1 else 0.0
        group = {"params": [parameter], "peak": rate, "weight_decay": decay}
        hidden = parameter.ndim == 2 and not name.startswith("shift_head")
        if rate > 0:
            (matrices if hidden and stage.optimiser == "muon" else others).append(group)
    centres = [p for p in losses.parameters() if p.requires_grad]
    boost = _CENTRE_BOOST if stage.optimiser == "muon" else 1
    others.append({"params": centres, "peak": boost * stage.learning_rate, "weight_decay": 0.0})
    chosen: list[Optimizer] = [torch.optim.AdamW(others, betas=(0.9, 0.99), fused=True)]
    if matrices:
        chosen.append(Muon(matrices))
    return chosen


def set_rates(chosen: list[Optimizer], stage: Stage, step: int) -> None:
    """Set the learning rates for this step. They rise linearly, hold, and fall linearly to 0."""
    rising = (step + 1) / max(stage.warm_up * stage.steps, 1)
    falling = (stage.steps - step) / max(stage.cool_down * stage.steps, 1)
    for optimiser in chosen:
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(rising, 1.0, falling)


def margin_at(stage: Stage, step: int) -> float:
    return stage.margin * min((step + 1) / max(stage.margin_warm_up * stage.steps, 1), 1.0)
