"""Linear layers whose weights are stored, and on most processors multiplied, as whole numbers."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

# A processor without VNNI adds pairs of products in 16 bits. With weights of seven bits those sums
# can't overflow, so every processor computes the same products.
_LARGEST_WEIGHT = 63
_LARGEST_INPUT = 255


def quantised(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Whole numbers of the same shape, and the scale of each row."""
    rows = weight.flatten(1)
    scale = rows.abs().amax(dim=1).clamp(min=1e-12) / _LARGEST_WEIGHT
    return (rows / scale[:, None]).round().to(torch.int8).view_as(weight), scale


class Int8Linear(nn.Module):
    """A frozen `nn.Linear` for inputs of (frame, channel), at twice its speed with AVX2."""

    weight: Tensor
    scale: Tensor
    bias: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.register_buffer("weight", torch.empty(outputs, inputs, dtype=torch.int8))
        self.register_buffer("scale", torch.empty(outputs))
        self.register_buffer("bias", torch.empty(outputs))

    def forward(self, x: Tensor) -> Tensor:
        if not (x.is_cpu and torch.backends.cpu.get_cpu_capability().startswith("AVX")):
            return F.linear(x, self.weight * self.scale[:, None], self.bias)
        # Each frame gets its own range, because a quiet frame matters as much as a loud one.
        low = x.amin(dim=1, keepdim=True)
        step = (x.amax(dim=1, keepdim=True) - low).clamp(min=1e-12) / _LARGEST_INPUT
        # Adding half a step makes the truncation round. NumPy converts five times as fast as torch.
        whole = torch.from_numpy((x - (low - step / 2)).div_(step).numpy().astype(np.uint8))
        packed, zeros, sums = self._packed
        products = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, 0, packed, self.scale, zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return products.mul_(step).addmm_(F.pad(low, (0, 1), value=1.0), sums)

    @cached_property
    def _packed(self) -> tuple[Tensor, Tensor, Tensor]:
        """oneDNN's layout of the weights, their zero points, and the row sums above the bias."""
        sums = torch.from_numpy(self.weight.numpy().sum(axis=1, dtype=np.int32)) * self.scale
        zeros = torch.zeros_like(self.scale, dtype=torch.long)
        packed = torch.ops.onednn.qlinear_prepack(self.weight, None)
        return packed, zeros, torch.stack([sums, self.bias])
