"""Running the Trident network over speech of any length."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.ndimage import convolve1d
from torch import Tensor, nn
from torch.nn import functional as F

from models.engines.ge2e import Ge2e, Scan
from models.network.layers import statistics
from models.network.precision import mixed_precision
from models.network.trident import SHIFTS, Size, Trident, cosines
from models.network.whisper import WINDOW
from models.signal.speech import LEVEL_DBFS, at_level
from models.units import Floats
from models.voiceprint import unit

_WINDOWS_POOLED = 10  # 20 s; longer speech is the mean of such stretches, so memory stays bounded


@dataclass(frozen=True, eq=False)
class Encoding:
    """What the networks make of some speech. The three voices are unit vectors."""

    general: Floats  # GE2E's, which has heard far more speakers than our network
    plain: Floats  # the target branch: whom it sounds like
    recovered: Floats  # the source branch: who spoke
    methods: Floats  # (class,): cosines with the method branch's classes, genuine first
    shifts: Floats  # (2, shift): log-probabilities of a changer's pitch and formant shift
    artefacts: float  # the probe's log-odds that a converter made it
    statistics: Floats  # what the probe was given, as the mean over windows

    @property
    def voices(self) -> tuple[Floats, Floats, Floats]:
        return self.general, self.plain, self.recovered


class Encoder(nn.Module):
    """All the weights of a Trident model."""

    methods: Tensor

    def __init__(self, size: Size, method_count: int) -> None:
        super().__init__()
        self.ge2e = Ge2e()
        self.network = Trident(size)
        self.mel = size.mel()
        self.register_buffer("methods", torch.zeros(method_count, size.method_embedding))
        self.probe = nn.Linear(2 * size.features, 1)
        nn.init.zeros_(self.probe.weight)
        self.eval()

    def encode(self, samples: Floats) -> Encoding:
        return self.follow(samples, by_window=False)[0]

    @torch.inference_mode()
    def follow(
        self, samples: Floats, scan: Scan | None = None, by_window: bool = True
    ) -> tuple[Encoding, list[Encoding]]:
        """Encode the speech as a whole, and its cues of disguise in each window of 2 s.

        A `scan` of these samples by `self.ge2e`, in mixed precision, saves making another.
        """
        with mixed_precision(self.methods.device):
            general = self.ge2e.summarise(scan or self.ge2e.scan(samples))
        encoding, cues = [], []
        for features, frames in self._through_trunk(samples):
            encoding.append(self._hear(features, frames))
            if by_window and self.network.size.method_branch:
                cues.append((*self._cues(frames, len(features)), encoding[-1][-1][:, 0]))
        plain, recovered, methods, shifts, given, artefacts = (
            torch.cat(part).mean(dim=0).cpu().numpy() for part in zip(*encoding, strict=True)
        )
        voices = general, unit(plain), unit(recovered)
        whole = Encoding(*voices, methods, shifts, artefacts.item(), given)
        around = (_with_neighbours(torch.cat(part)) for part in zip(*cues, strict=True))
        return whole, [
            replace(whole, methods=methods, shifts=shifts, artefacts=float(artefacts))
            for methods, shifts, artefacts in zip(*around, strict=True)
        ]

    @torch.inference_mode()
    def plain_voice(self, samples: Floats) -> Floats:
        """That of `encode`, without the cost of GE2E."""
        voices = [self._hear(*stretch)[0] for stretch in self._through_trunk(samples)]
        return unit(torch.cat(voices).mean(dim=0).cpu().numpy())

    @torch.no_grad()
    def window_statistics(self, samples: Floats) -> Tensor:
        """What the probe is given: (window, statistic)."""
        return torch.cat([_statistics(features) for features in self._stretches(samples)])

    def _stretches(self, samples: Floats) -> Iterator[Tensor]:
        """The network's input features: (window, frame, feature)."""
        device = self.methods.device
        power = self.mel(torch.from_numpy(at_level(samples, LEVEL_DBFS)).to(device))
        windows = _windows(len(power))
        for rows in windows.tensor_split(-(-len(windows) // _WINDOWS_POOLED)):
            with mixed_precision(device):
                features = self.network.features(power[rows.flatten()][None])
            yield features.view(len(rows), -1, features.shape[-1])

    def _through_trunk(self, samples: Floats) -> Iterator[tuple[Tensor, Tensor]]:
        """Each stretch's features, and the frames that the trunk makes of them."""
        for features in self._stretches(samples):
            with mixed_precision(features.device):
                frames = self.network.trunk(features.flatten(0, 1)[None])
            yield features, frames

    def _hear(self, features: Tensor, frames: Tensor) -> tuple[Tensor, ...]:
        with mixed_precision(features.device):
            source, target, method, shifts = self.network.branches(frames)
        plain = source if target is None else target
        if method is None or shifts is None:
            methods, shifts = source.new_zeros(1, 1), source.new_zeros(1, 2, len(SHIFTS))
        else:
            methods = cosines(method, self.methods)
        given, voices = _statistics(features), (F.normalize(plain), F.normalize(source))
        return *voices, methods, shifts.log_softmax(-1), given, self.probe(given)

    def _cues(self, frames: Tensor, windows: int) -> tuple[Tensor, Tensor]:
        """The method branch alone, pooling each window of the trunk's frames by itself."""
        each = frames.view(windows, -1, frames.shape[-1])
        with mixed_precision(frames.device):
            _, method, shifts = self.network.method_branch(
                each, statistics(each, 1 / each.shape[1])
            )
        return cosines(method, self.methods), shifts.log_softmax(-1)


def _with_neighbours(cues: Tensor) -> Floats:
    """Two seconds alone are far shorter than the clips on which the detector was fitted."""
    return convolve1d(cues.cpu().numpy(), [0.25, 0.5, 0.25], axis=0, mode="nearest")


def _statistics(features: Tensor) -> Tensor:
    mean, deviation = statistics(features, 1 / features.shape[1]).chunk(2, dim=-1)
    return torch.cat([mean, deviation.log()], dim=-1)


def _windows(frames: int) -> Tensor:
    """(window, frame): whole windows that cover the speech evenly. Short speech is repeated."""
    starts = np.linspace(0, max(frames - WINDOW, 0), -(-frames // WINDOW)).round()
    return (torch.from_numpy(starts).long()[:, None] + torch.arange(WINDOW)) % frames
