"""The first six layers of wav2vec 2.0 Base (Baevski et al.), frozen and in int8."""

from functools import cache

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

import resources
from models.network.int8 import Int8Linear
from models.network.precision import fast_type, mixed_precision

WEIGHTS = resources.FOLDER / "wav2vec2" / "wav2vec2.safetensors"
HOP = 320  # samples between frames
CHANNELS, WIDTH, DEPTH = 512, 768, 6
KEPT_LAYERS = (2, 4, 6)
FEATURES = len(KEPT_LAYERS) * WIDTH

_RECEPTIVE_FIELD = 400  # samples behind one output frame of the convolutions
_HEADS = 12
_FIRST_KERNEL, _FIRST_STRIDE = 10, 5
KERNELS = (3, 3, 3, 3, 2, 2)  # of the other convolutions, whose stride is 2
_POSITION_KERNEL, _POSITION_GROUPS = 128, 16
_FRAMES_AT_ONCE = 64  # are convolved together, so that the outputs stay in the CPU's cache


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
        self.convolutions = nn.ModuleList(Int8Linear(k * CHANNELS, CHANNELS) for k in KERNELS)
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
        x, kept = self.norm(x + F.gelu(self._positional_convolution(x))), []
        for number, layer in enumerate(self.layers, 1):
            x = layer(x)
            if number in KEPT_LAYERS:
                kept.append(x)
        return torch.cat([acoustic, *kept], dim=1)

    def _positional_convolution(self, x: Tensor) -> Tensor:
        """The wide, grouped convolution that gives each frame its relative position."""
        padded = F.pad(x, (0, 0, _POSITION_KERNEL // 2, _POSITION_KERNEL // 2 - 1))
        padded = padded.to(fast_type(x.device))
        groups = padded.chunk(_POSITION_GROUPS, dim=1), self.positions.chunk(_POSITION_GROUPS)
        products = [
            F.linear(group.flatten().unfold(0, weight.shape[1], group.shape[1]), weight.to(group))
            for group, weight in zip(*groups, strict=True)
        ]
        return torch.cat(products, dim=1) * self.position_scale + self.position_bias

    def _convolve(self, samples: Tensor) -> Tensor:
        """The convolutional feature encoder: samples to (frame, channel)."""
        samples = (samples - samples.mean()) * (samples.var(correction=0) + 1e-7).rsqrt()
        weight, bias = self._normalised_first(samples.unfold(0, _FIRST_KERNEL, _FIRST_STRIDE))
        pieces = []
        for start in range(0, len(samples) - _RECEPTIVE_FIELD + 1, _FRAMES_AT_ONCE * HOP):
            piece = samples[start : start + (_FRAMES_AT_ONCE - 1) * HOP + _RECEPTIVE_FIELD]
            x = F.gelu(F.linear(piece.unfold(0, _FIRST_KERNEL, _FIRST_STRIDE), weight, bias))
            for kernel, layer in zip(KERNELS, self.convolutions, strict=True):
                x = F.gelu(layer(x.flatten().unfold(0, kernel * CHANNELS, 2 * CHANNELS)))
            pieces.append(x)
        return torch.cat(pieces)

    def _normalised_first(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """The first convolution's weight and bias, with its group normalisation folded in.

        That normalisation is over the whole clip, and folding lets the clip be convolved in pieces.
        """
        first, norm = self.first.double(), self.first_norm
        variance = (first @ windows.double().T.cov(correction=0) * first).sum(dim=1).float()
        weight = self.first * (norm.weight * (variance + norm.eps).rsqrt())[:, None]
        return weight, norm.bias - weight @ windows.mean(dim=0)


@cache
def bundled_wav2vec2(device: torch.device) -> Wav2Vec2:
    network = Wav2Vec2()
    network.load_state_dict(load_file(WEIGHTS), assign=True)
    return network.to(device)
