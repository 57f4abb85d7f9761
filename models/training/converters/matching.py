"""The targets of the frame-matching converter: training speakers, each with much speech."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from models.signal.vocoder import Parameters, analyse
from models.training.converters.mapping import frame_matching
from models.training.converters.neural import content_of
from models.training.speech.features import Features
from models.training.speech.shard import Shard, Takes, seconds_of
from models.units import SAMPLE_RATE, Floats

_TARGETS = 80  # the speakers with the most speech
_TARGET_S = 40  # with much less, too many sounds have no near frame, and words are lost
_PIECE = 10 * SAMPLE_RATE
_LAG = 120  # samples by which a wav2vec2 frame lags the two vocoder frames that it stands for


class FrameMatcher:
    def __init__(self, speech: Shard, features: Features) -> None:
        self._speech, self._features = speech, features
        self._analysed: dict[str, tuple[Parameters, Tensor]] = {}

    def convert(
        self, speaker: str, samples: Floats, random: np.random.Generator
    ) -> tuple[str, Floats]:
        """The name of a random target other than `speaker`, and the speech converted to it."""
        others = [name for name in self._takes if name != speaker]
        target = others[random.integers(len(others))]
        if target not in self._analysed:
            self._analysed[target] = self._analyse(target)
        parameters, content = self._analysed[target]
        own = content_of(self._features(samples))
        return target, frame_matching(samples[_LAG:], own, parameters, content.float(), random)

    @cached_property
    def _takes(self) -> dict[str, Takes]:
        speakers = self._speech.takes.by_speaker()
        by_length = sorted(speakers.items(), key=lambda item: -seconds_of(item[1]))
        return dict(by_length[:_TARGETS])

    def _analyse(self, speaker: str) -> tuple[Parameters, Tensor]:
        contents: list[Tensor] = []
        analysed, seconds = [], 0.0
        for take in self._takes[speaker]:
            if seconds >= _TARGET_S:
                break
            for piece in np.array_split(self._speech.read(take), -(-take.length // _PIECE)):
                if seconds < _TARGET_S:
                    seconds += len(piece) / SAMPLE_RATE
                    contents.append(content_of(self._features(piece)).half())
                    tracks = vars(analyse(piece[_LAG:])).values()
                    analysed.append([track[: 2 * len(contents[-1])] for track in tracks])
        return Parameters(*map(torch.cat, zip(*analysed, strict=True))), torch.cat(contents)
