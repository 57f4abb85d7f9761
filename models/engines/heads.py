"""A model's heads: pronunciation, the script, the speech classifier and the back end.

The first three need wav2vec2, which costs four times as much as everything else in a search. So
wav2vec2 is run on only a few windows of long speech, and not at all on a screened call.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn

from models.engines.encoder import Encoding
from models.network import back_end, wav2vec2
from models.network.adaptation import Adaptation
from models.network.classifier import FrameClassifier, SpeechClassifier, statistics_of
from models.network.phase import PhaseClassifier
from models.network.pronunciation import Pronunciation, PronunciationSize, Sums
from models.network.script import Script
from models.units import SAMPLE_RATE, Floats

PREFIX = "heads."  # begins the names of these weights in a model's file
FIRST_WINDOWS = 3  # wav2vec2 is run on up to this many windows of any speech
SCRIPT = 4  # its place among a voiceprint's parts

_WINDOW = 12 * SAMPLE_RATE  # the most samples in one of those windows
_SCREENED = 8 * SAMPLE_RATE  # the most samples whose phase is heard in a screening
_NETWORKS_SHARE = 2 / 3  # of the speech classifier's logits; the rest is its linear part's
_COHORT_DEVIATION = 0.11  # the standard deviation to which each call's cohort scores are scaled


@dataclass(frozen=True)
class HeadsSize:
    pronunciation: PronunciationSize
    statistics: int  # the length of `Encoding.statistics`
    embeddings: Sequence[int]  # the dimensions of the three timbre embeddings
    cohort: int  # the number of speakers
    script: int = 0  # the script's dimension; 0 for a model without one
    adapted: bool = False  # to one converter, by `trident adapt`
    frame_classifier: int = 0  # the width of this network and the next; 0 for a model without them
    phase_classifier: int = 0

    @property
    def speaker_dimension(self) -> int:
        """The length of the parts that describe the speaker: the timbre and the pronunciation."""
        return len(self.embeddings) * back_end.VOICE + self.pronunciation.dimension

    @property
    def dimension(self) -> int:
        """The length of a template: the parts that `Heads.parts` lists."""
        return self.speaker_dimension + self.script + back_end.SURROUNDINGS


@dataclass(frozen=True, eq=False)
class WindowSummary:
    """What is kept of wav2vec2's features of one window."""

    sums: Sums  # for the pronunciation
    script: Tensor
    statistics: Tensor  # for the speech classifier
    # The logits of the frame and the phase classifier together, if the model has them.
    kind_logits: Tensor | None = None


def window_statistics(windows: Sequence[WindowSummary]) -> Tensor:
    return torch.stack([window.statistics for window in windows]).mean(dim=0)


