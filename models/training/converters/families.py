"""Converting every training speaker to random targets, and sending speech through codecs."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from tqdm import tqdm

from models.drafts import replacing
from models.engines.disguise import CHANGER
from models.protection.cloning import autoencoder
from models.signal import changers
from models.training.converters import autoencoders, mapping
from models.training.converters.matching import FrameMatcher
from models.training.converters.piper_voices import NEURAL, TARGETS, PiperVoices
from models.training.converters.targets import Content, Target, choose_targets
from models.training.speech import lines
from models.training.speech.features import Features
from models.training.speech.shard import GENUINE, Piece, Shard, Take
from models.units import SAMPLE_RATE, Floats

Converter = Callable[[Floats, Target, np.random.Generator], Floats]

CODED = "coded"
_BOTTLENECKS: dict[str, Callable[[], autoencoder.Bottleneck]] = {
    "instance_norm": autoencoder.InstanceNorm,
    "bottleneck": autoencoder.Quantised,
    "resynthesis": autoencoder.AsrFeatures,
}
_FRAME_MATCHING = "frame_matching"
FAMILIES = (CHANGER, "source_filter", _FRAME_MATCHING, *_BOTTLENECKS, *NEURAL)

_PIECE = round(4.2 * SAMPLE_RATE)  # the samples of one conversion
_TARGETS = 300  # the most speakers whom our converters imitate
_CODED_POOR_SHARE = 0.85  # the share of the `coded` shard that goes through a poor line


class Converters:
    """Builds each family when it is first needed. What takes long to make is kept in `work`."""

    def __init__(self, speech: Callable[[], Shard], work: Path, steps: int) -> None:
        self._speech, self._folder, self._steps = speech, work / "converters", steps
        self.features = Features(work / "features")
        self._built: dict[str, Converter] = {}
        self.piper = PiperVoices(self._folder, self.features, sentences=max(steps // 15, 2))

    @cached_property
    def _matcher(self) -> FrameMatcher:
        return FrameMatcher(self._speech(), self.features)

    @cached_property
    def _content(self) -> Content:
        return Content()

    @cached_property
    def targets(self) -> list[Target]:
        return choose_targets(self._speech(), _TARGETS, self._content)

    def convert(self, family: str, piece: Piece, random: np.random.Generator) -> Piece:
        label, samples = piece
        if family == CHANGER:
            changed = changers.change(samples, random)
            label = replace(label, family=family, pitch=changed.pitch, formants=changed.formants)
            return label, changed.samples
        if family in NEURAL:
            imitated, converted = self.piper.convert(family, samples, random)
        elif family == _FRAME_MATCHING:
            imitated, converted = self._matcher.convert(label.speaker, samples, random)
        else:
            if family not in self._built:
                self._built[family] = self._build(family)
            others = [target for target in self.targets if target.speaker != label.speaker]
            target = others[random.integers(len(others))]
            imitated, converted = target.speaker, self._built[family](samples, target, random)
        return replace(label, family=family, imitated=imitated), converted

    def speech_of(self, imitated: str) -> Floats:
        """The voice that a conversion's label names as its target."""
        if imitated in TARGETS:
            return np.concatenate([sound for _, sound in self.piper.speech(TARGETS[imitated])])
        speech = self._speech()
        own = [take for take in speech.takes if take.label.speaker == imitated]
        return speech.read(max(own, key=lambda take: take.length))

    def _build(self, family: str) -> Converter:
        if family == "source_filter":
            return mapping.source_filter
        torch.manual_seed(0)
        converter = autoencoders.TrainedConverter(_BOTTLENECKS[family](), self._content)
        path = self._folder / f"{family}.safetensors"
        if path.exists():
            converter.network.load_state_dict(load_file(path))
        else:
            converter.fit(self.targets, self._steps)
            self._folder.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                save_file(converter.network.state_dict(), draft)
        return converter


def pieces(speech: Shard, hours: float, random: np.random.Generator) -> Iterator[Piece]:
    """Random pieces of genuine speech, `hours` in all, in random order.

    A speaker is drawn in proportion to the square root of their seconds, counted up to 120. Nobody
    gets a second piece before everyone has one.
    """
    by_speaker: dict[str, list[Take]] = defaultdict(list)
    for take in speech.takes:
        if take.label.family == GENUINE:
            by_speaker[take.label.speaker].append(take)
    speakers = list(by_speaker.values())
    weights = np.sqrt([min(sum(take.seconds for take in takes), 120) for takes in speakers])
    chances, count = weights / weights.sum(), max(round(hours * 3600 * SAMPLE_RATE / _PIECE), 2)
    once = random.choice(len(speakers), min(count, len(speakers)), replace=False, p=chances)
    again = random.choice(len(speakers), count - len(once), p=chances)
    for index in tqdm(random.permutation(np.append(once, again)), mininterval=5):
        lengths = np.array([take.length for take in speakers[index]])
        take = speakers[index][random.choice(len(lengths), p=lengths / lengths.sum())]
        yield take.label, speech.crop(take, _PIECE, random)


def made_speech(
    kind: str, hours: float, speech: Shard, converters: Converters, seed: int
) -> Iterator[Piece]:
    """The contents of a shard. `kind` is a family, or `CODED` for genuine speech through lines."""
    random = np.random.default_rng((seed, *kind.encode()))
    made = pieces(speech, hours, random)
    if kind == CODED:
        return (lines.send(piece, _CODED_POOR_SHARE, random) for piece in made)
    converted = (converters.convert(kind, piece, random) for piece in made)
    return (lines.send(piece, lines.CONVERTED_POOR_SHARE, random) for piece in converted)
