"""Converting every training speaker to random targets, and sending speech through codecs."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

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
from models.training.speech.shard import (
    GENUINE,
    Piece,
    Shard,
    ShardWriter,
    Takes,
    longest_of,
    seconds_of,
)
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
_SAVED_PIECES = 50  # an interruption loses at most so many
_TARGETS = 300  # the most speakers whom our converters imitate
_CODED_POOR_SHARE = 0.85  # the share of the `coded` shard that goes through a poor line


class Converters:
    """Builds each family when it is first needed. What takes long to make is kept in `work`."""

    def __init__(self, speech: Callable[[], Shard], work: Path, steps: int) -> None:
        self.speech, self._folder, self._steps = speech, work / "converters", steps
        self.features = Features(work / "features")
        self._built: dict[str, Converter] = {}
        self.piper = PiperVoices(self._folder, self.features, sentences=max(steps // 15, 2))

    @cached_property
    def _matcher(self) -> FrameMatcher:
        return FrameMatcher(self.speech(), self.features)

    @cached_property
    def _content(self) -> Content:
        return Content()

    @cached_property
    def targets(self) -> list[Target]:
        return choose_targets(self.speech(), _TARGETS, self._content)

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
        speech = self.speech()
        return speech.read(longest_of(speech.takes.where("speaker", imitated.__eq__)))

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


def _speakers(speech: Shard, hours: float, random: np.random.Generator) -> list[Takes]:
    """A speaker's genuine takes for each of the pieces that make `hours`, in random order.

    A speaker is drawn in proportion to the square root of their seconds, counted up to 120. Nobody
    gets a second piece before everyone has one.
    """
    speakers = list(speech.takes.where("family", GENUINE.__eq__).by_speaker().values())
    weights = np.sqrt([min(seconds_of(takes), 120) for takes in speakers])
    chances, count = weights / weights.sum(), max(round(hours * 3600 * SAMPLE_RATE / _PIECE), 2)
    once = random.choice(len(speakers), min(count, len(speakers)), replace=False, p=chances)
    again = random.choice(len(speakers), count - len(once), p=chances)
    return [speakers[index] for index in random.permutation(np.append(once, again))]


def made_speech(
    kind: str,
    hours: float,
    speech: Shard,
    converters: Converters,
    seed: int,
    draw: int = 0,
    progress: dict[str, Any] | None = None,
) -> Iterator[Piece]:
    """The contents of a shard. `kind` is a family, or `CODED` for genuine speech through lines.

    Each `draw` gives other pieces. `progress` is kept up to date, and a later call resumes from it.
    """
    progress = {} if progress is None else progress
    random = np.random.default_rng((seed, *kind.encode(), *([draw] if draw else [])))
    speakers, done = _speakers(speech, hours, random), progress.get("pieces", 0)
    if done:
        random.bit_generator.state = progress["random"]
    for takes in tqdm(speakers[done:], kind, len(speakers), initial=done, mininterval=5):
        lengths = takes.column("length")
        take = takes[random.choice(len(lengths), p=lengths / lengths.sum(dtype=np.int64))]
        piece = take.label, speech.crop(take, _PIECE, random)
        if kind == CODED:
            piece = lines.send(piece, _CODED_POOR_SHARE, random)
        else:
            piece = converters.convert(kind, piece, random)
            piece = lines.send(piece, lines.CONVERTED_POOR_SHARE, random)
        done += 1
        progress.update(pieces=done, random=random.bit_generator.state)
        yield piece


def write_made_speech(
    path: Path, kind: str, hours: float, converters: Converters, seed: int, draw: int
) -> None:
    """Write `made_speech` as a shard, or the rest of one that was interrupted."""
    with ShardWriter(path) as writer:
        speech = converters.speech()
        made = made_speech(kind, hours, speech, converters, seed, draw, writer.notes)
        for count, piece in enumerate(made, 1):
            writer.add(piece)
            if count % _SAVED_PIECES == 0:
                writer.save()
        writer.finish()
