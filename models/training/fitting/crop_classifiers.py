"""Training the two networks that tell the kinds of speech apart, on crops of about half a second.

In so short a crop a network can't lean on a clip's few telling moments, or learn the clip by heart.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.network import wav2vec2
from models.network.classifier import FrameClassifier
from models.network.phase import PhaseClassifier
from models.training.data.clips import WholeClip
from models.training.fitting.classifiers import SHARES, clip_weights, kind_of
from models.training.learning.optimisers import descend
from models.training.recipe import Stage

FRAME_WIDTH, PHASE_WIDTH = 128, 32

_FRAME_CROP, _PHASE_CROP = 32, 6912  # wav2vec2's frames, and samples
_FRAME_BATCH, _PHASE_BATCH = 64, 48
_MOST_STEPS = 2800  # more don't help the phase classifier with converters that are new to it
_FRAME_RATE, _PHASE_RATE = 2e-3, 4e-3
_SCALING_BATCHES = 8  # give each feature's mean and deviation
_LABEL_SMOOTHING = 0.02

_Batches = Iterator[tuple[Tensor, Tensor]]  # crops and their kinds


def fit_frame_classifier(clips: Sequence[WholeClip]) -> FrameClassifier:
    torch.manual_seed(0)
    network = FrameClassifier(FRAME_WIDTH)
    batches = _batches(clips, _FRAME_BATCH, _frame_crop)
    sample = torch.cat([crops for crops, _ in islice(batches, _SCALING_BATCHES)])
    deviation, mean = torch.std_mean(sample[..., wav2vec2.CHANNELS :].float(), dim=(0, 1))
    network.mean.copy_(mean)
    network.deviation.copy_(deviation + 1e-3)
    _train(network, batches, _FRAME_RATE, len(clips))
    return network


def fit_phase_classifier(clips: Sequence[WholeClip]) -> PhaseClassifier:
    torch.manual_seed(0)
    network = PhaseClassifier(PHASE_WIDTH)
    batches = _batches(clips, _PHASE_BATCH, _phase_crop)
    # It learns with the kinds' prior added, and is used without: the other classifiers hold that.
    prior = torch.tensor(SHARES).log()
    network.last.bias.data.copy_(prior)
    _train(network, batches, _PHASE_RATE, len(clips))
    network.last.bias.sub_(prior)
    return network


def _batches(
    clips: Sequence[WholeClip], size: int, crop: Callable[[WholeClip], Tensor]
) -> _Batches:
    labels = [clip.label for clip in clips]
    kinds = [kind_of(label) for label in labels]
    chances = clip_weights(kinds, labels, SHARES)
    while True:
        rows = torch.multinomial(chances, size, replacement=True).tolist()
        crops = torch.stack([crop(clips[row]) for row in rows])
        yield crops, torch.tensor([kinds[row] for row in rows])


def _frame_crop(clip: WholeClip) -> Tensor:
    return _crop(clip.features, _FRAME_CROP)


def _phase_crop(clip: WholeClip) -> Tensor:
    return _crop(torch.from_numpy(clip.read()), _PHASE_CROP)


def _crop(whole: Tensor, length: int) -> Tensor:
    """Along the first axis. A shorter clip is repeated."""
    start = int(torch.randint(max(len(whole) - length, 0) + 1, ()))
    return whole[torch.arange(start, start + length) % len(whole)]


def _train(network: nn.Module, batches: _Batches, rate: float, clip_count: int) -> None:
    steps = min(clip_count, _MOST_STEPS)
    schedule = Stage(steps, {"*": 1}, optimiser="adam", learning_rate=rate, weight_decay=0.1)
    losses = (F.cross_entropy(network(x), y, label_smoothing=_LABEL_SMOOTHING) for x, y in batches)
    descend(network, losses, schedule)
    network.eval().requires_grad_(False)
