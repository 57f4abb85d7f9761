"""How much a listener would notice a filter, as differentiable losses."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from models.signal.shifting import FFT
from models.units import SAMPLE_RATE

_HERTZ = np.fft.rfftfreq(FFT, 1 / SAMPLE_RATE)
_BARK = 13 * np.arctan(0.00076 * _HERTZ) + 3.5 * np.arctan((_HERTZ / 7500) ** 2)  # Zwicker's
_CENTRES = np.arange(0.5, _BARK[-1], 0.5)
_MARGIN_DB = 12  # a change this far below its masker isn't heard
_QUIET = 1e-3  # a band's power, where speech is at `LEVEL_DBFS`: too faint to hear

# (frequency, band): critical bands, which overlap by half.
_BANDS = torch.tensor(np.abs(_BARK[:, None] - _CENTRES) <= 0.5, dtype=torch.float32)
# (frequency, band): STOI's fifteen thirds of an octave, which it follows for 0.4 s at a time.
_THIRDS = torch.tensor(
    np.abs(3 * np.log2(_HERTZ.clip(min=1)[:, None] / 150) - np.arange(15)) < 0.5,
    dtype=torch.float32,
)
_SEGMENT = 40  # frames


def _spreading() -> Tensor:
    """(masker, masked), by Schroeder's function: a sound masks mostly upwards."""
    apart = _CENTRES - _CENTRES[:, None] + 0.474
    decibels = 15.81 + 7.5 * apart - 17.5 * np.hypot(1, apart) - _MARGIN_DB
    return torch.tensor(10 ** (decibels / 10) / 2, dtype=torch.float32)


_SPREADING = _spreading()


def audibility(power: Tensor, gains_db: Tensor) -> Tensor:
    """The mean decibels by which the filter's change exceeds the masking threshold.

    Both arguments are (..., frame, frequency).
    """
    threshold = power @ _BANDS @ _SPREADING + _QUIET
    change = (power * (10 ** (gains_db / 20) - 1).square()) @ _BANDS
    return 10 * (change / threshold).clamp(min=1).log10().mean()


def stoi_loss(power: Tensor, gains_db: Tensor) -> Tensor:
    """About 1 − STOI: how much the gains distort the bands' envelopes, which carry the words."""
    plain, changed = (
        (each @ _THIRDS + 1e-9).sqrt().unfold(-2, _SEGMENT, _SEGMENT // 4)
        for each in (power, power * 10 ** (gains_db / 10))
    )
    plain, changed = (each - each.mean(dim=-1, keepdim=True) for each in (plain, changed))
    return 1 - F.cosine_similarity(plain, changed, dim=-1).mean()
