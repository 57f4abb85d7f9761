"""How far a converter moves voices, and whether what it writes is the source's speech at all."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from models.diarisation.vad import SpeechDetector
from models.engines.ge2e import bundled_ge2e
from models.errors import TrainingError
from models.training.converters.faults import is_copy
from models.training.converters.words import Transcriber, word_errors
from models.units import SAMPLE_RATE, Floats

CHECKED_S = 6  # the seconds of each conversion that GE2E embeds
_LEAST_SPEECH = 0.25  # in a conversion, as a share of its source's


class NotConverting(TrainingError):
    """A converter writes audio, but not conversions."""


@dataclass(frozen=True)
class Likeness:
    """GE2E's mean cosines over one method's conversions. A voice changer has no target."""

    method: str
    to_source: float
    to_target: float | None
    prefers_target: float | None  # the share of conversions nearer to the target than the source
    word_error_rate: float | None  # against Whisper's transcript of the source


@dataclass(frozen=True, eq=False)
class Example:
    source: Floats
    output: Floats
    target: Floats | None


def likeness(method: str, source: np.ndarray, target: np.ndarray, rate: float | None) -> Likeness:
    if not target.size:
        return Likeness(method, source.mean(), None, None, rate)
    return Likeness(method, source.mean(), target.mean(), (target > source).mean(), rate)


def checked_likeness(method: str, examples: Sequence[Example], transcribed: int = 0) -> Likeness:
    """Raises `NotConverting` if the outputs are all one sound, or aren't speech."""
    pairs = [(a, b) for a, b in pairwise(examples) if not is_copy(a.source, b.source)]
    if sum(is_copy(a.output, b.output) for a, b in pairs) > len(pairs) / 2:
        raise NotConverting("The converter gives the same sound for different sources.")
    detector, ge2e = SpeechDetector(), bundled_ge2e()

    def speech(samples: Floats) -> Floats:
        return detector.find(samples[: 2 * CHECKED_S * SAMPLE_RATE]).samples

    def embed(found: Floats, whole: Floats) -> Floats:
        return ge2e.embed((found if len(found) else whole)[: CHECKED_S * SAMPLE_RATE])

    to_source, to_target, speechless = [], [], 0
    for example in examples:
        said, heard = speech(example.source), speech(example.output)
        speechless += len(heard) < _LEAST_SPEECH * len(said)
        embedding = embed(heard, example.output)
        to_source.append(embedding @ embed(said, example.source))
        if example.target is not None:
            to_target.append(embedding @ embed(speech(example.target), example.target))
    if speechless > len(examples) / 2:
        raise NotConverting("The converter's output holds little or no speech.")
    rate = _word_error_rate(examples[:transcribed]) if transcribed else None
    return likeness(method, np.array(to_source), np.array(to_target), rate)


def _word_error_rate(examples: Sequence[Example]) -> float | None:
    transcriber = Transcriber()
    words = [(transcriber.words(e.source), transcriber.words(e.output)) for e in examples]
    count = sum(len(said) for said, _ in words)
    return sum(word_errors(said, heard) for said, heard in words) / count if count else None
