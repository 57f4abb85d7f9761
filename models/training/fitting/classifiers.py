"""Fitting the linear detectors of converted and synthetic speech.

The method branch learns under noise and equalisation, which bury the faint marks of a good vocoder.
These detectors are fitted without that augmentation, on clips as recorded and through poor lines.
"""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from models.engines.disguise import CHANGER
from models.network import classifier
from models.training.converters.piper_voices import NEURAL
from models.training.fitting.linear import as_layer, logistic
from models.training.speech.shard import GENUINE, SYNTHETIC, Label

_STRONG_FAMILIES = ("resynthesis", "frame_matching", *NEURAL)  # any other leaks timbre
SHARES = (0.5, 0.15, 0.3, 0.05)  # of the loss, for natural, leaking, strong and synthetic speech
_ARTEFACT_RIDGE, _CLASSIFIER_RIDGE = 0.03, 0.005


def kind_of(label: Label) -> int:
    """A voice changer counts as natural here: the three-branch network detects those."""
    if label.family in (GENUINE, CHANGER):
        return classifier.NATURAL
    if label.family == SYNTHETIC:
        return classifier.SYNTHETIC
    return classifier.STRONG if label.family in _STRONG_FAMILIES else classifier.LEAKING


def fit_artefact_detector(statistics: Tensor, labels: Sequence[Label]) -> nn.Linear:
    """A model of the log-odds of conversion. It gives 0 unless both classes have clips."""
    converted = [int(kind_of(label) != classifier.NATURAL) for label in labels]
    if len(set(converted)) < 2:
        return as_layer(torch.zeros(1, statistics.shape[1]), torch.zeros(1))
    weights = clip_weights(converted, labels, (0.5, 0.5))
    both = logistic(statistics, torch.tensor(converted), weights, 2, _ARTEFACT_RIDGE)
    return as_layer(both.weight.diff(dim=0), both.bias.diff())


def fit_classifier(statistics: Tensor, labels: Sequence[Label]) -> nn.Linear:
    kinds = [kind_of(label) for label in labels]
    weights = clip_weights(kinds, labels, SHARES)
    return logistic(statistics, torch.tensor(kinds), weights, classifier.KINDS, _CLASSIFIER_RIDGE)


def clip_weights(
    classes: Sequence[int], labels: Sequence[Label], shares: Sequence[float]
) -> Tensor:
    """Each clip's weight in the loss.

    Each class gets its share. Within a class, a converter or a corpus is weighted by the square
    root of its number of clips.
    """
    groups = [(kind, _origin(label)) for kind, label in zip(classes, labels, strict=True)]
    counts = Counter(groups)
    weights, kinds = (
        torch.tensor([counts[group] ** -0.5 for group in groups]),
        torch.tensor(classes),
    )
    return weights * torch.tensor(shares)[kinds] / kinds.bincount(weights)[kinds]


def _origin(label: Label) -> tuple[str, str]:
    if label.family == GENUINE:
        return label.speaker.rpartition("/")[0], label.line
    return label.family, "" if label.family in NEURAL else label.session
