"""Running the Trident network over speech of any length."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from scipy.ndimage import convolve1d
from torch import Tensor, nn
from torch.nn import functional as F

from models.engines.ge2e import Ge2e, WindowEmbeddings
from models.network.layers import statistics
from models.network.precision import mixed_precision
from models.network.trident import SHIFTS, Size, Trident, cosines
from models.network.whisper import WINDOW
from models.signal.mel import decibels
from models.signal.speech import LEVEL_DBFS, at_level
from models.units import Floats
from models.voiceprint import unit

# 20 s. Longer speech is encoded in stretches, whose results are averaged, so that memory stays
# bounded.
_WINDOWS_IN_STRETCH = 10
_UNBROKEN_STRETCH = 6000  # mel frames (60 s), in place of that for a size with `speechbrain`
_SEGMENTS_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class Encoding:
    """The networks' outputs for some speech. The three voices are unit timbre embeddings."""

    general: Floats  # GE2E's, which was trained on far more speakers than our network
    plain: Floats  # the target branch: whom it sounds like
    recovered: Floats  # the source branch: who spoke
    methods: Floats  # (class,): cosines with the method branch's classes, genuine first
    shifts: Floats  # (2, shift): log-probabilities of a changer's pitch and formant shift
    artefacts: float  # the artefact detector's log-odds that a converter made the speech
    statistics: Floats  # the artefact detector's input, averaged over the windows

    @property
    def voices(self) -> tuple[Floats, Floats, Floats]:
        return self.general, self.plain, self.recovered


class _Stretch(NamedTuple):
    """An `Encoding`'s fields for one stretch. The first axis is of length 1, or else the window."""

    plain: Tensor
    recovered: Tensor
    methods: Tensor
    shifts: Tensor
    statistics: Tensor  # (window, statistic)
    artefacts: Tensor  # (window, 1)


