"""The clips on which pronunciation, the back end and the detector are fitted.

The three-branch network learns from random crops. These parts learn from whole clips of 2 to 12 s
instead, because wav2vec2 is too slow to run on every crop. A clip that was made from another one
keeps its speaker and utterance, and so the two are a pair.

| Shard | Holds |
| --- | --- |
| `listed` | Rows of the lists that hold converted audio, genuine ones too |
| `natural` | Pieces of the other lists' speech |
| `listed_lines`, `natural_lines` | Some of those again, through poor lines |
| `listed_phone` | Some of `listed` again, by telephone, which hides most of a converter's marks |
| `natural_babble` | Some of `natural` again, over other speakers' |
| A family of converters | Our conversions of `natural` |
| `synthetic`, `synthetic_large` | Speech made from text, by small models and by large ones |
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from numpy.random import Generator
from torch import Tensor
from tqdm import tqdm

from models.errors import TrainingError
from models.signal.lines import with_babble
from models.signal.speech import LEAST_SPEECH_S
from models.training.converters import tts
from models.training.converters.families import Converters
from models.training.recipe import ClipAmounts
from models.training.speech import lines, reading
from models.training.speech.features import Features
from models.training.speech.lists import PathsByLabel, Row, Rows
from models.training.speech.preparing import write_clips
from models.training.speech.shard import GENUINE, SYNTHETIC, Label, Piece, Shard
from models.training.speech.table import group_indices
from models.training.speech.workers import one_thread
from models.units import SAMPLE_RATE, Floats

LISTED, NATURAL = "listed", "natural"
LISTED_LINES, NATURAL_LINES = "listed_lines", "natural_lines"
LISTED_PHONE = "listed_phone"
NATURAL_BABBLE, SYNTHETIC_LARGE = "natural_babble", "synthetic_large"

_PIECE_S, _LONGEST_S = 5.5, 12  # the usual length of a `natural` clip, and the most of any other
_MOST_SESSIONS = 3  # of each speaker
_MOST_FILES = 1000  # of each session, which is far more than its few seconds need
_NATURAL_HOURS = 10  # the most of `natural` that is made, unless the recipe uses more


@dataclass(frozen=True, eq=False)
class WholeClip:
    label: Label
    original: bool  # it is genuine, and wasn't made from another clip
    read: Callable[[], Floats]
    extract_features: Features

    @property
    def features(self) -> Tensor:
        return self.extract_features(self.read())

    @property
    def recording(self) -> tuple[str, str]:
        """A key that a clip shares with the clips that were made from it."""
        return self.label.speaker, self.label.utterance


class WholeClips:
    """Each shard is made when it is first needed, and kept in `folder` for a rerun."""

    def __init__(
        self,
        genuine: Sequence[Rows],
        listed: Sequence[Rows],
        amounts: ClipAmounts,
        folder: Path,
        converters: Converters,
        workers: int = 0,
    ) -> None:
        self._genuine, self._listed, self._amounts = genuine, listed, amounts
        self._folder, self.converters, self._workers = folder, converters, workers
        self.features = converters.features
        self.names = (LISTED, NATURAL, *amounts.hours)

    @cached_property
    def clips(self) -> list[WholeClip]:
        """The clips of all shards.

        Of `natural`, only the first hours and those that have a copy.
        """
        shards = {name: self.shard(name) for name in self.names}
        copies = [t.label for name in self._amounts.hours for t in shards[name].takes]
        copied = {(label.speaker, label.utterance) for label in copies}
        last = self._amounts.natural_hours * 3600 * SAMPLE_RATE
        return [
            WholeClip(
                take.label,
                name in (LISTED, NATURAL) and take.label.family == GENUINE,
                partial(shard.read, take),
                self.features,
            )
            for name, shard in shards.items()
            for take in shard.takes
            if name != NATURAL
            or take.start + take.length <= last
            or (take.label.speaker, take.label.utterance) in copied
        ]

    def shard(self, name: str) -> Shard:
        path = self._folder / "clips" / name
        if Shard.exists(path):
            return Shard(path)
        if name == LISTED:
            listed = whole_pairs(self._listed, self._amounts.listed_rows)
            write_clips(path, listed, _net_rows, self._workers)
        else:
            made = self._contents(name, np.random.default_rng(tuple(name.encode())))
            with one_thread():
                Shard.write(path, tqdm(made, name, unit="clip", mininterval=5))
        return Shard(path)

    def _contents(self, name: str, random: Generator) -> Iterator[Piece]:
        if name == NATURAL:
            hours = max(self._amounts.natural_hours, _NATURAL_HOURS)
            return (lines.send(p, 0, random) for p in _first_hours(self._natural(random), hours))
        if name in _SYNTHESISERS:
            made = _net(_SYNTHESISERS[name](random))
        else:
            listed = name in (LISTED_LINES, LISTED_PHONE)
            made = _evenly(self.shard(LISTED if listed else NATURAL), random)
        made = _first_hours(made, self._amounts.hours[name])
        if name in (LISTED_LINES, NATURAL_LINES):
            return (lines.send(piece, 1, random) for piece in made)
        if name == LISTED_PHONE:
            return (lines.by_phone(piece, random) for piece in made)
        if name == NATURAL_BABBLE:
            return _over_babble(made, self.shard(NATURAL), random)
        if name not in _SYNTHESISERS:
            made = (self.converters.convert(name, piece, random) for piece in made)
        return (lines.send(piece, lines.CONVERTED_POOR_SHARE, random) for piece in made)

    def _natural(self, random: Generator) -> Iterator[Piece]:
        """Pieces of the genuine lists. Speakers come in random order, so any first few are fair."""
        lists = [rows.by_speaker() for rows in self._genuine]
        for speaker in random.permutation(sorted(set().union(*lists))).tolist():
            limits = (v for p, v in self._amounts.seconds.items() if fnmatchcase(speaker, p))
            least_s, most_s = next(limits, (0, 0))
            sessions = (one for own in lists if speaker in own for one in _sessions(own[speaker]))
            chosen = list(islice(sessions, _MOST_SESSIONS if most_s else 0))
            each_s = most_s / max(len(chosen), 1)
            # Pauses take up some of a recording, so more is read than is wanted.
            detector = reading.speech_detector()
            takes = [t for one in chosen for t in reading.takes(one, 1.3 * each_s, detector)]
            if sum(len(samples) for _, samples in takes) < least_s * SAMPLE_RATE:
                continue
            for label, samples in takes:
                samples = samples[: round(each_s * SAMPLE_RATE)]
                count = max(round(len(samples) / SAMPLE_RATE / _PIECE_S), 1)
                for number, piece in enumerate(np.array_split(samples, count)):
                    yield replace(label, utterance=f"{label.session} {number}"), piece


def whole_pairs(lists: Sequence[Rows], most: int) -> Sequence[Rows]:
    """At most so many of the lists' rows, at random. A recording stays with its conversions."""
    count = sum(map(len, lists))
    if count <= most:
        return lists
    pairs = np.concatenate([rows.column("pair") for rows in lists])
    pairs.partition(most)  # they are hashes, so the lowest are a fair sample
    chosen = [rows.select(rows.column("pair") < pairs[most]) for rows in lists]
    if not any(chosen):
        raise TrainingError(
            f"Over {most:,} rows share one speaker and utterance. Give each recording an utterance "
            "of its own, or raise the recipe's clips.listed_rows."
        )
    tqdm.write(f"Whole clips are made of {sum(map(len, chosen)):,} of {count:,} listed rows.")
    return chosen


