"""Fitting `Pronunciation`: directions from pairs, sounds from frames, and axes from speakers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import scipy.linalg
import torch
from torch import Tensor
from torch.nn import functional as F
from tqdm import tqdm

from models.errors import TrainingError
from models.network import wav2vec2
from models.network.pronunciation import Pronunciation, PronunciationSize, Sums
from models.training.converters.neural import content_of
from models.training.converters.piper_voices import NEURAL
from models.training.data.clips import WholeClip
from models.training.fitting.alignment import align
from models.training.speech.shard import GENUINE, SYNTHETIC, Label

# The least mean cosine of a usable pair, and the least of a usable frame in it.
_ALIGNED_CLIP, _ALIGNED_FRAME = 0.62, 0.25
_FRAME_STRIDE = 2  # neighbouring frames say nearly the same
_RIDGE = 0.02
_CLUSTERED_CLIPS, _ROUNDS = 1000, 12  # for k-means
# Clips: a smaller group is left out, and the mean of one of 40 is halved.
_LEAST_GROUP, _SMALL_GROUP = 12, 40
_CONVERTER_DIRECTIONS = 3  # how many of the nuisance directions come from converters
_VARIATION_RIDGE, _OFFSET_RIDGE = 2.0, 0.5

Pair = tuple[WholeClip, WholeClip]  # a clip, and the recording that it was made from


def fit_pronunciation(clips: Sequence[WholeClip], size: PronunciationSize) -> Pronunciation:
    people = [clip for clip in clips if clip.label.family != SYNTHETIC]
    network, pairs = Pronunciation(size), pairs_among(people)
    network.directions = reliable_directions(pairs, size.directions).half().float()
    fit_sounds(network, people)
    sums = {
        clip: network.sums(_layers(clip) @ network.directions)
        for clip in tqdm(people, "Pronunciation", unit="clip", mininterval=5)
    }
    fit_axes(network, sums, pairs)
    fit_nuisances(network, {clip: network.uncompensated(each) for clip, each in sums.items()})
    return network


def pairs_among(clips: Sequence[WholeClip]) -> list[Pair]:
    """Each clip that was made from another of these clips, with that original."""
    originals = {clip.recording: clip for clip in clips if clip.original and clip.label.utterance}
    return [
        (c, originals[c.recording]) for c in clips if not c.original and c.recording in originals
    ]


def reliable_directions(pairs: Iterable[Pair], count: int) -> Tensor:
    """The directions along which the aligned frames of a copy and its source agree most.

    They maximise the variance of the two frames' sum against that of their difference. Each is
    scaled to unit variance, and then by the square root of the correlation along it.
    """
    together, apart = (np.zeros((wav2vec2.FEATURES,) * 2, np.float32) for _ in range(2))
    frames = 0
    waiting: list[tuple[Tensor, Tensor]] = []

    def add() -> None:
        copy, source = (torch.cat(side).numpy() for side in zip(*waiting, strict=True))
        for total, rows in ((together, copy + source), (apart, copy - source)):
            total += rows.T @ rows
        waiting.clear()

    for pair in tqdm(pairs, "Pairs", mininterval=5):
        copy, source = (layers - layers.mean(dim=0) for layers in map(_layers, pair))
        path, cosines = align(content_of(copy), content_of(source))
        if cosines.mean() >= _ALIGNED_CLIP:
            rows = np.flatnonzero(cosines > _ALIGNED_FRAME)[::_FRAME_STRIDE]
            frames += len(rows)
            if len(waiting) == 40:  # fewer, larger products are faster
                add()
            waiting.append((copy[rows], source[path[rows]]))
    if not frames:
        raise TrainingError(
            "Pronunciation is learnt from conversions that align with their source, and there are "
            "none. Give a list with `utterance`, or the recipe hours of a converter."
        )
    add()
    ridge = _RIDGE * apart.diagonal().mean() * np.eye(len(apart), dtype=np.float32)
    directions = scipy.linalg.eigh(together, apart + ridge)[1][:, ::-1][:, :count]
    sums, differences = ((directions * (m @ directions)).sum(0) / frames for m in (together, apart))
    reliability = ((sums - differences) / (sums + differences)).clip(min=0)
    return torch.from_numpy(directions * np.sqrt(reliability * 4 / (sums + differences)))


def fit_sounds(network: Pronunciation, clips: Sequence[WholeClip]) -> None:
    """Find the sounds by k-means on a sample of the frames, and each sound's usual frame."""
    random = np.random.default_rng(0)
    sample = [_layers(clips[k]) for k in random.permutation(len(clips))[:_CLUSTERED_CLIPS]]
    means = torch.stack([layers.mean(dim=0) for layers in sample])
    frames = torch.cat([layers[::4] - mean for layers, mean in zip(sample, means, strict=True)])
    frames = frames @ network.directions
    points = frames[:, : network.size.sound_directions]
    centres = points[random.integers(len(points), size=network.size.sounds)]
    for _ in range(_ROUNDS):
        members = F.one_hot(torch.cdist(points, centres).argmin(dim=1), len(centres)).float()
        centres = (members.T @ points + centres) / (members.sum(dim=0)[:, None] + 1)
    network.centres = centres
    shares = network.sounds(frames)
    network.usual = shares.T @ frames / (shares.sum(dim=0)[:, None] + 1)
    network.usual_offset = means.mean(dim=0) @ network.directions


