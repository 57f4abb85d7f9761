"""Hearing a vocoder in the phase of the spectrum.

A vocoder rebuilds the waveform from magnitudes, so it must invent the phase. Its harmonics wander
in ways that a larynx's don't. Only the telephone band is used, which every recording has.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.network.classifier import KINDS
from models.network.precision import mixed_precision
from models.signal.mel import power_of

_WINDOW, _HOP = 512, 128  # samples
_BINS = 128  # up to 4 kHz
_ENVELOPE_BINS = 15
_PLANES = 8
_LAST_BINS = 14  # what the convolutions leave of `_BINS`


def phase_planes(samples: Tensor) -> Tensor:
    """(clip, time) to (clip, frame, bin, plane). Neither gain nor polarity changes them.

    Three angles each give a cosine and a sine: the phase's advance from frame to frame, the change
    of that advance, and the phase's step from bin to bin. The last two planes are the level against
    the neighbouring bins, and against the bin's mean over the clip.
    """
    samples = samples / (samples.std(dim=-1, keepdim=True) + 1e-6)
    window = torch.hann_window(_WINDOW, device=samples.device)
    spectrum = torch.fft.rfft(samples.unfold(-1, _WINDOW, _HOP) * window)[..., : _BINS + 1]
    power = power_of(spectrum) + 1e-3
    phase, level = spectrum * power.rsqrt(), power[:, 2:, 1:].log()
    # A steady tone at a bin's centre advances by this much, which says nothing about the sound.
    usual = 2 * torch.pi * _HOP / _WINDOW * torch.arange(_BINS + 1, device=samples.device)
    advance = (phase[:, 1:] * phase[:, :-1].conj() * (-1j * usual).exp())[..., 1:]
    change = advance[:, 1:] * advance[:, :-1].conj()
    step = phase[:, 2:, 1:] * phase[:, 2:, :-1].conj()
    envelope = F.avg_pool1d(level, _ENVELOPE_BINS, 1, _ENVELOPE_BINS // 2, count_include_pad=False)
    levels = torch.stack([(level - envelope) / 2, (level - level.mean(1, keepdim=True)) / 4], -1)
    return torch.cat([*map(torch.view_as_real, (advance[:, 1:], change, step)), levels], dim=-1)


def _convolution(
    inputs: int, outputs: int, kernel: tuple[int, int], stride: tuple[int, int]
) -> nn.Module:
    """Over frames and bins."""
    layer = nn.Conv2d(inputs, outputs, kernel, stride, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class PhaseClassifier(nn.Module):
    """From samples to the evidence for each kind of speech, as a log-likelihood."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            _convolution(_PLANES, width, (3, 4), (1, 2)),
            _convolution(width, width, (3, 3), (2, 1)),
            _convolution(width, 2 * width, (3, 3), (1, 2)),
            _convolution(2 * width, 2 * width, (3, 3), (2, 2)),
        )
        self.joining = nn.Linear(2 * width * _LAST_BINS, 4 * width)
        self.last = nn.Linear(4 * width, KINDS)
        self.eval()

    def forward(self, samples: Tensor) -> Tensor:
        """(clip, time) to (clip, kind)."""
        planes = phase_planes(samples).permute(0, 3, 1, 2)
        with mixed_precision(samples.device):
            x = F.gelu(self.joining(self.convolutions(planes).permute(0, 2, 3, 1).flatten(2)))
        return self.last(F.dropout(x.float().mean(dim=1), 0.1, self.training))
