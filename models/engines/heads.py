"""Running wav2vec2 over speech, for its pronunciation and its cues of conversion.

It costs four times as much as everything else in a search, so it hears a sample of long speech.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.network import wav2vec2
from models.network.classifier import SpeechClassifier, statistics_of
from models.network.pronunciation import Pronunciation, PronunciationSize, Sums
from models.units import SAMPLE_RATE, Floats

PREFIX = "heads."  # of these weights' names in a model's file
WINDOW = 12 * SAMPLE_RATE  # the most samples that wav2vec2 hears at once


@dataclass(frozen=True, eq=False)
class Window:
    sums: Sums
    statistics: Tensor


class Heads(nn.Module):
    """The weights that a model has beside wav2vec2, which is the same for all and kept apart."""

    def __init__(
        self,
        size: PronunciationSize,
        timbre_statistics: int,
        back_end: Sequence[Sequence[int]],
    ) -> None:
        """`back_end` gives the dimensions of each timbre embedding, before and after it."""
        super().__init__()
        self.pronunciation = Pronunciation(size)
        self.classifier = SpeechClassifier(timbre_statistics)
        self.back_end = nn.ModuleList(nn.Linear(before, after) for before, after in back_end)
        self.requires_grad_(False)

    def windows(self, samples: Floats) -> Iterator[Window]:
        """In an order whose first few, however many, are spread over the whole speech."""
        pieces = np.array_split(samples, -(-len(samples) // WINDOW))
        for index in sorted(range(len(pieces)), key=lambda k: f"{k:08b}"[::-1]):
            yield self.window(self._features(pieces[index]))

    def window(self, features: Tensor) -> Window:
        layers = features[:, wav2vec2.CHANNELS :].float()
        sums = self.pronunciation.sums(layers @ self.pronunciation.directions)
        return Window(sums, statistics_of(features))

    def kinds(self, windows: Sequence[Window], timbre_statistics: Floats) -> Floats:
        """The classifier's logit for each kind of speech."""
        own = torch.stack([window.statistics for window in windows]).mean(dim=0)
        both = torch.cat([own, torch.from_numpy(timbre_statistics).to(own.device)])
        return self.classifier(both).cpu().numpy()

    def embed(self, windows: Sequence[Window]) -> Floats:
        parts = zip(*(window.sums for window in windows), strict=True)
        total = Sums(*(torch.stack(part).sum(dim=0) for part in parts))
        return self.pronunciation.embed(total).cpu().numpy()

    def compensated(self, voices: Sequence[Floats]) -> tuple[Floats, ...]:
        """The timbre embeddings through the back end, as unit vectors."""
        device = self.classifier.weight.device
        return tuple(
            F.normalize(layer(torch.from_numpy(voice).to(device)), dim=0).cpu().numpy()
            for layer, voice in zip(self.back_end, voices, strict=True)
        )

    @torch.no_grad()
    def _features(self, samples: Floats) -> Tensor:
        device = self.classifier.weight.device
        return wav2vec2.bundled_wav2vec2(device)(torch.from_numpy(samples).to(device))
