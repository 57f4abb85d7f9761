"""Fitting `Script`, so that the scripts of unrelated speech have a cosine near 0."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from models.network import wav2vec2
from models.network.script import Script
from models.training.data.clips import WholeClip

_RIDGE = 0.2


def fit_script(script: Script, clips: Sequence[WholeClip], directions: Tensor) -> None:
    runs = (
        script.runs(clip.features[:, wav2vec2.CHANNELS :].float() @ directions)
        for clip in clips
        if clip.original
    )
    totals, lengths = zip(*((each.sum(dim=0), len(each)) for each in runs), strict=True)
    sums, counts = torch.stack(totals), torch.tensor(lengths)
    script.usual = sums.sum(dim=0) / counts.sum()
    scripts = F.normalize(sums - counts[:, None] * script.usual)
    variances, axes = torch.linalg.eigh(scripts.T @ scripts)
    script.whitening = axes * (variances / variances.mean() + _RIDGE).rsqrt()
