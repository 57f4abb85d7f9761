"""GE2E (Wan et al., "Generalized End-to-End Loss for Speaker Verification"): a plain engine."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from models.engines.base import plain_voiceprint
from models.model import Model, bundled_model
from models.signal.mel import MelPower
from models.signal.speech import Speech, at_level
from models.units import Floats
from models.voiceprint import Voiceprint, unit

DIMENSION = 256
_BANDS = 40
_LEVEL_DBFS = -24.0
WINDOW, _STRIDE = 160, 80  # frames
STEP = 40  # frames between the readings taken inside a window
_WINDOWS_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class Scan:
    """What the network hears in each window. It reads in order, so early readings come free."""

    starts: np.ndarray  # (window,): frames
    voices: Floats  # (window, step, dimension): unit vectors, after each `STEP` of the window


class Ge2e(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.mel = MelPower(_BANDS)
        self.lstm = nn.LSTM(_BANDS, DIMENSION, num_layers=3, batch_first=True)
        self.linear = nn.Linear(DIMENSION, DIMENSION)
        # Ours: plays down the directions in which one voice moves from line to line.
        self.back_end = nn.Linear(DIMENSION, DIMENSION)

    def forward(self, windows: Tensor) -> Tensor:
        """(window, frame, band) to unit vectors, (window, dimension)."""
        return self._project(self.lstm(windows)[0][:, -1])

    def frames(self, samples: Floats) -> Tensor:
        levelled = torch.from_numpy(at_level(samples, _LEVEL_DBFS))
        return self.mel(levelled.to(self.linear.weight.device))

    def describe(self, samples: Floats) -> Floats:
        """A unit vector, from the mean over windows."""
        return self.summarise(self.scan(samples))

    @torch.inference_mode()
    def scan(self, samples: Floats) -> Scan:
        """Windows that cover the speech evenly. Short speech is repeated, never padded."""
        frames = self.frames(samples)
        frames = frames.repeat(-(-WINDOW // len(frames)), 1)
        spare = len(frames) - WINDOW
        starts = torch.linspace(0, spare, -(-spare // _STRIDE) + 1).round().long()
        encoding = []
        for some in starts.split(_WINDOWS_AT_ONCE):
            states = self.lstm(frames[some[:, None] + torch.arange(WINDOW)])[0]
            steps = [self._project(state) for state in states[:, STEP - 1 :: STEP].unbind(1)]
            encoding.append(torch.stack(steps, dim=1))
        return Scan(starts.numpy(), torch.cat(encoding).cpu().numpy())

    @torch.inference_mode()
    def summarise(self, scan: Scan) -> Floats:
        whole = torch.from_numpy(scan.voices[:, -1].copy()).to(self.linear.weight.device)
        return unit(self.back_end(F.normalize(whole.mean(dim=0), dim=0)).float().cpu().numpy())

    @torch.inference_mode()
    def whiten(self, voices: Floats) -> Floats:
        """A scan's voices through the back end, each by itself, as unit vectors."""
        whitened = self.back_end(torch.from_numpy(voices).to(self.linear.weight.device))
        return unit(whitened.cpu().numpy())

    def _project(self, state: Tensor) -> Tensor:
        return F.normalize(self.linear(state).relu().float())


def bundled_ge2e() -> Ge2e:
    network = Ge2e()
    network.load_state_dict(load_file(bundled_model("ge2e").weights))
    return network


class Ge2eEngine:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._network = Ge2e()
        self._network.load_state_dict(load_file(model.weights))

    def move_to(self, device: torch.device) -> None:
        self._network.to(device)

    def embed(self, batch: Sequence[Speech]) -> list[Voiceprint]:
        return [self._embed(speech) for speech in batch]

    def _embed(self, speech: Speech) -> Voiceprint:
        voice = self._network.describe(speech.samples)
        return plain_voiceprint(self._model, speech, voice)
