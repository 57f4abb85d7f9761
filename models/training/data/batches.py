"""Training batches. A batch depends on its seed and step alone, so a resumed run repeats it."""

import gc
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple

import numpy as np
import soxr
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from models.engines.disguise import CHANGER
from models.errors import TrainingError
from models.signal.mel import HOP, MelPower
from models.signal.speech import LEVEL_DBFS, at_level
from models.training.converters.spectral import CODES
from models.training.data.mixes import kind_name
from models.training.recipe import Stage
from models.training.speech import augment
from models.training.speech.shard import GENUINE, Shard, Take, Takes
from models.training.speech.table import group_indices
from models.units import SAMPLE_RATE, Floats

UNKNOWN = -1
FRESH_METHODS = tuple(f"{code.family}/fresh" for code in CODES)  # the class of each kind of code
# Semitones of speed perturbation. For the target head, a speaker at each speed is another class.
_SPEEDS = (0.0, -1.5, 1.5)
_UNKNOWN_SHIFTS = np.nan, np.nan
_FULL_WEIGHT_S = 120  # more speech than this doesn't make a speaker likelier to be drawn


class Batch(NamedTuple):
    power: Tensor  # (batch, frame, band)
    source: Tensor  # (batch,): the class of the true speaker
    target: Tensor  # the class of the voice that the clip sounds like, or UNKNOWN
    method: Tensor  # 0 is genuine
    shifts: Tensor  # (batch, 2): semitones of pitch and formants, or NaN
    auxiliary: Tensor  # (batch,): the row with the imitated speaker's own voice, or −1
    # (conversion, 3): a row that is labelled as converted but whose power is still genuine, the row
    # that is to lend it a voice, and the kind of code.
    fresh: Tensor


@dataclass(frozen=True)
class Classes:
    speakers: tuple[str, ...]
    methods: tuple[str, ...]  # "family" for our converters, "family/origin" for the rest

    @property
    def voice_count(self) -> int:
        return len(self.speakers) * len(_SPEEDS)


def method_name(shard: str, family: str) -> str:
    """Real converters differ from our stand-ins, so a family has a class for each origin."""
    return family if family in (GENUINE, CHANGER, shard) else f"{family}/{shard}"


def classes_of(shards: Mapping[str, Shard], families: Iterable[str] = ()) -> Classes:
    """The classes of these shards, and of our `families`, which need not be made yet."""
    methods = set(families) | {
        method_name(name, family)
        for name, shard in shards.items()
        for family in shard.takes.distinct("family")
    }
    speakers = {speaker for shard in shards.values() for speaker in shard.takes.distinct("speaker")}
    return Classes(tuple(sorted(speakers)), (GENUINE, *sorted(methods - {GENUINE})))


class _Pick(NamedTuple):
    shard: str
    take: Take
    speed: int = 0  # an index of _SPEEDS
    fresh: bool = False  # it is to be converted