class Heads(nn.Module):
    """wav2vec2's weights aren't among these: every model shares one file of them."""

    cohort: Tensor  # (speaker, dimension): templates of training speakers

    def __init__(self, size: HeadsSize) -> None:
        super().__init__()
        self.size = size
        self.pronunciation = Pronunciation(size.pronunciation)
        self.script = Script(size.script) if size.script else None
        self.classifier = SpeechClassifier(size.statistics)
        frame, phase = size.frame_classifier, size.phase_classifier
        self.frame_classifier = FrameClassifier(frame) if frame else None
        self.phase_classifier = PhaseClassifier(phase) if phase else None
        self.back_end = back_end.BackEnd(size.statistics, size.embeddings)
        self.degradation = nn.Linear(size.statistics, 1)
        self.adaptation = Adaptation(size.speaker_dimension) if size.adapted else None
        self.register_buffer("cohort", torch.zeros(size.cohort, size.dimension))
        self.features: Callable[[Floats], Tensor] = self._wav2vec2  # training puts a cache here
        self.requires_grad_(False)

    def windows(self, samples: Floats) -> Iterator[WindowSummary]:
        """Summarise the windows lazily, in an order that spreads any first few over the speech."""
        pieces = np.array_split(samples, -(-len(samples) // _WINDOW))
        # Sorting by the reversed bits gives 0, 4, 2, 6, 1, 5, 3, 7 for eight windows.
        for index in sorted(range(len(pieces)), key=lambda k: f"{k:08b}"[::-1]):
            features = self.features(pieces[index])
            projected = features[:, wav2vec2.CHANNELS :].float() @ self.pronunciation.directions
            script = self.script.sum(projected) if self.script else projected.new_zeros(0)
            kinds = self._kind_logits(pieces[index], features)
            sums = self.pronunciation.sums(projected)
            yield WindowSummary(sums, script, statistics_of(features), kinds)

    def classify(self, windows: Sequence[WindowSummary], encoding: Encoding) -> Floats:
        """The speech classifier's logit for each kind of speech."""
        own = window_statistics(windows)
        logits = self.classifier(torch.cat([own, self._tensor(encoding.statistics)]))
        if others := [w.kind_logits for w in windows if w.kind_logits is not None]:
            logits = logits.lerp(torch.stack(others).mean(dim=0), _NETWORKS_SHARE)
        return logits.cpu().numpy()

    def classify_first_windows(self, samples: Floats, encoding: Encoding) -> Floats:
        return self.classify(list(islice(self.windows(samples), FIRST_WINDOWS)), encoding)

    def classify_phase(self, samples: Floats) -> Floats | None:
        """The phase classifier's logits for the start of the speech, if the model has one."""
        if self.phase_classifier is None:
            return None
        return self.phase_classifier(self._tensor(samples[:_SCREENED])[None])[0].cpu().numpy()

    def parts(self, windows: Sequence[WindowSummary], encoding: Encoding) -> tuple[Floats, ...]:
        """A voiceprint's unit vectors: three voices, pronunciation, any script, surroundings."""
        sums = zip(*(window.sums for window in windows), strict=True)
        total = Sums(*(torch.stack(each).sum(dim=0) for each in sums))
        heard = [self.pronunciation.embed(total)]
        if self.script:
            heard.append(self.script.embed(torch.stack([w.script for w in windows]).sum(dim=0)))
        return self._parts_with(heard, encoding)

    def screened_parts(self, encoding: Encoding) -> tuple[Floats, ...]:
        """As `parts`, with zeros for those that need wav2vec2."""
        sizes = filter(None, (self.size.pronunciation.dimension, self.size.script))
        return self._parts_with([torch.zeros(size) for size in sizes], encoding)

    def hears_converter(self, windows: Sequence[WindowSummary]) -> float | None:
        """The probability of the converter that the model was adapted to, if it is over a half."""
        if self.adaptation is None:
            return None
        probability = self.adaptation.detector(window_statistics(windows)).sigmoid().item()
        return probability if probability > 0.5 else None

    def adapted_query(self, parts: Sequence[Floats]) -> Floats:
        """The query for who spoke through that converter."""
        assert self.adaptation
        length = self.size.speaker_dimension
        asked = self.adaptation.query(self._tensor(np.concatenate(parts)[:length])).cpu().numpy()
        return self.normalised(np.pad(asked, (0, self.size.dimension - length)), 1.0)

    def degradation_of(self, encoding: Encoding) -> float:
        """An estimate of `Voiceprint.degradation`."""
        return max(self.degradation(self._tensor(encoding.statistics)).item(), 0.0)

    def normalised(self, query: Floats, converted: float) -> Floats:
        """Scale a converted call's query so that its scores against the cohort have one deviation.

        `converted` is the probability of that. Natural speech is left as it is: an unusual language
        or line varies little against the cohort, and scaling would raise its strangers' scores.
        """
        deviation = (self._tensor(query) @ self.cohort.T).std().clamp(min=1e-6).item()
        return query * (_COHORT_DEVIATION / deviation) ** converted

    def _parts_with(self, heard: Sequence[Tensor], encoding: Encoding) -> tuple[Floats, ...]:
        statistics = self._tensor(encoding.statistics)
        voices = self.back_end(self._tensor(np.concatenate(encoding.voices)), statistics)
        parts = *voices, *heard, self.back_end.surroundings(statistics)
        return tuple(part.cpu().numpy() for part in parts)

    def _kind_logits(self, samples: Floats, features: Tensor) -> Tensor | None:
        if not (self.frame_classifier and self.phase_classifier):
            return None
        by_phase = self.phase_classifier(self._tensor(samples)[None])
        return (self.frame_classifier(features[None]) + by_phase)[0]

    def _tensor(self, array: Floats) -> Tensor:
        return torch.from_numpy(array).to(self.cohort.device)

    @torch.no_grad()
    def _wav2vec2(self, samples: Floats) -> Tensor:
        return wav2vec2.bundled_wav2vec2(self.cohort.device)(self._tensor(samples))
