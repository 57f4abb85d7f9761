"""Mel power spectra: 25 ms windows every 10 ms, on Slaney's scale unless HTK's is asked for."""

import numpy as np
import torch
from torch import Tensor, nn

from models.units import SAMPLE_RATE

WINDOW, HOP = 400, 160  # samples

_KNEE_HZ, _KNEE_MEL = 1000.0, 15.0  # the scale is linear below and logarithmic above
_LOG_STEP = np.log(6.4) / 27


def band_edges(bands: int) -> np.ndarray:
    """In hertz: band k rises from edge k, peaks at edge k + 1 and ends at edge k + 2."""
    top = _KNEE_MEL + np.log(SAMPLE_RATE / 2 / _KNEE_HZ) / _LOG_STEP
    mels = np.linspace(0, top, bands + 2)
    return _KNEE_HZ * np.where(
        mels < _KNEE_MEL, mels / _KNEE_MEL, np.exp(_LOG_STEP * (mels - _KNEE_MEL))
    )


def filter_bank(bands: int) -> Tensor:
    """Triangles of unit area: (frequency, band)."""
    edges = band_edges(bands)
    hertz = np.fft.rfftfreq(WINDOW, 1 / SAMPLE_RATE)
    triangles = [
        np.interp(hertz, edges[k : k + 3], [0, 2 / (edges[k + 2] - edges[k]), 0])
        for k in range(bands)
    ]
    return torch.tensor(np.stack(triangles, axis=1), dtype=torch.float32)


def power_of(spectrum: Tensor) -> Tensor:
    return spectrum.real.square() + spectrum.imag.square()


def htk_filter_bank(bands: int) -> Tensor:
    """Symmetric triangles of unit height, as a SpeechBrain ECAPA was trained with."""
    edges = 700 * np.expm1(np.linspace(0, np.log1p(SAMPLE_RATE / 2 / 700), bands + 2))
    hertz = np.fft.rfftfreq(WINDOW, 1 / SAMPLE_RATE)[:, None]
    triangles = 1 - np.abs(hertz - edges[1:-1]) / np.diff(edges)[:-1]
    return torch.tensor(triangles.clip(min=0), dtype=torch.float32)


def decibels(power: Tensor, speechbrain: bool) -> Tensor:
    """Of (batch, frame, band).

    SpeechBrain floors a clip at 80 dB under its peak, which flattens the bands that a line cut off.
    """
    if not speechbrain:
        return 10 * torch.log10(power + 1e-7)
    levels = 10 * torch.log10(power.clamp(min=1e-10))
    return levels.maximum(levels.amax(dim=(1, 2), keepdim=True) - 80)


def centred_decibels(power: Tensor, speechbrain: bool) -> Tensor:
    """`decibels`, less each band's mean over the clip."""
    levels = decibels(power, speechbrain)
    return levels - levels.mean(dim=1, keepdim=True)


class MelPower(nn.Module):
    window: Tensor
    bank: Tensor

    def __init__(self, bands: int, htk: bool = False) -> None:
        super().__init__()
        window = torch.hamming_window(WINDOW) if htk else torch.hann_window(WINDOW)
        bank = htk_filter_bank(bands) if htk else filter_bank(bands)
        self.register_buffer("window", window, persistent=False)
        self.register_buffer("bank", bank, persistent=False)

    def forward(self, samples: Tensor) -> Tensor:
        """(..., time) to (..., frame, band), with frame k centred on sample k × HOP."""
        padded = nn.functional.pad(samples, (WINDOW // 2, WINDOW // 2))
        with torch.autocast(samples.device.type, enabled=False):  # half precision would overflow
            return (
                power_of(torch.fft.rfft(padded.unfold(-1, WINDOW, HOP) * self.window)) @ self.bank
            )
