"""The networks that tell the kinds of speech apart."""

from functools import partial

import numpy as np
import pytest
import torch

from models.network import wav2vec2
from models.network.classifier import NATURAL, STRONG
from models.network.phase import phase_planes
from models.training.data.clips import WholeClip
from models.training.fitting import crop_classifiers
from models.training.speech.shard import Label

LABELS = {NATURAL: Label("a"), STRONG: Label("a", "resynthesis")}


@pytest.fixture(autouse=True)
def small(monkeypatch):
    for name, value in {"_PHASE_BATCH": 8, "_FRAME_BATCH": 8, "PHASE_WIDTH": 8}.items():
        monkeypatch.setattr(crop_classifiers, name, value)


def voice(kind, seed):
    """Harmonics of equal strength in both kinds. Only a vocoder's wander in their phase."""
    random, times = np.random.default_rng(seed), np.arange(8000) / 16_000
    angles = 2 * np.pi * random.uniform(120, 240) * np.arange(1, 16)[:, None] * times
    if kind == STRONG:
        angles += random.normal(0, 0.08, angles.shape).cumsum(axis=1)
    return (np.sin(angles).sum(axis=0) + random.normal(0, 0.3, 8000)).astype(np.float32)


def features(kind, seed):
    """A mark whose sign follows the sound, so that the clip's mean doesn't show it."""
    frames = torch.randn(
        40, wav2vec2.CHANNELS + wav2vec2.FEATURES, generator=torch.Generator().manual_seed(seed)
    )
    frames[:, -1000:] += 2 * (kind == STRONG) * (-1) ** torch.arange(40)[:, None]
    return frames


def evidence(network, make):
    """The log-odds of a strong converter, for new clips of each kind."""
    batches = ([torch.as_tensor(make(kind, seed)) for seed in range(900, 905)] for kind in LABELS)
    logits = (network(torch.stack(batch)) for batch in batches)
    return [each[:, STRONG] - each[:, NATURAL] for each in logits]


def test_the_phase_classifier_learns_to_hear_wandering_harmonics():
    clips = [
        WholeClip(label, True, partial(voice, kind, seed), None)
        for kind, label in LABELS.items()
        for seed in range(20)
    ]
    natural, converted = evidence(crop_classifiers.fit_phase_classifier(clips), voice)
    assert natural.max() < 0 < converted.min()


def test_the_frame_classifier_learns_a_mark_that_a_mean_would_hide():
    clips = [
        WholeClip(label, True, partial(int, seed), partial(features, kind))
        for kind, label in LABELS.items()
        for seed in range(40)
    ]
    natural, converted = evidence(crop_classifiers.fit_frame_classifier(clips), features)
    assert natural.max() < 0 < converted.min()


def test_neither_gain_nor_polarity_nor_silence_upsets_the_phase():
    samples = torch.from_numpy(voice(NATURAL, 0))[None]
    torch.testing.assert_close(
        phase_planes(-0.02 * samples), phase_planes(samples), atol=0.02, rtol=0
    )
    assert not phase_planes(0 * samples).isnan().any()
