"""Converters with a neural vocoder: wav2vec2's features in, a Piper voice's latent frames out.

Each converter learns from the Piper voice's own speech, for which both are known. A random shift of
pitch and formants makes each conversion sound like another target.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional as F

from models.network import wav2vec2
from models.network.layers import stack_frames
from models.training.converters.tts import PIPER_HOP, PIPER_RATE, Piper
from models.units import SAMPLE_RATE, Floats

_LATENTS_IN_FRAME = PIPER_RATE / PIPER_HOP * wav2vec2.HOP / SAMPLE_RATE
_LARGEST_SHIFT = 2.5  # semitones
_RIDGE = 0.2
_SHARPENING = 1.25  # restores the variation that least squares averages away


def content_of(features: Tensor) -> Tensor:
    """What is said: wav2vec2's deepest layer, without the clip's mean, which is mostly timbre."""
    deepest = features[:, -wav2vec2.WIDTH :].float()
    return deepest - deepest.mean(dim=0)


@dataclass(frozen=True, eq=False)
class VoiceFrames:
    """A Piper voice's own speech, frame by frame."""

    voice: Piper
    content: Tensor  # (frame, feature)
    latents: Tensor  # (frame, channel)

    @classmethod
    def of(cls, voice: Piper, speech: Sequence[tuple[Floats, Tensor]]) -> "VoiceFrames":
        """From the latent frames and wav2vec2's features of each sentence."""
        contents = [content_of(features) for _, features in speech]
        latents = []
        for (z, _), frames in zip(speech, contents, strict=True):
            # A wav2vec2 frame is centred 200 samples after its start, which is about 0.6 of a hop.
            middles = (np.arange(len(frames)) + 0.6) * _LATENTS_IN_FRAME
            latents.append(z[middles.astype(int).clip(max=len(z) - 1)])
        return cls(voice, torch.cat(contents), torch.from_numpy(np.concatenate(latents)))

    def predict(self, content: Tensor) -> Tensor:
        """Latent frames less their mean, by ridge regression."""
        return stack_frames(content[None], 3)[0] @ self._weight

    def key(self, content: Tensor) -> Tensor:
        """The vector by which frames are matched: their content, and their predicted latent frame.

        The prediction tells sounds apart better, so it gets twice the weight.
        """
        return torch.cat([F.normalize(content) / 2, F.normalize(self.predict(content))], dim=1)

    @cached_property
    def keys(self) -> Tensor:
        return self.key(self.content)

    @cached_property
    def _weight(self) -> Tensor:
        inputs = stack_frames(self.content[None], 3)[0]
        gram = inputs.T @ inputs
        gram += _RIDGE * gram.diagonal().mean() * torch.eye(len(gram))
        return torch.linalg.solve(gram, inputs.T @ (self.latents - self.latents.mean(dim=0)))

    def speak(self, latents: Tensor, random: Generator) -> Floats:
        """Vocode `latents`, which has one row for each frame of wav2vec2, with a random shift."""
        count = round(len(latents) * _LATENTS_IN_FRAME)
        stretched = F.interpolate(latents.T[None], count, mode="linear")[0].T.numpy()
        shift = random.uniform(-_LARGEST_SHIFT, _LARGEST_SHIFT)
        return self.voice.vocode(stretched, random, shift)


def latent_regression(target: VoiceFrames, features: Tensor, random: Generator) -> Floats:
    """As LinearVC and FreeVC: each frame and its neighbours predict the voice's latent frame."""
    predicted = _SHARPENING * target.predict(content_of(features))
    return target.speak(target.latents.mean(dim=0) + predicted, random)


def latent_matching(target: VoiceFrames, features: Tensor, random: Generator) -> Floats:
    """As kNN-VC: each frame becomes the mean of the voice's nearest frames."""
    similarity = target.key(content_of(features)) @ target.keys.T
    nearest = similarity.topk(int(random.integers(3, 7))).indices
    return target.speak(target.latents[nearest].mean(dim=1), random)
