"""The first six layers of wav2vec 2.0 Base (Baevski et al.), frozen and in int8."""

from collections.abc import Mapping
from functools import cache

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

import resources
from models.network.int8 import Int8Linear, quantised
from models.network.layers import linear_weight
from models.network.precision import fast_type, mixed_precision

WEIGHTS = resources.FOLDER / "wav2vec2" / "wav2vec2.safetensors"
HOP = 320  # samples between frames
CHANNELS, WIDTH, DEPTH = 512, 768, 6
KEPT_LAYERS = (2, 4, 6)
FEATURES = len(KEPT_LAYERS) * WIDTH

_SPAN = 400  # samples that one frame of the convolutions hears
_HEADS = 12
_FIRST_KERNEL, _FIRST_STRIDE = 10, 5
_KERNELS = (3, 3, 3, 3, 2, 2)  # of the other convolutions, whose stride is 2
_POSITION_KERNEL, _POSITION_GROUPS = 128, 16
_FRAMES_AT_ONCE = 64  # through the convolutions, so that their outputs stay in the cache


class _Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.qkv = Int8Linear(WIDTH, 3 * WIDTH)
        self.out = Int8Linear(WIDTH, WIDTH)
        self.norm = nn.LayerNorm(WIDTH)
        self.expand = Int8Linear(WIDTH, 4 * WIDTH)
        self.contract = Int8Linear(4 * WIDTH, WIDTH)
        self.final_norm = nn.LayerNorm(WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = self.qkv(x).view(1, len(x), 3, _HEADS, -1).permute(2, 0, 3, 1, 4)
        with mixed_precision(x.device):
            mixed = (q @ k.mT).mul_(q.shape[-1] ** -0.5).softmax(dim=-1) @ v
        mixed = mixed[0].transpose(0, 1).flatten(1).float()
        x = self.norm(x + self.out(mixed))
        return self.final_norm(x + self.contract(F.gelu(self.expand(x))))


class Wav2Vec2(nn.Module):
    first: Tensor
    positions: Tensor
    position_scale: Tensor
    position_bias: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("first", torch.empty(CHANNELS, _FIRST_KERNEL))
        self.first_norm = nn.GroupNorm(CHANNELS, CHANNELS)
        self.convolutions = nn.ModuleList(Int8Linear(k * CHANNELS, CHANNELS) for k in _KERNELS)
        self.feature_norm = nn.LayerNorm(CHANNELS)
        self.projection = nn.Linear(CHANNELS, WIDTH)
        shape = WIDTH, WIDTH // _POSITION_GROUPS * _POSITION_KERNEL
        self.register_buffer("positions", torch.empty(shape, dtype=torch.int8))
        self.register_buffer("position_scale", torch.empty(WIDTH))
        self.register_buffer("position_bias", torch.empty(WIDTH))
        self.norm = nn.LayerNorm(WIDTH)
        self.layers = nn.ModuleList(_Layer() for _ in range(DEPTH))
        self.requires_grad_(False)

    def forward(self, samples: Tensor) -> Tensor:
        """One clip to (frame, feature): the convolutions' channels, and then each kept layer."""
        acoustic = self.feature_norm(self._convolve(samples))
        x = self.projection(acoustic)
        x, kept = self.norm(x + F.gelu(self._surroundings(x))), []
        for number, layer in enumerate(self.layers, 1):
            x = layer(x)
            if number in KEPT_LAYERS:
                kept.append(x)
        return torch.cat([acoustic, *kept], dim=1)

    def _surroundings(self, x: Tensor) -> Tensor:
        """The wide, grouped convolution that tells the layers where each frame lies."""
        padded = F.pad(x, (0, 0, _POSITION_KERNEL // 2, _POSITION_KERNEL // 2 - 1))
        padded = padded.to(fast_type(x.device))
        groups = padded.chunk(_POSITION_GROUPS, dim=1), self.positions.chunk(_POSITION_GROUPS)
        products = [
            F.linear(group.flatten().unfold(0, weight.shape[1], group.shape[1]), weight.to(group))
            for group, weight in zip(*groups, strict=True)
        ]
        return torch.cat(products, dim=1) * self.position_scale + self.position_bias

    def _convolve(self, samples: Tensor) -> Tensor:
        samples = (samples - samples.mean()) * (samples.var(correction=0) + 1e-7).rsqrt()
        weight, bias = self._normalised_first(samples.unfold(0, _FIRST_KERNEL, _FIRST_STRIDE))
        pieces = []
        for start in range(0, len(samples) - _SPAN + 1, _FRAMES_AT_ONCE * HOP):
            piece = samples[start : start + (_FRAMES_AT_ONCE - 1) * HOP + _SPAN]
            x = F.gelu(F.linear(piece.unfold(0, _FIRST_KERNEL, _FIRST_STRIDE), weight, bias))
            for kernel, layer in zip(_KERNELS, self.convolutions, strict=True):
                x = F.gelu(layer(x.flatten().unfold(0, kernel * CHANNELS, 2 * CHANNELS)))
            pieces.append(x)
        return torch.cat(pieces)

    def _normalised_first(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """The first convolution with its normalisation over the whole clip folded in."""
        first, norm = self.first.double(), self.first_norm
        variance = (first @ windows.double().T.cov(correction=0) * first).sum(dim=1).float()
        weight = self.first * (norm.weight * (variance + norm.eps).rsqrt())[:, None]
        return weight, norm.bias - weight @ windows.mean(dim=0)


@cache
def bundled_wav2vec2(device: torch.device) -> Wav2Vec2:
    network = Wav2Vec2()
    network.load_state_dict(load_file(WEIGHTS), assign=True)
    return network.to(device)


def from_pretrained(published: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The state of `Wav2Vec2`, from the `model.safetensors` of facebook/wav2vec2-base-960h."""
    theirs = {name.removeprefix("wav2vec2."): tensor for name, tensor in published.items()}
    state = {"first": theirs["feature_extractor.conv_layers.0.conv.weight"][:, 0]}

    def copy(ours: str, name: str) -> None:
        state.update({f"{ours}.{part}": theirs[f"{name}.{part}"] for part in ("weight", "bias")})

    def quantise(ours: str, weight: Tensor, bias: Tensor) -> None:
        state[f"{ours}.weight"], state[f"{ours}.scale"] = quantised(weight)
        state[f"{ours}.bias"] = bias

    def joined(ours: str, *names: str) -> None:
        parts = (torch.cat([theirs[f"{n}.{part}"] for n in names]) for part in ("weight", "bias"))
        quantise(ours, *parts)

    copy("first_norm", "feature_extractor.conv_layers.0.layer_norm")
    for index in range(len(_KERNELS)):
        weight = theirs[f"feature_extractor.conv_layers.{index + 1}.conv.weight"]
        quantise(f"convolutions.{index}", linear_weight(weight), torch.zeros(CHANNELS))
    copy("feature_norm", "feature_projection.layer_norm")
    copy("projection", "feature_projection.projection")
    length, direction = (theirs[f"encoder.pos_conv_embed.conv.weight_{part}"] for part in "gv")
    positions = length * direction / direction.norm(dim=(0, 1), keepdim=True)
    state["positions"], state["position_scale"] = quantised(linear_weight(positions))
    state["position_bias"] = theirs["encoder.pos_conv_embed.conv.bias"]
    copy("norm", "encoder.layer_norm")
    for index in range(DEPTH):
        ours, layer = f"layers.{index}", f"encoder.layers.{index}"
        joined(f"{ours}.qkv", *(f"{layer}.attention.{part}_proj" for part in "qkv"))
        joined(f"{ours}.out", f"{layer}.attention.out_proj")
        joined(f"{ours}.expand", f"{layer}.feed_forward.intermediate_dense")
        joined(f"{ours}.contract", f"{layer}.feed_forward.output_dense")
        copy(f"{ours}.norm", f"{layer}.layer_norm")
        copy(f"{ours}.final_norm", f"{layer}.final_layer_norm")
    return {name: tensor.contiguous() for name, tensor in state.items()}
