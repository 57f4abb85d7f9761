"""Fitting the back end, and the estimate of degradation, to clips and their copies over lines."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from models.network.back_end import SURROUNDINGS, VOICE, BackEnd
from models.training.data.clips import WholeClip
from models.training.fitting.linear import as_layer, least_squares
from models.training.fitting.pronunciation import pairs_among
from models.training.speech.shard import GENUINE

_RECOVERED = 2  # the recovered voice's index among the embeddings
_SHIFT_RIDGE, _WHITENING_RIDGE, _LEVELLING_RIDGE, _DEGRADATION_RIDGE = 1.0, 3.0, 3.0, 0.3


def fit_back_end(
    clips: Sequence[WholeClip], embeddings: Sequence[Tensor], statistics: Tensor
) -> tuple[BackEnd, nn.Linear]:
    """The back end, and a linear model of `Voiceprint.degradation`.

    The tensors have a row for each clip. A *copy* is a genuine clip sent through a line.
    """
    rows = {clip: row for row, clip in enumerate(clips)}
    genuine = [clip for clip in clips if clip.label.family == GENUINE]
    pairs = pairs_among(genuine)
    conversions = [pair for pair in pairs_among(clips) if pair[0].label.family != GENUINE]
    copies, sources = ([rows[pair[side]] for pair in pairs] for side in (0, 1))
    converted, unconverted = ([rows[pair[side]] for pair in conversions] for side in (0, 1))
    originals = [row for clip, row in rows.items() if clip.original]
    by_speaker = defaultdict(list)
    for clip in genuine:
        by_speaker[clip.label.speaker].append(rows[clip])

    def of_copies(wanted: Tensor, ridge: float) -> nn.Linear:
        """A model that gives these values for the copies, and 0 for their sources."""
        return least_squares(statistics[copies + sources], torch.cat([wanted, 0 * wanted]), ridge)

    sizes, joined = [each.shape[1] for each in embeddings], torch.cat(list(embeddings), dim=1)
    back_end = BackEnd(statistics.shape[1], sizes).requires_grad_(False)
    back_end.shift = of_copies(joined[copies] - joined[sources], _SHIFT_RIDGE)
    shifts = back_end.shift(statistics)
    back_end.shift_axes = _largest(shifts[copies].T @ shifts[copies], SURROUNDINGS - 1)
    for index, voices in enumerate((joined - shifts).split(sizes, dim=1)):
        within = torch.cat([voices[own] - voices[own].mean(dim=0) for own in by_speaker.values()])
        variations = [within, voices[copies] - voices[sources]]
        if index == _RECOVERED and conversions:  # only this voice should survive a conversion
            variations.append(voices[converted] - voices[unconverted])
        back_end.projections[index] = _projection(voices[originals], variations)

    losses = [1 - (v[copies] * v[sources]).sum(dim=1) for v in back_end(joined, statistics)]
    lines = [copy.label.line for copy, _ in pairs]
    # One clip's loss depends on its length too, so each gets the mean of its line.
    same_line = torch.tensor([[one == other for other in lines] for one in lines]).float()
    typical = same_line @ torch.stack(losses).mean(dim=0) / same_line.sum(dim=1)
    return back_end, of_copies(typical[:, None], _DEGRADATION_RIDGE)


def _projection(voices: Tensor, variations: Sequence[Tensor]) -> nn.Linear:
    """Whiten against these unwanted variations, and keep the voices' principal directions.

    Those are levelled a little, or the first few, which mostly tell the sex, outweigh the rest.
    """
    covariance = torch.stack([each.T @ each / each.square().sum() for each in variations]).sum(0)
    whitening = _whitening(covariance, _WHITENING_RIDGE)
    kept = whitening @ _largest((voices @ whitening).T.cov(), VOICE)
    weight = (kept @ _whitening((voices @ kept).T.cov(), _LEVELLING_RIDGE)).T
    return as_layer(weight, -weight @ voices.mean(dim=0))


def _whitening(covariance: Tensor, ridge: float) -> Tensor:
    variances, directions = torch.linalg.eigh(covariance)
    return directions * (variances / variances.mean() + ridge).rsqrt()


def _largest(covariance: Tensor, count: int) -> Tensor:
    return torch.linalg.eigh(covariance)[1].flip(1)[:, :count]