def fit_axes(network: Pronunciation, sums: dict[WholeClip, Sums], pairs: Sequence[Pair]) -> None:
    """Find the axes that one speaker's recordings share, and that converters and lines keep."""
    size = network.size
    variations = {clip: _unit(each.variation) for clip, each in sums.items()}
    offsets = {clip: _unit(each.offset[None]) for clip, each in sums.items()}
    network.offset_axes = _axes(offsets, pairs, size.offset, _OFFSET_RIDGE)[0]
    axes, strengths = _axes(variations, pairs, network.variation_axes.shape[1], _VARIATION_RIDGE)
    one, other = (half @ axes for half in _halves(variations))
    contrast_axes, contrast_strengths = _largest(_shared(one.mT, other.mT), size.contrasts)
    network.variation_axes, network.contrast_axes = axes, contrast_axes
    products = torch.outer(contrast_strengths.clamp(min=0), strengths.clamp(min=0))
    network.kept = products.flatten().topk(size.variation).indices


def fit_nuisances(network: Pronunciation, vectors: dict[WholeClip, Tensor]) -> None:
    """Find the directions in which corpora differ, then the main ones in which converters do."""
    network.centre = torch.stack(list(vectors.values())).mean(dim=0)
    corpora, converters = defaultdict(list), defaultdict(list)
    for clip, vector in vectors.items():
        if clip.original:
            corpora[clip.label.speaker.rpartition("/")[0]].append(vector - network.centre)
        elif clip.label.family != GENUINE:
            converters[_converter(clip.label)].append(vector - network.centre)
    found, most = network.nuisance[:0], len(network.nuisance) - _CONVERTER_DIRECTIONS
    for groups, count in ((corpora, most), (converters, _CONVERTER_DIRECTIONS)):
        # The mean of a small group is mostly noise, so it is shrunk or left out.
        large = [group for group in groups.values() if len(group) >= _LEAST_GROUP]
        if len(large) > 1:
            means = torch.stack(
                [torch.stack(g).sum(dim=0) / (len(g) + _SMALL_GROUP) for g in large]
            )
            means -= means @ found.T @ found
            found = torch.cat([found, torch.linalg.svd(means, full_matrices=False).Vh[:count]])
    network.nuisance[: len(found)] = found


def _axes(
    matrices: dict[WholeClip, Tensor], pairs: Sequence[Pair], count: int, ridge: float
) -> tuple[Tensor, Tensor]:
    """Axes for the matrices' rows, strongest first, and their strengths.

    After whitening against what changes within a pair, they maximise the covariance between two
    halves of a speaker's recordings.
    """
    changes = torch.stack([matrices[copy] - matrices[source] for copy, source in pairs])
    changes -= changes.mean(dim=0)
    variances, directions = torch.linalg.eigh(_shared(changes, changes))
    whitening = directions * (variances / variances.mean() + ridge).rsqrt()
    axes, strengths = _largest(whitening.T @ _shared(*_halves(matrices)) @ whitening, count)
    return whitening @ axes, strengths


def _halves(matrices: dict[WholeClip, Tensor]) -> tuple[Tensor, Tensor]:
    """Sums over two disjoint halves of each speaker's genuine recordings, split in two ways."""
    by_speaker = defaultdict(list)
    for clip, matrix in matrices.items():
        if clip.original and clip.label.family == GENUINE:
            by_speaker[clip.label.speaker].append(matrix)
    halves = [
        [torch.stack(half).sum(dim=0) / len(half) ** 0.5 for half in split]
        for own in by_speaker.values()
        if len(own) > 1
        for split in ((own[::2], own[1::2]), (own[: len(own) // 2], own[len(own) // 2 :]))
    ]
    one, other = (torch.stack(side) for side in zip(*halves, strict=True))
    return one - one.mean(dim=0), other - other.mean(dim=0)


def _shared(one: Tensor, other: Tensor) -> Tensor:
    """The symmetrised cross-covariance of the rows of two stacks of matrices."""
    covariance = one.flatten(0, 1).T @ other.flatten(0, 1) / len(one)
    return (covariance + covariance.T) / 2


def _largest(matrix: Tensor, count: int) -> tuple[Tensor, Tensor]:
    values, vectors = torch.linalg.eigh(matrix)
    return vectors.flip(1)[:, :count], values.flip(0)[:count]


def _unit(matrix: Tensor) -> Tensor:
    return matrix / matrix.norm().clamp(min=1e-12)


def _layers(clip: WholeClip) -> Tensor:
    return clip.features[:, wav2vec2.CHANNELS :].float()


def _converter(label: Label) -> str:
    """A list's converter by its name, and a neural one of ours by its family and vocoder."""
    return f"{label.family} {label.imitated}" if label.family in NEURAL else label.session
