"""Autoencoders of the spectral envelope. Each bottleneck removes the speaker in its own way, and
the decoder adds the speaker whose embedding it is given."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.engines import ge2e
from models.network import whisper
from models.network.layers import stack_frames
from models.signal.vocoder import BANDS

SPREAD = 2.5  # roughly the standard deviation of a log envelope
# A unit embedding of 256 numbers has components of about 1/16. This brings them to about 1/2.
EMBEDDING_GAIN = 8
_WIDTH = 160
_PAIR = 2 * BANDS  # the networks take two frames at a time
_CODE_LIMIT = 1.49  # just under 1.5, so that each channel rounds to −1, 0 or 1


def _instance_norm(x: Tensor) -> Tensor:
    x = x - x.mean(1, keepdim=True)
    return x * (x.square().mean(1, keepdim=True) + 1e-3).rsqrt()


class _Encoder(nn.Module):
    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.first = nn.Linear(_PAIR, _WIDTH)
        self.layers = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in range(2))
        self.last = nn.Linear(_WIDTH, outputs)

    def forward(self, x: Tensor) -> Tensor:
        x = _instance_norm(self.first(x))
        for layer in self.layers:
            x = _instance_norm(x + F.gelu(layer(stack_frames(x, 3))))
        return _instance_norm(self.last(x))


class InstanceNorm(nn.Module):
    """As AdaIN-VC and AGAIN-VC: normalised features through a few saturating channels."""

    width = 8

    def __init__(self) -> None:
        super().__init__()
        self.encoder = _Encoder(self.width)

    def forward(self, x: Tensor) -> Tensor:
        code = self.encoder(x).tanh()
        return code + 0.1 * torch.randn_like(code) if self.training else code


class Quantised(nn.Module):
    """As VQVC and AutoVC: one of 729 codes (finite scalar quantisation), 25 times a second."""

    width = 6  # channels of three levels each, which makes 3⁶ = 729 codes

    def __init__(self) -> None:
        super().__init__()
        self.encoder = _Encoder(self.width)

    def forward(self, x: Tensor) -> Tensor:
        code = _CODE_LIMIT * self.encoder(x)[:, ::2].tanh()
        # Rounds, and passes the gradient straight through.
        code = code + (code.round() - code).detach()
        return code.repeat_interleave(2, dim=1)[:, : x.shape[1]]


class AsrFeatures(nn.Module):
    """As BNE and FreeVC: its input is Whisper's features, and not an envelope."""

    width = 24

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(whisper.WIDTH, self.width)

    def forward(self, x: Tensor) -> Tensor:
        return _instance_norm(self.project(F.dropout(x, 0.1, self.training)))


Bottleneck = InstanceNorm | Quantised | AsrFeatures


class Autoencoder(nn.Module):
    """It decodes an envelope without its mean over time, which the caller adds."""

    def __init__(self, bottleneck: Bottleneck, dimension: int = ge2e.DIMENSION) -> None:
        super().__init__()
        self.bottleneck = bottleneck
        self.first = nn.Linear(3 * bottleneck.width, _WIDTH)
        self.layers = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in range(4))
        self.style = nn.Linear(dimension, 2 * _WIDTH * len(self.layers))
        self.last = nn.Linear(_WIDTH, _PAIR)

    def forward(self, inputs: Tensor, embedding: Tensor) -> Tensor:
        return self.decode(self.bottleneck(inputs), embedding)

    def decode(self, code: Tensor, embedding: Tensor) -> Tensor:
        """The embedding sets a scale and a shift for each layer."""
        x = self.first(stack_frames(code, 3))
        styles = self.style(EMBEDDING_GAIN * embedding)[:, None].chunk(2 * len(self.layers), dim=-1)
        for layer, scale, shift in zip(self.layers, styles[::2], styles[1::2], strict=True):
            x = x + F.gelu(layer(stack_frames(x, 3)) * (1 + scale) + shift)
        return self.last(x).float()


def frame_pairs(envelope: Tensor) -> Tensor:
    """An envelope, (..., frame, band), as the networks' input.

    Its mean over time is removed, it is scaled, and each two frames are joined into one.
    """
    relative = (envelope - envelope.mean(-2, keepdim=True)) / SPREAD
    return relative[..., : envelope.shape[-2] // 2 * 2, :].reshape(*envelope.shape[:-2], -1, _PAIR)
