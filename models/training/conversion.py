"""Converting every training speaker to random targets, and sending speech through codecs."""

import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from tqdm import tqdm

from models.audio import codecs
from models.converters import autoencoders, changers, mapping
from models.converters.targets import Content, Target, choose_targets
from models.engines.disguise import CHANGER
from models.errors import TrainingError
from models.training.shard import GENUINE, Label, Shard, Take
from models.units import SAMPLE_RATE, Floats

Converter = Callable[[Floats, Target, np.random.Generator], Floats]
Piece = tuple[Label, Floats]

CODED = "coded"
_BOTTLENECKS: dict[str, Callable[[], autoencoders.Bottleneck]] = {
    "instance_norm": autoencoders.InstanceNorm,
    "bottleneck": autoencoders.Quantised,
    "resynthesis": autoencoders.Recognised,
}
FAMILIES = (CHANGER, "source_filter", "frame_matching", *_BOTTLENECKS)

_PIECE = round(2.4 * SAMPLE_RATE)
_TARGETS = 500
_CODED_TOGETHER = 16  # pieces; starting a codec costs as much as running it
_CODED_SHARE = 0.4  # of converted speech
_CODECS: dict[Callable[[Floats], Floats], float] = {
    codecs.opus: 0.35,
    partial(codecs.opus, bit_rate=14_000): 0.05,
    codecs.mp3: 0.08,
    partial(codecs.telephone, subtype="GSM610"): 0.22,
    partial(codecs.telephone, subtype="ULAW"): 0.05,
    codecs.amr: 0.13,
    partial(codecs.amr, mode=2): 0.12,
}


class Converters:
    """Builds each family when it is first needed. Trained ones are kept in `folder`."""

    def __init__(self, speech: Shard, folder: Path, steps: int) -> None:
        self._speech, self._folder, self._steps = speech, folder, steps
        self._built: dict[str, Converter] = {}

    @cached_property
    def _content(self) -> Content:
        return Content()

    @cached_property
    def targets(self) -> list[Target]:
        return choose_targets(self._speech, _TARGETS, self._content)

    def convert(self, family: str, piece: Piece, random: np.random.Generator) -> Piece:
        label, samples = piece
        if family == CHANGER:
            changed = changers.change(samples, random)
            label = replace(label, family=family, pitch=changed.pitch, formants=changed.formants)
            return label, changed.samples
        if family not in self._built:
            self._built[family] = self._build(family)
        others = [target for target in self.targets if target.speaker != label.speaker]
        target = others[random.integers(len(others))]
        label = replace(label, family=family, imitated=target.speaker)
        return label, self._built[family](samples, target, random)

    def _build(self, family: str) -> Converter:
        if family == "source_filter":
            return mapping.source_filter
        if family == "frame_matching":
            return mapping.FrameMatching(self._content)
        torch.manual_seed(0)
        converter = autoencoders.TrainedConverter(_BOTTLENECKS[family](), self._content)
        path = self._folder / f"{family}.safetensors"
        if path.exists():
            converter.network.load_state_dict(load_file(path))
        else:
            converter.fit(self.targets, self._steps)
            self._folder.mkdir(parents=True, exist_ok=True)
            save_file(converter.network.state_dict(), path.with_suffix(".part"))
            path.with_suffix(".part").replace(path)
        return converter


def pieces(speech: Shard, hours: float, random: np.random.Generator) -> Iterator[Piece]:
    """Short stretches, shuffled: one of every speaker, and more by the root of their seconds."""
    by_speaker: dict[str, list[Take]] = defaultdict(list)
    for take in speech.takes:
        if take.label.family == GENUINE:
            by_speaker[take.label.speaker].append(take)
    speakers = list(by_speaker.values())
    weights = np.sqrt([min(sum(take.seconds for take in takes), 120) for takes in speakers])
    spare = max(round(hours * 3600 * SAMPLE_RATE / _PIECE) - len(speakers), 0)
    counts = 1 + random.multinomial(spare, weights / weights.sum())
    for index in tqdm(random.permutation(np.arange(len(speakers)).repeat(counts)), mininterval=5):
        lengths = np.array([take.length for take in speakers[index]])
        take = speakers[index][random.choice(len(lengths), p=lengths / lengths.sum())]
        yield take.label, speech.crop(take, _PIECE, random)


def through_codecs(
    speech: Iterator[Piece], share: float, random: np.random.Generator
) -> Iterator[Piece]:
    """Genuine and converted speech get the same codecs, or a detector would learn the codec."""
    while group := [piece for _, piece in zip(range(_CODED_TOGETHER), speech, strict=False)]:
        yield from _coded(group, random) if random.random() < share else group


def _coded(group: Sequence[Piece], random: np.random.Generator) -> Iterator[Piece]:
    codec = list(_CODECS)[random.choice(len(_CODECS), p=list(_CODECS.values()))]
    labels, clips = zip(*group, strict=True)
    try:
        joined = codec(np.concatenate(clips))
    except (FileNotFoundError, subprocess.CalledProcessError):
        raise TrainingError(
            "Training needs sox with AMR: apt install sox libsox-fmt-all. Then run it again."
        ) from None
    coded = np.split(joined, np.cumsum([len(clip) for clip in clips[:-1]]))
    return zip(labels, coded, strict=True)


def made_speech(
    kind: str, hours: float, speech: Shard, converters: Converters, seed: int
) -> Iterator[Piece]:
    """`kind` is a family, or `CODED` for genuine speech through codecs."""
    random = np.random.default_rng((seed, *kind.encode()))
    if kind == CODED:
        return through_codecs(pieces(speech, hours, random), 1.0, random)
    converted = (converters.convert(kind, piece, random) for piece in pieces(speech, hours, random))
    return through_codecs(converted, _CODED_SHARE, random)
