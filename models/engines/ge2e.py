"""GE2E (Wan et al., "Generalized End-to-End Loss for Speaker Verification"): a plain engine."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from models.engines.base import cosine_voiceprint
from models.model import Model, bundled_model
from models.signal.mel import MelPower
from models.signal.speech import Speech, at_level
from models.units import Floats
from models.voiceprint import Voiceprint, unit

DIMENSION = 256
_BANDS = 40
LEVEL_DBFS = -24.0  # the RMS level at which GE2E is given speech
WINDOW, _STRIDE = 160, 80  # frames
STEP = 40  # frames between the embeddings that are taken inside a window
_WINDOWS_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class WindowEmbeddings:
    """GE2E's embeddings of overlapping windows of speech, before the back end.

    The LSTM reads a window in order, so it also gives an embedding of each *prefix*: the window's
    first `STEP` frames, its first two steps, and so on. The last prefix is the whole window.
    """

    starts: np.ndarray  # (window,): each window's first frame
    embeddings: Floats  # (window, prefix, dimension): unit vectors


class Ge2e(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.mel = MelPower(_BANDS)
        self.lstm = nn.LSTM(_BANDS, DIMENSION, num_layers=3, batch_first=True)
        self.linear = nn.Linear(DIMENSION, DIMENSION)
        # Our addition to GE2E. It plays down the directions in which one speaker's recordings vary.
        self.back_end = nn.Linear(DIMENSION, DIMENSION)

    def forward(self, windows: Tensor) -> Tensor:
        """(window, frame, band) to unit vectors, (window, dimension)."""
        return self._project(self.lstm(windows)[0][:, -1])

    def frames(self, samples: Floats) -> Tensor:
        """The network's input: (frame, band) of mel power."""
        levelled = torch.from_numpy(at_level(samples, LEVEL_DBFS))
        return self.mel(levelled.to(self.linear.weight.device))

    def embed(self, samples: Floats) -> Floats:
        """A unit embedding of the whole speech."""
        return self.average(self.embed_windows(samples))

    @torch.inference_mode()
    def embed_windows(self, samples: Floats) -> WindowEmbeddings:
        """Embed windows that cover the speech evenly. Short speech is repeated, never padded."""
        frames = self.frames(samples)
        frames = frames.repeat(-(-WINDOW // len(frames)), 1)
        spare = len(frames) - WINDOW
        starts = torch.linspace(0, spare, -(-spare // _STRIDE) + 1).round().long()
        embeddings = []
        for some in starts.split(_WINDOWS_AT_ONCE):
            states = self.lstm(frames[some[:, None] + torch.arange(WINDOW)])[0]
            steps = [self._project(state) for state in states[:, STEP - 1 :: STEP].unbind(1)]
            embeddings.append(torch.stack(steps, dim=1))
        return WindowEmbeddings(starts.numpy(), torch.cat(embeddings).cpu().numpy())

    @torch.inference_mode()
    def embed_pieces(self, pieces: Sequence[Floats]) -> Floats:
        """A unit embedding of each piece of speech, which is repeated to fill one window."""
        frames = (self.frames(piece) for piece in pieces)
        windows = torch.stack([each[torch.arange(WINDOW) % len(each)] for each in frames])
        embeddings = torch.cat([self(some) for some in windows.split(_WINDOWS_AT_ONCE)])
        return self.whiten(embeddings.cpu().numpy())

    @torch.inference_mode()
    def average(self, windows: WindowEmbeddings) -> Floats:
        """The mean of the whole windows' embeddings, through the back end, as a unit vector."""
        whole = torch.from_numpy(windows.embeddings[:, -1].copy()).to(self.linear.weight.device)
        return unit(self.back_end(F.normalize(whole.mean(dim=0), dim=0)).float().cpu().numpy())

    @torch.inference_mode()
    def whiten(self, embeddings: Floats) -> Floats:
        """Each embedding through the back end by itself, as a unit vector."""
        whitened = self.back_end(torch.from_numpy(embeddings).to(self.linear.weight.device))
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

    def embed(self, speech: Speech) -> Voiceprint:
        embedding = self._network.embed(speech.samples)
        return cosine_voiceprint(self._model, speech, embedding)
