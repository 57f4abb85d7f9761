"""Converters that need no training: source-filter mapping and frame matching."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from models.signal.shifting import read_at
from models.signal.vocoder import CENTRES_HZ, Parameters, analyse, smooth, synthesise
from models.training.converters.targets import Target
from models.units import Floats


def log_pitch(parameters: Parameters) -> Tensor:
    """The log pitch of the voiced frames."""
    return parameters.pitch[parameters.voiced].log()


def pitch_like(target: Parameters, source: Parameters, random: np.random.Generator) -> Tensor:
    """The source's pitch contour, moved to the target's range.

    Real converters keep more or less of the contour, so a random share is kept, and a slow drift
    replaces the rest.
    """
    own, wanted = log_pitch(source), log_pitch(target)
    contour = source.pitch.log() - own.median()
    if random.random() < 0.6:  # the target's spread as well as its level
        contour *= (wanted.std(correction=0) / (own.std(correction=0) + 0.02)).clamp(0.4, 2)
    drift = smooth(
        smooth(torch.from_numpy(random.standard_normal(len(contour), np.float32)), 21), 9
    )
    kept = random.uniform(0.4, 1.1)
    level = wanted.median() + random.normal(0, 0.03)
    return (level + kept * contour + 0.5 * max(1 - kept, 0) * drift).exp().clamp(55, 500)


def _matrix_power(covariance: Tensor, exponent: float) -> Tensor:
    variances, directions = torch.linalg.eigh(covariance)
    return directions * variances.clamp(min=1e-6) ** exponent @ directions.T


def source_filter(samples: Floats, target: Target, random: np.random.Generator) -> Floats:
    """Scale the vocal tract, then move the envelope's mean and covariance to the target's."""
    source, wanted = analyse(samples), target.parameters.envelope
    rise = log_pitch(target.parameters).median() - log_pitch(source).median()
    # The formants move by a quarter as much as the pitch, on a log scale.
    tract = float((0.25 * rise).exp()) * random.uniform(0.95, 1.05)
    origins = np.interp(CENTRES_HZ / tract, CENTRES_HZ, np.arange(len(CENTRES_HZ)))
    envelope = read_at(source.envelope, torch.tensor(origins, dtype=torch.float32))
    ridge = 0.3 * torch.eye(envelope.shape[1])
    own, theirs = envelope.T.cov() + ridge, wanted.T.cov() + ridge
    root, inverse_root = _matrix_power(own, 0.5), _matrix_power(own, -0.5)
    # This is the optimal transport map between two Gaussians with those covariances.
    transport = inverse_root @ _matrix_power(root @ theirs @ root, 0.5) @ inverse_root
    mapped = (envelope - envelope.mean(0)) @ transport + wanted.mean(0)
    pitch = pitch_like(target.parameters, source, random)
    return synthesise(Parameters(mapped, pitch, source.voiced), random)


def frame_matching(
    samples: Floats,
    content: Tensor,
    target: Parameters,
    target_content: Tensor,
    random: np.random.Generator,
) -> Floats:
    """Each frame becomes the mean of the target's nearest frames in content, as in kNN-VC.

    Content has one frame for every two of the vocoder's.
    """
    source = analyse(samples)
    similarity = F.normalize(content) @ F.normalize(target_content).T
    nearest = similarity.float().topk(int(random.integers(2, 5))).indices
    frames = torch.arange(len(source.pitch))
    rows = 2 * nearest[(frames // 2).clamp(max=len(nearest) - 1)] + (frames % 2)[:, None]
    envelope = target.envelope[rows].mean(dim=1)
    envelope = F.avg_pool1d(envelope.T, 3, 1, 1, count_include_pad=False).T
    pitch = pitch_like(target, source, random)
    if random.random() < 0.5:  # take the pitch from the matched frames too
        pitch = smooth(target.pitch[rows].median(dim=1).values, 11)
    return synthesise(Parameters(envelope, pitch, source.voiced), random)
