"""Muon (Jordan et al.), in the number type that the device computes fastest.

`torch.optim.Muon` always orthogonalises in bfloat16, which takes about fifty times as long as
float32 on a processor without that type.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

from models.network.precision import fast_type

_MOMENTUM = 0.9
_ROUNDS = 5
_QUINTIC = 3.4445, -4.7750, 2.0315  # each round takes the singular values nearer to one
_ADAM_RMS = 0.2  # a step is scaled to AdamW's usual RMS, so that its learning rates carry over


def orthogonalised(matrices: Tensor) -> Tensor:
    """Newton-Schulz: each keeps its singular vectors, and gets singular values of about one."""
    tall = matrices.shape[1] > matrices.shape[2]
    kind = torch.bfloat16 if fast_type(matrices.device) == torch.bfloat16 else torch.float32
    x = (matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)).to(kind)
    x = x.mT if tall else x
    linear, cubic, quintic = _QUINTIC
    for _ in range(_ROUNDS):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), x, beta=linear)
    return x.mT if tall else x


class Muon(Optimizer):
    def __init__(self, groups: list[dict]) -> None:
        super().__init__(groups, {"lr": 0.0, "weight_decay": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            # Matrices of one shape go together, since a GPU is slow to start each small product.
            by_shape = defaultdict(list)
            for weight in group["params"]:
                by_shape[weight.shape].append(weight)
            for shape, weights in by_shape.items():
                gradients = torch.stack([weight.grad for weight in weights])
                mean = self.state[weights[0]].setdefault("momentum", torch.zeros_like(gradients))
                mean.lerp_(gradients, 1 - _MOMENTUM)
                directions = orthogonalised(gradients.lerp(mean, _MOMENTUM)).to(gradients.dtype)
                rate = group["lr"] * _ADAM_RMS * max(shape) ** 0.5
                torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
                torch._foreach_sub_(weights, directions.contiguous().unbind(), alpha=rate)
