"""A voice's pitch, read from the harmonics in its mel spectrum, and the harmonics of any pitch."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.signal.mel import MelPower
from models.units import SAMPLE_RATE

_LOWEST_HZ, _STEPS_IN_OCTAVE, _PITCHES = 70, 48, 128  # so the highest is 438 Hz
_RESOLVED_SHARE = 0.4  # of the bands, from the lowest: higher ones are wider than the harmonics
_ENVELOPE_BANDS = 9
_BETWEEN_HARMONICS = 0.02  # a real voice's noise, as a share of its mean power
_OCTAVE_COST = 0.4  # for the square of a frame's distance from its clip's usual pitch


def envelope(levels: Tensor) -> Tensor:
    """(..., band) of log power, smoothed across the bands until the harmonics are gone."""
    weights = torch.hann_window(_ENVELOPE_BANDS + 2, periodic=False, device=levels.device)[1:-1]
    bands = torch.arange(levels.shape[-1], device=levels.device)
    offsets = (bands[:, None] - bands + _ENVELOPE_BANDS // 2).clamp(-1, _ENVELOPE_BANDS)
    smoothing = F.pad(weights, (1, 1))[offsets + 1]
    return levels @ (smoothing / smoothing.sum(dim=0))


class Harmonics(nn.Module):
    """Pitch is counted in octaves above the lowest."""

    combs: Tensor  # (pitch, band): the ripple that each pitch leaves in the log power
    octaves: Tensor  # (pitch,)

    def __init__(self, mel: MelPower) -> None:
        super().__init__()
        octaves = torch.arange(_PITCHES) / _STEPS_IN_OCTAVE
        hertz = _LOWEST_HZ * 2 ** octaves[:, None] * torch.arange(1, SAMPLE_RATE // 2 // _LOWEST_HZ)
        turns = hertz[..., None] * torch.arange(SAMPLE_RATE // 10) / SAMPLE_RATE
        pulses = ((2 * math.pi * turns).cos() * (hertz < SAMPLE_RATE / 2)[..., None]).sum(dim=1)
        power = mel(pulses)[:, 2:-2].mean(dim=1) / mel.bank.sum(dim=0)
        levels = (power / power.mean(dim=1, keepdim=True) + _BETWEEN_HARMONICS).log()
        self.register_buffer("combs", levels - envelope(levels), persistent=False)
        self.register_buffer("octaves", octaves, persistent=False)

    def track(self, levels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From (clip, frame, band): each frame's pitch and voicing, and each clip's usual pitch."""
        resolved = round(_RESOLVED_SHARE * levels.shape[-1])
        ripple = (levels - envelope(levels))[..., :resolved]
        likeness = F.normalize(ripple, dim=-1) @ F.normalize(self.combs[:, :resolved]).T
        likeness = F.avg_pool2d(likeness[:, None], (3, 1), 1, (1, 0))[:, 0]
        best, first = likeness.max(dim=-1)
        clear = best >= best.quantile(0.7, dim=1, keepdim=True)
        usual = self.octaves[first].where(clear, torch.nan).nanmedian(dim=1, keepdim=True).values
        cost = _OCTAVE_COST * (self.octaves - usual[..., None]).square()
        chosen = F.pad((likeness - cost).argmax(dim=-1), (2, 2), "replicate")
        chosen = chosen.unfold(1, 5, 1).sort().values[..., 2]  # the median of five frames
        voicing = likeness.gather(-1, chosen[..., None])[..., 0].clamp(min=0)
        return self.octaves[chosen], voicing, usual

    def forward(self, pitch: Tensor) -> Tensor:
        """The ripple of each frame: (clip, frame, band)."""
        return self.combs[(pitch * _STEPS_IN_OCTAVE).round().long().clamp(0, _PITCHES - 1)]
