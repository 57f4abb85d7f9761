"""Trains the overlap detector on mixtures of training speakers, and replaces its weights.

SHARDS is the `shards` folder of a training run, with its speech, rooms and noises. The detector
reads the bundled Trident network's features, so train it again when those weights change.
"""

from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
import torch
from numpy.random import Generator
from safetensors.torch import save_file
from scipy.ndimage import maximum_filter1d
from torch import Tensor
from torch.nn import functional as F
from tqdm import trange

from models.diarisation.overlap import WEIGHTS, OverlapDetector
from models.engines.trident import load_networks
from models.model import bundled_model
from models.network.packing import pack
from models.network.precision import mixed_precision
from models.signal import lines
from models.signal.mel import HOP
from models.signal.speech import LEVEL_DBFS, at_level
from models.training.data.dataset import SPEECH
from models.training.speech import augment
from models.training.speech.lists import NOISES, ROOMS
from models.training.speech.shard import Shard, Take
from models.units import SAMPLE_RATE, Floats

_FRAME = 4 * HOP  # samples, for each frame of the features: 40 ms
_FRAMES = 200  # of a mixture
_TURN, _INTERJECTION, _GAP = (15, 110), (6, 40), (-25, 8)  # frames; a gap below 0 is overlap
_QUIETEST_DB = -12  # of a speaker, against the loudest
_PAUSE_DB, _PAUSE = -18, 7  # speech pauses where it is this far below its level, for these frames
_AUDIBLE_DB = -15  # of the second voice in a frame, against the first
_OVER_BABBLE_DB = (6, 20)
_MOST_TAKE_S = 60  # a longer take is drawn no more often
_CODEC_SHARES = {"": 0.5, "G.711": 0.25, "GSM-FR": 0.15, "Opus 24k": 0.06, "Opus 8k": 0.04}
_EPOCHS, _BATCH = 5, 16


