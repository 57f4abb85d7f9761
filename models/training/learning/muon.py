"""Muon (Jordan et al.), in the number type that the device computes fastest.

`torch.optim.Muon` always orthogonalises in bfloat16, which takes about fifty times as long as
float32 on a processor without that type.
"""

from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

from models.network.precision import fast_type

_MOMENTUM = 0.9
_ROUNDS = 5
_QUINTIC = 3.4445, -4.7750, 2.0315  # each round takes the singular values nearer to one
_ADAM_RMS = 0.2  # a step is scaled to AdamW's usual RMS, so that its learning rates carry over


def orthogonalised(matrix: Tensor) -> Tensor:
    """Newton-Schulz: the same singular vectors, with singular values of about one."""
    tall = matrix.shape[0] > matrix.shape[1]
    kind = torch.bfloat16 if fast_type(matrix.device) == torch.bfloat16 else torch.float32
    x = (matrix / matrix.norm().clamp(min=1e-7)).to(kind)
    x = x.T if tall else x
    linear, cubic, quintic = _QUINTIC
    for _ in range(_ROUNDS):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), x, beta=linear)
    return x.T if tall else x


class Muon(Optimizer):
    def __init__(self, groups: list[dict]) -> None:
        super().__init__(groups, {"lr": 0.0, "weight_decay": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in (each for each in group["params"] if each.grad is not None):
                mean = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                mean.lerp_(weight.grad, 1 - _MOMENTUM)
                direction = orthogonalised(weight.grad.lerp(mean, _MOMENTUM))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(direction, alpha=group["lr"] * _ADAM_RMS * max(weight.shape) ** 0.5)
