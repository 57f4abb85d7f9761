"""A zero-shot cloner in the manner of AutoVC: it knows a voice by its embedding alone."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from models.engines import ge2e
from models.protection.cloning.autoencoder import (
    EMBEDDING_GAIN,
    SPREAD,
    Autoencoder,
    Bottleneck,
    InstanceNorm,
    frame_pairs,
)
from models.signal.vocoder import BANDS, Parameters, synthesise
from models.units import Floats
from models.voiceprint import unit

_STYLE = 256
_USUAL_HZ = 150.0


def log_pitch_of(parameters: Parameters) -> Tensor:
    """ln(median pitch / `_USUAL_HZ`)."""
    return (parameters.pitch[parameters.voiced].median() / _USUAL_HZ).log()


class Cloner(nn.Module):
    centre: Tensor
    spread: Tensor
    usual: Tensor

    def __init__(
        self, bottleneck: Bottleneck | None = None, dimension: int = ge2e.DIMENSION
    ) -> None:
        super().__init__()
        self.autoencoder = Autoencoder(bottleneck or InstanceNorm(), _STYLE)
        self.style = nn.Sequential(nn.Dropout(0.05), nn.Linear(dimension, _STYLE), nn.GELU())
        # The voice's mean envelope, and 4 times its log pitch.
        self.traits = nn.Linear(_STYLE, BANDS + 1)
        # Of the training voices: the embeddings' mean and deviation, and the mean envelope.
        self.register_buffer("centre", torch.zeros(dimension))
        self.register_buffer("spread", torch.ones(()))
        self.register_buffer("usual", torch.zeros(BANDS))

    def encode(self, envelope: Tensor) -> Tensor:
        """(clip, frame, band) to the content code, at half the frame rate."""
        return self.autoencoder.bottleneck(frame_pairs(envelope))

    def decode(self, code: Tensor, embedding: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Decode in each embedding's voice.

        Gives the envelope without its mean over time, that mean, and the voice's log pitch.
        """
        style = self.style((embedding - self.centre) / self.spread)
        # The style isn't a unit vector, so the decoder's gain is cancelled.
        relative = self.autoencoder.decode(code, style / EMBEDDING_GAIN).reshape(
            len(code), -1, BANDS
        )
        traits = self.traits(style).float()
        return SPREAD * relative, self.usual + traits[:, None, :BANDS], traits[:, BANDS] / 4

    def imitate(self, words: Parameters, embedding: Tensor) -> Parameters:
        """Convert `words` to the embedding's voice, keeping their intonation. Differentiable."""
        relative, mean, pitch = self.decode(self.encode(words.envelope[None]), embedding[None])
        frames = relative.shape[1]
        moved = words.pitch[:frames] * (pitch.detach() - log_pitch_of(words)).exp()
        envelope = (mean + relative)[0]
        return replace(
            words, envelope=envelope, pitch=moved.clamp(55, 500), voiced=words.voiced[:frames]
        )

    @torch.no_grad()
    def speak(self, words: Parameters, embedding: Tensor) -> Floats:
        return synthesise(self.imitate(words, embedding), np.random.default_rng(0))


def embedding_of(network: ge2e.Ge2e, samples: Floats) -> Floats:
    """GE2E's embedding without our back end, since a cloner copies the microphone's sound too."""
    return unit(network.embed_windows(samples).embeddings[:, -1].mean(axis=0))
