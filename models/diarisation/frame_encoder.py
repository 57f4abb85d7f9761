"""The frame encoder: a small speaker network whose short context places changes of speaker well."""

from functools import cache

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

import resources
from models.signal.mel import band_edges, power_of
from models.signal.speech import LEVEL_DBFS, at_level
from models.units import SAMPLE_RATE, Floats

WEIGHTS = resources.FOLDER / "timbre" / "timbre.safetensors"
BANDS, DIMENSION = 96, 96
HOP, _WINDOW = 320, 640  # samples: the window resolves the harmonics of a low voice
_STACKED_FRAMES = 2  # for each embedding
EMBEDDING_S = _STACKED_FRAMES * HOP / SAMPLE_RATE
_WIDTH = 192
_FLOOR = 1e-3


def spectra(samples: Floats) -> Tensor:
    """(frame, frequency): power, with frame k centred on the middle of hop k."""
    padded = F.pad(torch.from_numpy(at_level(samples, LEVEL_DBFS)), (HOP // 2, _WINDOW))
    return power_of(torch.fft.rfft(padded.unfold(0, _WINDOW, HOP) * torch.hann_window(_WINDOW)))


def filter_bank(warp: float = 1.0) -> Tensor:
    """(frequency, band). A warp scales pitch and formants, which simulates another speaker."""
    edges, hertz = band_edges(BANDS), warp * np.fft.rfftfreq(_WINDOW, 1 / SAMPLE_RATE)
    triangles = [np.interp(hertz, edges[k : k + 3], [0, 1, 0]) for k in range(BANDS)]
    return torch.tensor(np.stack(triangles, axis=1), dtype=torch.float32)


class FrameEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = _layer(_STACKED_FRAMES * BANDS, _WIDTH)
        self.second = _layer(3 * _WIDTH, _WIDTH)
        self.third = _layer(_WIDTH, 2 * _WIDTH)
        self.last = nn.Linear(2 * _WIDTH, DIMENSION)
        self._bank = filter_bank()

    def forward(self, bands: Tensor) -> Tensor:
        """(clip, frame, band) of power to (clip, time, feature). `last` makes embeddings of it."""
        length = bands.shape[1] // _STACKED_FRAMES
        x = (bands[:, : length * _STACKED_FRAMES] + _FLOOR).log()
        # Removing most of each frame's mean keeps the spectrum's shape, and a trace of its level.
        x = self.first((x - 0.8 * x.mean(dim=2, keepdim=True)).reshape(len(x) * length, -1))
        x = x.view(len(bands), length, -1)
        around = F.pad(x, (0, 0, 1, 1))
        wide = torch.cat([around[:, :-2], x, around[:, 2:]], dim=2)
        x = self.third(x.flatten(0, 1) + self.second(wide.flatten(0, 1)))
        return x.view(len(bands), length, -1)

    @torch.inference_mode()
    def embed(self, samples: Floats) -> Floats:
        """(time, dimension), a row for each `EMBEDDING_S`. A sum of rows embeds their speech."""
        return self.last(self((spectra(samples) @ self._bank)[None]))[0].numpy()


@cache
def bundled_frame_encoder() -> FrameEncoder:
    network = FrameEncoder()
    network.load_state_dict(load_file(WEIGHTS))
    return network.eval()


def _layer(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU())