def _sessions(rows: Rows) -> Iterator[PathsByLabel]:
    for own in group_indices(rows.column("session")).values():
        yield from reading.sessions(
            rows.select(own).sorted_by("recording").select(slice(_MOST_FILES))
        )


def _net_rows(rows: Iterable[Row]) -> Iterator[Piece]:
    return _net(reading.each_sound(rows))


def _net(clips: Iterable[Piece]) -> Iterator[Piece]:
    """Each clip without its pauses. Those with too little speech are dropped."""
    for label, samples in clips:
        if (speech := reading.speech_detector().find(samples)).seconds >= LEAST_SPEECH_S:
            yield label, speech.samples[: _LONGEST_S * SAMPLE_RATE]


def _by_small_models(random: Generator) -> Iterator[Piece]:
    names = [name for name in tts.PIPER_VOICES if name != tts.LARGE_PIPER_VOICE]
    for name, voice in cycle([(name, tts.Piper(name)) for name in names]):
        yield _piper_label(name), voice.speak(random.choice(tts.sentences()), random)
        if random.random() < 0.25:
            text = random.choice(tts.sentences())
            yield Label("espeak", SYNTHETIC, session="espeak-ng"), tts.espeak(text, random)


def _by_large_models(random: Generator) -> Iterator[Piece]:
    kokoro = Label("kokoro", SYNTHETIC, session="Kokoro"), tts.Kokoro().speak
    piper = _piper_label(tts.LARGE_PIPER_VOICE), tts.Piper(tts.LARGE_PIPER_VOICE).speak
    for label, speak in cycle([kokoro, kokoro, piper]):
        yield label, speak(random.choice(tts.sentences()), random)


def _piper_label(name: str) -> Label:
    return Label(f"piper/{name}", SYNTHETIC, session=f"Piper {name}")


_SYNTHESISERS = {SYNTHETIC: _by_small_models, SYNTHETIC_LARGE: _by_large_models}


def _over_babble(pieces: Iterable[Piece], crowd: Shard, random: Generator) -> Iterator[Piece]:
    for label, samples in pieces:
        others = crowd.takes.where("speaker", label.speaker.__ne__)
        chosen = random.integers(len(others), size=random.integers(3, 9))
        talkers = [crowd.read(others[index]) for index in chosen]
        mixed = with_babble(samples, talkers, random.uniform(6, 16), random)
        yield replace(label, line="babble"), mixed


def _evenly(shard: Shard, random: Generator) -> Iterator[Piece]:
    """A shard's clips in random order, without end. Genuine and converted ones take turns."""
    shuffled = [shard.takes[index] for index in random.permutation(len(shard.takes))]
    kinds = [[t for t in shuffled if (t.label.family == GENUINE) == kind] for kind in (True, False)]
    for takes in zip(*(cycle(kind) for kind in kinds if kind), strict=True):
        yield from ((take.label, shard.read(take)) for take in takes)


def _first_hours(pieces: Iterable[Piece], hours: float) -> Iterator[Piece]:
    left = hours * 3600 * SAMPLE_RATE
    for piece in pieces:
        if left <= 0:
            return
        left -= len(piece[1])
        yield piece
