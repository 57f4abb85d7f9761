"""A loaded network's linear layers in the form that this processor multiplies fastest.

It is for inference on the CPU alone: a packed network can't be trained, saved or moved.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn

from models.network.precision import fast_type
from models.network.trident import Trident

_CPU = torch.device("cpu")


class _Packed(nn.Module):
    """In bfloat16, cast and laid out for oneDNN once and not on every call."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach().bfloat16())
        self._bias = None if layer.bias is None else layer.bias.detach().bfloat16()

    def forward(self, x: Tensor) -> Tensor:
        multiply = torch.ops.mkldnn._linear_pointwise
        return multiply(x.bfloat16(), self._weight, self._bias, "none", [], "")


class _Quantised(nn.Module):
    """In int8, with a scale for each row of the weights, and one for the input of each call."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach()
        scales = weight.abs().amax(dim=1).clamp(min=1e-12) / 127
        whole = (weight / scales[:, None]).round().to(torch.int8)
        packed = torch.ops.onednn.qlinear_prepack(whole, None)
        self._weight = packed, scales, torch.zeros_like(scales, dtype=torch.long)
        self._bias, self._type = layer.bias.detach(), fast_type(_CPU)

    def forward(self, x: Tensor) -> Tensor:
        least, most = x.aminmax()
        low, high = min(least.item(), 0.0), max(most.item(), 1e-6)
        step = (high - low) / 254
        zero = math.ceil(-low / step)
        # Adding a half makes the truncation round. NumPy converts five times as fast as torch.
        scaled = x.to(torch.float32, copy=True).mul_(1 / step).add_(zero + 0.5)
        whole = torch.from_numpy(scaled.numpy().astype(np.uint8))
        return torch.ops.onednn.qlinear_pointwise(
            whole, step, zero, *self._weight, self._bias, 1.0, 0, self._type, "none", [], ""
        )


def pack(network: Trident) -> None:
    """Replace the network's linear layers in place, wherever this processor gains by it."""
    # A size with `speechbrain` stays in full precision, as their ECAPA is.
    if network.size.speechbrain or not torch.backends.mkldnn.is_available():
        return
    trunk: list[nn.Module] = [network.stem, network.blocks, network.differential, network.mixing]
    int8_layers: list[nn.Module] = []  # these lose almost nothing in int8, unlike attention
    if network.size.whisper_depth is not None:
        trunk.append(network.whisper)
        int8_layers = [network.differential.linear, network.mixing.linear]
        for block in network.whisper.layers:
            int8_layers += [block.get_submodule("fc1"), block.get_submodule("fc2")]
    forms: dict[nn.Module, type[_Packed | _Quantised]] = {}
    if fast_type(_CPU) == torch.bfloat16:
        forms |= {layer: _Packed for part in trunk for layer in part.modules()}
    if _int8_wins():
        forms |= dict.fromkeys(int8_layers, _Quantised)
    for name, layer in list(network.named_modules()):
        if isinstance(layer, nn.Linear) and layer in forms:
            network.set_submodule(name, forms[layer](layer))


def _int8_wins() -> bool:
    """int8 needs VNNI, or its sums saturate. With AMX, bfloat16 is already nearly as fast."""
    abilities = torch.cpu.get_capabilities()
    return bool(abilities.get("avx512_vnni") and not abilities.get("amx_bf16"))