class Encoder(nn.Module):
    """The timbre networks of a Trident model: GE2E, and the three-branch network."""

    methods: Tensor  # (class, dimension): the method branch's class centres

    def __init__(self, size: Size, method_count: int) -> None:
        super().__init__()
        self.ge2e = Ge2e()
        self.network = Trident(size)
        self.mel = size.mel()
        self.register_buffer("methods", torch.zeros(method_count, size.method_embedding))
        # The artefact detector: a linear model of the mean and log deviation of the input features.
        self.probe = nn.Linear(2 * size.features, 1)
        nn.init.zeros_(self.probe.weight)
        self.eval()

    def encode(self, samples: Floats) -> Encoding:
        return self.encode_by_window(samples, by_window=False)[0]

    @torch.inference_mode()
    def encode_by_window(
        self, samples: Floats, ge2e_windows: WindowEmbeddings | None = None, by_window: bool = True
    ) -> tuple[Encoding, list[Encoding]]:
        """The encoding of the whole speech and, if `by_window`, one for each window of 2 s.

        A window's encoding differs from the whole one only in the evidence of disguise. Pass
        `ge2e_windows` if `self.ge2e` has already embedded these samples, in mixed precision.
        """
        with mixed_precision(self.methods.device):
            general = self.ge2e.average(ge2e_windows or self.ge2e.embed_windows(samples))
        stretches, cues = [], []
        for features, frames in self._through_trunk(samples):
            stretches.append(stretch := self._through_branches(features, frames))
            if by_window and self.network.size.method_branch:
                by_method = self._method_by_window(frames, *features.shape[:2])
                cues.append((*by_method, stretch.artefacts[:, 0]))
        plain, recovered, methods, shifts, mean_statistics, artefacts = (
            torch.cat(part).mean(dim=0).cpu().numpy() for part in zip(*stretches, strict=True)
        )
        voices = general, unit(plain), unit(recovered)
        whole = Encoding(*voices, methods, shifts, artefacts.item(), mean_statistics)
        smoothed = (_smoothed(torch.cat(part)) for part in zip(*cues, strict=True))
        return whole, [
            replace(whole, methods=methods, shifts=shifts, artefacts=float(artefacts))
            for methods, shifts, artefacts in zip(*smoothed, strict=True)
        ]

    @torch.inference_mode()
    def plain_voice(self, samples: Floats) -> Floats:
        """The target branch's unit embedding: `encode(samples).plain`, without running GE2E."""
        voices = [self._through_branches(*each).plain for each in self._through_trunk(samples)]
        return unit(torch.cat(voices).mean(dim=0).cpu().numpy())

    @torch.inference_mode()
    def by_segment(self, samples: Floats, length: int) -> tuple[Floats, Floats]:
        """For each segment: the plain voice of it and its neighbours, and its input features.

        `length` is in mel frames, and divides a window. Each window passes through the trunk alone,
        so that it hears nothing of those who speak elsewhere. The features are
        (segment, frame, feature), at half their rate and precision.
        """
        device, network = self.methods.device, self.network
        power = self.mel(torch.from_numpy(at_level(samples, LEVEL_DBFS)).to(device))
        windows = power[torch.arange(len(power) + -len(power) % WINDOW) % len(power)]
        inputs, parts, voices = [], [], []
        with self._precision():
            for some in windows.unflatten(0, (-1, WINDOW)).split(_WINDOWS_IN_STRETCH):
                features, shape = network.features(some), (WINDOW // length, -1)
                inputs.append(
                    F.avg_pool2d(features, (2, 1)).unflatten(1, shape).flatten(0, 1).half()
                )
                parts.append(network.trunk(features).unflatten(1, shape).flatten(0, 1))
            frames = torch.cat(parts)  # (segment, frame, channel)
            around = torch.arange(len(frames))[:, None] + torch.arange(-1, 2)
            for rows in around.clamp(0, len(frames) - 1).split(_SEGMENTS_AT_ONCE):
                heard = frames[rows].flatten(1, 2)
                pooled = network.target_pooling(heard, network.context(heard))
                voices.append(network.target_head(pooled))
        return unit(torch.cat(voices).cpu().numpy()), torch.cat(inputs).cpu().numpy()

    def _precision(self) -> AbstractContextManager:
        """In bfloat16 an ECAPA's embedding would move by more than 0.0001 in cosine."""
        exact = self.network.size.speechbrain
        return nullcontext() if exact else mixed_precision(self.methods.device)

    def _stretches(self, samples: Floats) -> Iterator[Tensor]:
        """The mel power of each stretch: (frame, band)."""
        device = self.methods.device
        power = self.mel(torch.from_numpy(at_level(samples, LEVEL_DBFS)).to(device))
        if self.network.size.speechbrain:  # their ECAPA hears each frame once, with no joins
            return iter(power.tensor_split(-(-len(power) // _UNBROKEN_STRETCH)))
        windows = _windows(len(power), -(-len(power) // WINDOW), WINDOW)
        stretches = windows.tensor_split(-(-len(windows) // _WINDOWS_IN_STRETCH))
        return (power[rows.flatten()] for rows in stretches)

    def _through_trunk(self, samples: Floats) -> Iterator[tuple[Tensor, Tensor]]:
        """Each stretch's features, (window, frame, feature), and the trunk's frames."""
        size = self.network.size
        for power in self._stretches(samples):
            with self._precision():
                features = self.network.features(power[None])
                frames = self.network.trunk(features)
            if size.speechbrain and size.whisper_depth is None:
                # The heads tell lines apart by the bands' means, which the network's input lacks.
                features = decibels(power[None], speechbrain=True)
            count, length = -(-len(power) // WINDOW), round(WINDOW * features.shape[1] / len(power))
            yield features[0, _windows(features.shape[1], count, length)], frames

    def _through_branches(self, features: Tensor, frames: Tensor) -> _Stretch:
        with self._precision():
            source, target, method, shifts = self.network.branches(frames)
        plain = source if target is None else target
        if method is None or shifts is None:
            methods, shifts = source.new_zeros(1, 1), source.new_zeros(1, 2, len(SHIFTS))
        else:
            methods = cosines(method, self.methods)
        summary, voices = _statistics(features), (F.normalize(plain), F.normalize(source))
        return _Stretch(*voices, methods, shifts.log_softmax(-1), summary, self.probe(summary))

    def _method_by_window(self, frames: Tensor, count: int, length: int) -> tuple[Tensor, Tensor]:
        """The method branch's cosines and shifts for each window of `length` frames of features."""
        each = frames[0, _windows(frames.shape[1], count, length // self.network.size.stride)]
        with self._precision():
            _, method, shifts = self.network.method_branch(each, self.network.context(each))
        return cosines(method, self.methods), shifts.log_softmax(-1)


def _smoothed(cues: Tensor) -> Floats:
    """Average each window with its neighbours: the detector was fitted on clips longer than 2 s."""
    return convolve1d(cues.cpu().numpy(), [0.25, 0.5, 0.25], axis=0, mode="nearest")


def _statistics(features: Tensor) -> Tensor:
    mean, deviation = statistics(features, 1 / features.shape[1]).chunk(2, dim=-1)
    return torch.cat([mean, deviation.log()], dim=-1)


def _windows(frames: int, count: int, length: int) -> Tensor:
    """(window, frame): indices of windows that cover the speech evenly. Short speech repeats."""
    starts = np.linspace(0, max(frames - length, 0), count).round()
    return (torch.from_numpy(starts).long()[:, None] + torch.arange(length)) % frames
