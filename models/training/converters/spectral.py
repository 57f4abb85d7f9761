"""A converter from mel spectra to mel spectra, fast enough to convert each training crop anew.

It is an autoencoder. A narrow *code* holds what is said, and the decoder adds the voice and pitch
of another crop, the *lender*. Real converters differ in what their content features keep of the
speaker, so each crop gets one of several kinds of code, at a random width.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.network import whisper
from models.network.layers import stack_frames
from models.signal.mel import HOP, MelPower, band_edges, filter_bank
from models.signal.shifting import read_at
from models.training.converters.harmonics import Harmonics, envelope

_FLOOR = 1e-7  # of the power, as in the Trident network's input
_SPREAD = 3.0  # roughly the standard deviation of the log power
_PAIR = 2 * whisper.BANDS  # the networks take two frames at a time
_WIDEST, _NARROWEST = 64, 8  # of a code
_STYLE = 128
_DILATIONS = (1, 2, 4, 1, 2, 4, 1, 1)
_LARGEST_WARP = 0.16  # of the frequency axis, as a natural logarithm


class Code(NamedTuple):
    family: str  # of the real converters that it stands in for
    depth: int | None  # the layer of Whisper that it is made from, or None for the envelope
    warped: bool  # it learns from spectra whose formants were moved, and so ignores their place


CODES = (
    Code("instance_norm", None, False),
    Code("resynthesis", 2, False),
    Code("resynthesis", 4, False),
    Code("resynthesis", 2, True),
    Code("resynthesis", 4, True),
)


def _standardised(x: Tensor) -> Tensor:
    """Each channel of (clip, frame, channel), over its clip."""
    variance, mean = torch.var_mean(x.float(), dim=1, keepdim=True)
    return (x - mean) * (variance + 1e-3).rsqrt()


def _pairs(x: Tensor) -> Tensor:
    return x.reshape(len(x), x.shape[1] // 2, -1)


def _uniform(like: Tensor, low: float, high: float) -> Tensor:
    """A number for each clip, in a shape that broadcasts to `like`."""
    return like.new_empty(len(like), *[1] * (like.ndim - 1), dtype=torch.float).uniform_(low, high)


class _Block(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self._dilation = dilation
        self.style = nn.Linear(_STYLE, 2 * width)
        self.convolution = nn.Linear(3 * width, width)
        self.mixing = nn.Linear(width, width)

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        scale, shift = self.style(style)[:, None].chunk(2, dim=-1)
        styled = torch.addcmul(shift, F.rms_norm(x, x.shape[-1:]).to(scale.dtype), 1 + scale)
        return x + self.mixing(F.gelu(self.convolution(stack_frames(styled, 3, self._dilation))))


class SpectralConverter(nn.Module):
    """Its spectra are (clip, frame, band) of power, with an even number of frames."""

    def __init__(self, width: int, mel: MelPower) -> None:
        super().__init__()
        self.mel = mel
        # The code is made from Whisper's bands. Each is read from the likest of `mel`'s.
        bank = filter_bank(whisper.BANDS)
        likest = (F.normalize(mel.bank, dim=0).T @ bank).argmax(dim=0)
        self.likest = nn.Buffer(likest, persistent=False)
        self.gains = nn.Buffer((bank.sum(0) / mel.bank.sum(0)[likest]).log(), persistent=False)
        # For each kind of code and each band, by how many bands the largest warp moves it.
        hertz = band_edges(whisper.BANDS)[1:-1]
        reach = np.outer([c.warped for c in CODES], _LARGEST_WARP * hertz / np.gradient(hertz))
        self.reach = nn.Buffer(torch.from_numpy(reach).float(), persistent=False)
        self.harmonics = Harmonics(self.mel)
        self.whisper = whisper.WhisperLayers(max(code.depth or 0 for code in CODES))
        self.whisper.requires_grad_(False)
        self.codes = nn.ModuleList(
            nn.Linear(whisper.WIDTH if code.depth else _PAIR, _WIDEST) for code in CODES
        )
        self.style_frames = nn.Sequential(
            nn.Linear(_PAIR, width), nn.GELU(), nn.Linear(width, width), nn.GELU()
        )
        self.style = nn.Linear(width + whisper.BANDS, _STYLE)
        self.kinds = nn.Linear(len(CODES), _STYLE)
        self.first = nn.Linear(len(CODES) * _WIDEST + _PAIR + 4, width)
        self.blocks = nn.ModuleList(_Block(width, dilation) for dilation in _DILATIONS)
        self.last = nn.Linear(width, 3 * _PAIR)
        nn.init.zeros_(self.last.weight)

    def loss(self, power: Tensor) -> Tensor:
        """How badly the crops are rebuilt in their own voices: a Laplace log-likelihood."""
        levels = (power + _FLOOR).log()
        kinds = torch.randint(len(CODES), (len(power),), device=power.device)
        warps = _uniform(levels, -1, 1) * self.reach[kinds, None]
        bands = torch.arange(whisper.BANDS, device=power.device)
        heard = read_at(self._heard(levels), bands + warps)
        pitch, voicing, _ = self._track(levels)
        mean, log_scale = self._decode(heard, kinds, pitch, voicing, levels)
        return ((levels - mean).abs() * (-log_scale).exp() + log_scale).mean()

    @torch.no_grad()
    def forward(self, power: Tensor, lenders: Tensor, kinds: Tensor) -> Tensor:
        """Each crop in its lender's voice. `kinds` are indices of `CODES`."""
        levels, lent = (power + _FLOOR).log(), (lenders + _FLOOR).log()
        pitch, voicing, usual = self._track(levels)
        # Real converters keep more or less of the melody.
        pitch = self._track(lent)[2] + (pitch - usual) * _uniform(pitch, 0.5, 1.1)
        mean, log_scale = self._decode(self._heard(levels), kinds, pitch, voicing, lent)
        # The mean is smoother than real sound. Its grain is restored from white noise, though never
        # beyond the error that the decoder expects.
        noise = self.mel(torch.randn(len(power), power.shape[1] * HOP, device=power.device))
        noise = noise[:, :-1].log()
        size = log_scale.exp().minimum(noise.std(dim=1, keepdim=True)) * _uniform(mean, 0.2, 1.0)
        converted = (mean + size * _standardised(noise)).exp()
        return converted * lenders.sum((1, 2), keepdim=True) / converted.sum((1, 2), keepdim=True)

    def _heard(self, levels: Tensor) -> Tensor:
        return levels[..., self.likest] + self.gains

    def _track(self, levels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        with torch.autocast(levels.device.type, enabled=False):
            return self.harmonics.track(levels)

    def _decode(
        self, heard: Tensor, kinds: Tensor, pitch: Tensor, voicing: Tensor, lent: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The log power that is expected, and the logarithm of its expected error."""
        kind = torch.eye(len(CODES), device=kinds.device)[kinds]
        comb, centre = self.harmonics(pitch), lent.mean(dim=1, keepdim=True)
        melody = torch.stack([voicing, (pitch - 1) * voicing], dim=-1)
        inputs = self._code(heard, kind), _pairs(comb * voicing[..., None]), _pairs(melody)
        frames = self.style_frames(_pairs(lent - centre) / _SPREAD).mean(dim=1)
        colour = (centre - centre.mean(dim=-1, keepdim=True))[:, 0] / _SPREAD
        style = self.style(torch.cat([frames, colour], dim=-1)) + self.kinds(kind)
        x = self.first(torch.cat(inputs, dim=-1))
        for block in self.blocks:
            x = block(x, style)
        outputs = self.last(F.rms_norm(x, x.shape[-1:])).float().view(*heard.shape, 3)
        level, depth, log_scale = outputs.unbind(dim=-1)
        return centre + _SPREAD * level + depth * comb, log_scale.clamp(-3, 2)

    def _code(self, levels: Tensor, kind: Tensor) -> Tensor:
        """All kinds side by side, with zeros in those that a clip doesn't use."""
        layers = self.whisper(levels.exp())
        sources = {
            depth: _standardised(layers[depth] if depth else _pairs(envelope(levels)))
            for depth in {code.depth for code in CODES}
        }
        codes = [layer(sources[code.depth]) for code, layer in zip(CODES, self.codes, strict=True)]
        joined = _standardised(torch.cat(codes, dim=-1))
        joined = joined + _uniform(joined, 0, 0.3) * torch.randn_like(joined)
        widths = _NARROWEST * (_WIDEST / _NARROWEST) ** _uniform(kind, 0, 1)
        kept = torch.arange(_WIDEST, device=kind.device) < widths
        return joined * (kind[:, :, None] * kept[:, None]).flatten(1)[:, None]