@click.command(help=__doc__)
@click.argument("shards", type=click.Path(exists=True, path_type=Path))
@click.option("--mixtures", default=3200, show_default=True, help="Of eight seconds each.")
def main(shards: Path, mixtures: int) -> None:
    if not all(Shard.exists(shards / name) for name in (SPEECH, ROOMS, NOISES)):
        raise click.ClickException(f"{shards} is not the shards folder of a training run.")
    sets = examples(shards, mixtures), examples(shards, mixtures // 8, babble=True)
    network = trained(*map(torch.cat, zip(*sets, strict=True)))
    save_file(network.half().state_dict(), WEIGHTS)


@torch.no_grad()
def examples(shards: Path, count: int, babble: bool = False) -> tuple[Tensor, Tensor]:
    """Features as `Encoder.by_segment` gives them, (mixture, frame, feature), and their targets.

    With `babble`, a crowd talks in the background. That is noise, and doesn't count as overlap.
    """
    speech, rooms, noises = (Shard(shards / name) for name in (SPEECH, ROOMS, NOISES))
    if len(speech.takes.distinct("speaker")) < 3:
        raise click.ClickException(f"{shards} needs at least three training speakers.")
    encoder, _ = load_networks(bundled_model("trident"))
    random = np.random.default_rng(int(babble))
    pack(encoder.network)
    features = torch.empty(count, _FRAMES, encoder.network.size.features, dtype=torch.bfloat16)
    targets, casts = torch.empty(count, _FRAMES, 2), _casts(speech, random)
    for index in trange(count, mininterval=20):
        tracks = _tracks(speech, next(casts), random)
        samples = tracks.sum(axis=0).ravel()
        if babble:
            crowd = [take for _ in range(3) for take in next(casts)]
            talkers = [speech.crop(take, len(samples), random) for take in crowd]
            samples = lines.with_babble(samples, talkers, random.uniform(*_OVER_BABBLE_DB), random)
        samples = _recorded(samples, rooms, noises, random)
        targets[index] = torch.from_numpy(_targets(tracks))
        with torch.inference_mode(), mixed_precision(features.device):
            power = encoder.mel(torch.from_numpy(samples))[None, : 4 * _FRAMES]
            heard = F.avg_pool2d(encoder.network.features(power), (2, 1))[0]
        features[index] = heard
    return features, targets


def trained(features: Tensor, targets: Tensor) -> OverlapDetector:
    torch.manual_seed(0)
    network = OverlapDetector(features.shape[-1])
    some = features[:200].flatten(0, 1).float()
    network.mean.copy_(some.mean(dim=0))
    network.deviation.copy_(some.std(dim=0) + 1e-3)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    batches = -(-len(targets) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 4e-3, _EPOCHS * batches, pct_start=0.1
    )
    for _ in range(_EPOCHS):
        for rows in torch.randperm(len(targets)).tensor_split(batches):
            with mixed_precision(features.device):
                odds = network(features[rows].float())
            optimiser.zero_grad()
            F.binary_cross_entropy_with_logits(odds.float(), targets[rows]).backward()
            optimiser.step()
            schedule.step()
    return network.eval()


def _casts(speech: Shard, random: Generator) -> Iterator[list[Take]]:
    """The takes of one, two or three different speakers for each mixture."""
    weights = np.minimum(speech.takes.column("length") / SAMPLE_RATE, _MOST_TAKE_S)
    while True:
        drawn = random.choice(
            len(weights), random.choice([1, 2, 2, 2, 3]), p=weights / weights.sum()
        )
        yield list({speech.takes[k].label.speaker: speech.takes[k] for k in drawn}.values())


def _tracks(speech: Shard, cast: list[Take], random: Generator) -> Floats:
    """(speaker, frame, sample): turns that may overlap, and short words during another's turn.

    A lone speaker's turns are spliced too, or the detector would learn to hear a splice.
    """
    tracks = np.zeros((3, _FRAMES, _FRAME), np.float32)
    levels_db = random.uniform(_QUIETEST_DB, 0, len(cast))

    def draw(low: int, high: int) -> int:
        return int(random.integers(low, high))

    def say(who: int, start: int, length: int) -> None:
        place = tracks[who, start : start + length].reshape(-1)
        fade = (np.minimum(np.arange(len(place)), np.arange(len(place))[::-1]) / HOP).clip(max=1)
        gain = 10 ** ((levels_db[who] + random.uniform(-3, 3)) / 20)
        place[:] = speech.crop(cast[who], len(place), random) * fade * gain

    start, who = 0, 0
    while start < _FRAMES:
        length, other = draw(*_TURN), draw(1, max(len(cast), 2))
        say(who, start, length)
        if len(cast) > 1 and random.random() < 0.6:
            at = min(start + draw(0, length), _FRAMES - 1)
            say((who + other) % len(cast), at, draw(*_INTERJECTION))
        start += max(length + draw(*_GAP), 5)
        who = (who + draw(1, max(len(cast), 2))) % len(cast)
    return tracks


def _targets(tracks: Floats) -> Floats:
    """(frame, 2): whether several are speaking, and whether a second voice is audible just then."""
    power = tracks.var(axis=2)
    levels = power.sum(axis=1, keepdims=True) / (power > 0).sum(axis=1, keepdims=True).clip(min=1)
    loud = power > levels * 10 ** (_PAUSE_DB / 10)
    several = (maximum_filter1d(loud, _PAUSE) & (power > 0)).sum(axis=0) > 1
    *_, second, first = np.sort(power, axis=0)
    audible = (loud.sum(axis=0) > 1) & (second > first * 10 ** (_AUDIBLE_DB / 10))
    return np.stack([several, audible], axis=1).astype(np.float32)


def _recorded(samples: Floats, rooms: Shard, noises: Shard, random: Generator) -> Floats:
    """All the speakers in one room, with one noise, and over one line."""
    if random.random() < 0.5:
        samples = augment.in_room(samples, rooms if rooms.takes else None, random)
    if random.random() < 0.3:
        samples = augment.with_noise(samples, noises if noises.takes else None, random)
    codec = random.choice(list(_CODEC_SHARES), p=list(_CODEC_SHARES.values()))
    hum = at_level(lines.background(len(samples), random), LEVEL_DBFS - random.uniform(12, 45))
    samples = at_level(samples, LEVEL_DBFS) + hum
    sent = lines.through(codec, np.pad(samples, (0, _FRAME)), random) if codec else samples
    return at_level(sent[: len(samples)], LEVEL_DBFS + random.uniform(-6, 4)).astype(np.float32)


if __name__ == "__main__":
    main()
