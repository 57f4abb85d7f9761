"""Fitting an `Adaptation` to pairs of a conversion and its source, in closed form."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, zip_longest

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from tqdm import tqdm

from models.engines.encoder import Encoder
from models.engines.heads import Heads, window_statistics
from models.errors import TrainingError
from models.network.adaptation import Adaptation
from models.network.back_end import VOICE
from models.signal.speech import LEAST_SPEECH_S
from models.training.adapting import calls
from models.training.adapting.holding_out import LEAST_FITTED
from models.training.adapting.speakers import Speaker
from models.training.fitting.linear import as_layer
from models.units import SAMPLE_RATE, Floats, Seconds

_FOLDS = 4
_PHONED = 2  # one pair in so many is heard again by telephone, as a real call would be
# A direction is halved if the converter varies along it by this many times the mean variance.
_HALVED_AT = 2.0
# A pair shares its words, which flatters the pronunciation's variation. So that isn't weighed on
# the pairs, but gets this share of the offset's weight.
_VARIATION_SHARE = 0.7
# The detector regresses on 0 for a source and 1 for a conversion. Other converters reach about
# two thirds of the way, so its threshold lies beyond that.
_DETECTOR_RIDGE, _THRESHOLD, _STEEPNESS = 1.0, 0.75, 40.0


@dataclass(frozen=True, eq=False)
class Example:
    """Each tensor has a row for the conversion, and then one for its source."""

    speaker: str
    seconds: Seconds  # 0 for a pair that is heard again by telephone
    parts: Tensor  # the timbre and the pronunciation
    statistics: Tensor  # the detector's input


def examples_of(
    speakers: Sequence[Speaker], encoder: Encoder, heads: Heads, hours: float
) -> list[Example]:
    """A pair of each speaker in turn, up to so many hours. At most 20 s of a pair is heard."""

    def hear(both: Iterable[Floats]) -> tuple[Tensor, Tensor]:
        parts, statistics = [], []
        for samples in both:
            windows = list(heads.windows(samples))
            parts.append(np.concatenate(heads.parts(windows, encoder.encode(samples))))
            statistics.append(window_statistics(windows))
        of_speaker = torch.from_numpy(np.stack(parts))[:, : heads.size.speaker_dimension]
        return of_speaker, torch.stack(statistics)

    rounds = zip_longest(*([(each.name, pair) for pair in each.pairs] for each in speakers))
    pairs, examples, left = list(filter(None, chain(*rounds))), [], hours * 3600
    for number, (name, pair) in enumerate(tqdm(pairs, "Pairs", mininterval=5)):
        both = [calls.speech_in(path)[: calls.CALL_S * SAMPLE_RATE] for path in pair]
        if (seconds := min(map(len, both)) / SAMPLE_RATE) >= LEAST_SPEECH_S:
            examples.append(clean := Example(name, seconds, *hear(both)))
            if number % _PHONED == 0:
                parts, statistics = hear(calls.by_phone(each, number // _PHONED) for each in both)
                parts[1] = clean.parts[1]  # most references are clean
                examples.append(Example(name, 0, parts, statistics))
            if (left := left - seconds) <= 0:
                break
    if (count := len({example.speaker for example in examples})) < LEAST_FITTED:
        raise TrainingError(
            f"Fitting needs conversions of {LEAST_FITTED} speakers, and only {count} could be "
            "used. Add speakers, or raise --hours."
        )
    return examples


def fit_adaptation(examples: Sequence[Example], heads: Heads) -> Adaptation:
    adaptation = Adaptation(heads.size.speaker_dimension)
    adaptation.detector = _detector(torch.cat([example.statistics for example in examples]))

    pronunciation = heads.size.pronunciation
    sizes = [*[VOICE] * len(heads.size.embeddings), pronunciation.variation, pronunciation.offset]
    parts = torch.stack([example.parts for example in examples])
    blocks = [parts[..., a:b] for a, b in pairwise(np.cumsum([0, *sizes]).tolist())]
    speakers = torch.from_numpy(np.unique([e.speaker for e in examples], return_inverse=True)[1])
    weights = _weights(blocks, speakers)
    matrix = torch.block_diag(*(w * _damping(b) for w, b in zip(weights, blocks, strict=True)))
    adaptation.query = as_layer(matrix, -matrix @ parts[:, 0].mean(dim=0))
    return adaptation


def _detector(statistics: Tensor) -> nn.Linear:
    """The rows alternate between conversions and sources.

    The ridge regression is solved over the rows, which are usually far fewer than the statistics.
    """
    mean, deviation = statistics.mean(dim=0), statistics.std(dim=0) + 1e-4
    rows, count = (statistics - mean) / deviation, len(statistics)
    gram = rows @ rows.T + _DETECTOR_RIDGE * count * torch.eye(count)
    weight = torch.linalg.solve(gram, torch.tensor([0.5, -0.5]).repeat(count // 2)) @ rows
    weight = _STEEPNESS * (weight / deviation)[None]
    return as_layer(weight, _STEEPNESS * (0.5 - _THRESHOLD) - weight @ mean)


def _damping(pairs: Tensor) -> Tensor:
    """A symmetric matrix that plays down what conversions have and their sources don't.

    `pairs` is (pair, conversion or source, dimension). The direction of the converter's mean goes
    entirely, because a longer call has more of it than the pairs had.
    """
    converted, source = (pairs - pairs.mean(dim=0)).unbind(dim=1)
    added = converted - source * (converted * source).sum() / source.square().sum()
    _, deviations, axes = torch.linalg.svd(added, full_matrices=False)
    variances = deviations.square()
    lost = variances / (variances + _HALVED_AT * variances.mean()).clamp(min=1e-12)
    identity, mean = torch.eye(pairs.shape[-1]), F.normalize(pairs[:, 0].mean(dim=0), dim=0)
    beside_mean = identity - torch.outer(mean, mean)
    return beside_mean @ (identity - axes.T * lost @ axes) @ beside_mean


def _weights(blocks: Sequence[Tensor], speakers: Tensor) -> Tensor:
    """A weight for each timbre, the variation and the offset, by linear discriminant analysis.

    It tells a conversion's own source from other speakers, by scores that are cross-validated.
    """
    own, others = [], []
    for fold in range(_FOLDS):
        tested = speakers % _FOLDS == fold
        scores = torch.stack([_scores(b[~tested], b[tested]) for b in blocks], dim=-1)
        own.append(scores.diagonal().T)
        others.append(scores[speakers[tested, None] != speakers[tested]])
    targets, strangers = torch.cat(own), torch.cat(others)
    deviations = strangers.std(dim=0)
    separation = (targets.mean(dim=0) - strangers.mean(dim=0)) / deviations
    fitted = [*range(len(blocks) - 2), -1]  # all but the variation
    weights = torch.zeros(len(blocks))
    weights[fitted] = torch.linalg.solve(strangers[:, fitted].T.corrcoef(), separation[fitted])
    weights[-2] = _VARIATION_SHARE * weights[-1]
    if weights.max() <= 0:
        raise TrainingError("Nothing of the speakers can be heard through this converter.")
    weights = weights.clamp(min=0) / deviations
    return weights / weights.max()


def _scores(fitted: Tensor, tested: Tensor) -> Tensor:
    """(conversion, source) for the tested pairs."""
    return (tested[:, 0] - fitted[:, 0].mean(dim=0)) @ _damping(fitted) @ tested[:, 1].T