class Batches(torch.utils.data.Dataset[Batch]):
    """Indexed by step."""

    def __init__(
        self,
        shards: Mapping[str, Shard],
        rooms: Shard | None,
        noises: Shard | None,
        classes: Classes,
        stage: Stage,
        seed: tuple[int, ...],
        mel: MelPower,
    ) -> None:
        self._shards, self._rooms, self._noises = shards, rooms, noises
        self._stage, self._seed = stage, seed
        self._speakers = {name: k for k, name in enumerate(classes.speakers)}
        self._methods = {name: k for k, name in enumerate(classes.methods)}
        self._mel = mel
        self._codes = [k for k, code in enumerate(CODES) if code.family not in stage.without]
        shares = [self._share(pattern) for pattern in stage.mix]
        self._cumulative = self._weigh(shares)
        # The takes that may be drawn are numbered through all shares. Each run of numbers is one
        # shard's part of a share.
        runs = [run for share in shares for run in share.items()]
        self._run_shards = [name for name, _ in runs]
        self._run_ends = np.cumsum([len(takes) for _, takes in runs])
        self._rows = np.concatenate([takes.rows for _, takes in runs])
        self._own_voice = group_indices(
            np.concatenate([self._genuine_speakers(takes) for _, takes in runs])
        )
        self._own_voice.pop(UNKNOWN, None)

    def _share(self, pattern: str) -> dict[str, Takes]:
        """Each shard's takes that one key of the mix names."""

        def wanted(shard: str, family: str) -> bool:
            named = any(fnmatchcase(kind_name(shard, family), p) for p in pattern.split())
            return named and family not in self._stage.without

        def drawn(speaker: str) -> bool:
            return self._emphasis(speaker) > 0

        share = {
            name: shard.takes.where("family", partial(wanted, name)).where("speaker", drawn)
            for name, shard in self._shards.items()
        }
        if not any(share.values()):
            raise TrainingError(f"The recipe's mix names '{pattern}', but no speech matches.")
        return {name: takes for name, takes in share.items() if takes}

    def _weigh(self, shares: Sequence[Mapping[str, Takes]]) -> np.ndarray:
        """The cumulative probabilities of the takes that may be drawn.

        Within each share of the mix, a speaker is weighted by the square root of their seconds.
        """
        chances = []
        for share, amount in zip(shares, self._stage.mix.values(), strict=True):
            speakers = np.concatenate([self._classes(takes) for takes in share.values()])
            weights = np.concatenate([t.column("length") for t in share.values()]) / SAMPLE_RATE
            totals = np.bincount(speakers, weights, len(self._speakers)).tolist()
            per_second = [
                self._emphasis(speaker) * min(total, _FULL_WEIGHT_S) ** 0.5 / total if total else 0
                for speaker, total in zip(self._speakers, totals, strict=True)
            ]
            weights *= np.array(per_second)[speakers]
            chances.append(amount * weights / weights.sum())
        cumulative = np.concatenate(chances)
        np.cumsum(cumulative, out=cumulative)
        cumulative /= cumulative[-1]
        return cumulative

    def _classes(self, takes: Takes) -> np.ndarray:
        """The class of each take's speaker."""
        by_name = np.array([self._speakers.get(name, UNKNOWN) for name in takes.names], np.int32)
        return by_name[takes.column("speaker")]

    def _genuine_speakers(self, takes: Takes) -> np.ndarray:
        """As `_classes`, with UNKNOWN for converted takes."""
        genuine = np.array([name == GENUINE for name in takes.names])[takes.column("family")]
        return np.where(genuine, self._classes(takes), UNKNOWN)

    def _pick(self, number: int | np.integer) -> _Pick:
        shard = self._run_shards[self._run_ends.searchsorted(number, "right")]
        return _Pick(shard, self._shards[shard].takes[self._rows[number]])

    def _emphasis(self, speaker: str) -> float:
        return next((w for p, w in self._stage.emphasis.items() if fnmatchcase(speaker, p)), 1.0)

    def __getitem__(self, step: int) -> Batch:
        random = np.random.default_rng((*self._seed, step))
        picks, auxiliary = self._choose(random)
        power = np.stack([self._power(pick, random) for pick in picks])
        source, target, method, shifts = map(list, zip(*map(self._labels, picks), strict=True))
        fresh = list(self._fresh(picks, random))
        for row, lender, code in fresh:
            target[row], shifts[row] = target[lender], _UNKNOWN_SHIFTS
            method[row] = self._methods[FRESH_METHODS[code]]
            auxiliary[row] = lender if random.random() < self._stage.auxiliary else -1
        labels = map(torch.tensor, (source, target, method, shifts, auxiliary))
        rows = torch.tensor(fresh, dtype=torch.long).view(-1, 3)
        return Batch._make((torch.from_numpy(power), *labels, rows))

    def seed_of(self, step: int) -> int:
        """For the random numbers that torch draws in this step."""
        return int(np.random.SeedSequence((*self._seed, step)).generate_state(1)[0])

    def _fresh(
        self, picks: Sequence[_Pick], random: np.random.Generator
    ) -> Iterator[tuple[int, int, int]]:
        """The rows of `Batch.fresh`. A crop stays genuine if no other speaker can lend a voice."""
        labels = [pick.take.label for pick in picks]
        genuine = [k for k, p in enumerate(picks) if labels[k].family == GENUINE and not p.fresh]
        for row in (k for k, pick in enumerate(picks) if pick.fresh):
            if others := [k for k in genuine if labels[k].speaker != labels[row].speaker]:
                yield row, others[random.integers(len(others))], int(random.choice(self._codes))

    def _choose(self, random: np.random.Generator) -> tuple[list[_Pick], list[int]]:
        """A batch's takes, and its `Batch.auxiliary`."""
        picks: list[_Pick] = []
        auxiliary: list[int] = []
        while len(picks) < self._stage.batch:
            pick = self._pick(self._cumulative.searchsorted(random.random()))
            label = pick.take.label
            convertible = self._codes and label.family == GENUINE and not label.line
            if self._stage.fresh and convertible and random.random() < self._stage.fresh:
                pick = pick._replace(fresh=True)
            elif label.family == GENUINE and random.random() < self._stage.augmentation.speed:
                pick = pick._replace(speed=int(random.integers(1, len(_SPEEDS))))
            picks.append(pick)
            auxiliary.append(-1)
            own = self._own_voice.get(self._speakers.get(label.imitated, UNKNOWN))
            has_room = len(picks) < self._stage.batch
            if own is not None and has_room and random.random() < self._stage.auxiliary:
                auxiliary[-1:] = len(picks), -1
                picks.append(self._pick(own[random.integers(len(own))]))
        return picks, auxiliary

    def _power(self, pick: _Pick, random: np.random.Generator) -> Floats:
        power = self._mel(torch.from_numpy(self._crop(pick, random)))[: self._stage.crop_frames]
        if pick.fresh:  # it gets the lender's colour, room and noise
            return power.numpy()
        return augment.colour(power.numpy(), self._stage.augmentation, random)

    def _crop(self, pick: _Pick, random: np.random.Generator) -> Floats:
        chances, length = self._stage.augmentation, self._stage.crop_frames * HOP
        ratio = 2 ** (_SPEEDS[pick.speed] / 12)
        samples = self._shards[pick.shard].crop(pick.take, round(length * ratio) + HOP, random)
        if pick.speed:
            samples = soxr.resample(samples, SAMPLE_RATE * ratio, SAMPLE_RATE, "MQ")
        samples = samples[:length]
        if not pick.fresh and random.random() < chances.room:
            samples = augment.in_room(samples, self._rooms, random)
        if not pick.fresh and random.random() < chances.noise:
            samples = augment.with_noise(samples, self._noises, random)
        return at_level(samples, LEVEL_DBFS)

    def _labels(self, pick: _Pick) -> tuple[int, int, int, tuple[float, float]]:
        label = pick.take.label
        source = self._speakers[label.speaker]
        method = self._methods[method_name(pick.shard, label.family)]
        if label.family == GENUINE:
            shift = _SPEEDS[pick.speed]
            return source, source + pick.speed * len(self._speakers), method, (shift, shift)
        shifts = (label.pitch, label.formants) if label.pitch or label.formants else _UNKNOWN_SHIFTS
        return source, self._speakers.get(label.imitated, UNKNOWN), method, shifts


def loaded(batches: Batches, steps: range, device: torch.device, workers: int) -> Iterator[Batch]:
    """The batches of these steps, on the device."""
    pinned = device.type == "cuda"
    # A forked worker mustn't inherit garbage. Freeing one of FFmpeg's filter graphs there would
    # wait for ever for threads that the worker doesn't have.
    gc.collect()
    for batch in DataLoader(batches, None, sampler=steps, num_workers=workers, pin_memory=pinned):
        yield Batch(*(tensor.to(device, non_blocking=pinned) for tensor in batch))
