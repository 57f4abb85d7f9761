"""The arithmetic of the heads, at toy size and with random weights."""

import numpy as np
import pytest
import torch

from models.engines.encoder import Encoding
from models.engines.heads import Heads, HeadsSize, WindowSummary
from models.engines.trident import with_penalty
from models.network.back_end import SURROUNDINGS
from models.network.pronunciation import PronunciationSize, Sums
from models.voiceprint import unit

PRONUNCIATION = PronunciationSize(
    directions=12, sounds=3, sound_directions=4, contrasts=2, variation=6, offset=4, nuisances=1
)
SIZE = HeadsSize(PRONUNCIATION, statistics=5, embeddings=(2, 2, 2), cohort=50)
CLEAN, ROOM, LINE = np.eye(SURROUNDINGS, dtype=np.float32)[[-1, 0, 1]]


@pytest.fixture
def heads():
    torch.manual_seed(0)
    heads = Heads(SIZE)
    for buffer in heads.buffers():
        if buffer.is_floating_point():
            buffer.normal_()
    heads.pronunciation.kept.copy_(torch.arange(PRONUNCIATION.variation))
    heads.pronunciation.nuisance.zero_()
    return heads


def test_the_sums_of_a_clip_said_twice_are_twice_its_sums(heads):
    frames = torch.randn(30, PRONUNCIATION.directions)
    once, twice = (heads.pronunciation.sums(each) for each in (frames, frames.repeat(2, 1)))
    torch.testing.assert_close(twice, Sums(2 * once.variation, 2 * once.offset))


def test_the_pronunciation_of_two_clips_is_that_of_their_added_sums(heads):
    short, long = (heads.pronunciation.sums(torch.randn(frames, 12)) for frames in (20, 60))
    voices = np.ones((3, 2), np.float32)
    encoding = Encoding(*voices, None, None, 0.0, np.ones(SIZE.statistics, np.float32))

    def pronunciation(*sums):
        return heads.parts([WindowSummary(each, None, None) for each in sums], encoding)[3]

    added = Sums(short.variation + long.variation, short.offset + long.offset)
    assert pronunciation(short, long) == pytest.approx(heads.pronunciation.embed(added), abs=1e-6)
    assert pronunciation(short, long) != pytest.approx(pronunciation(long), abs=1e-3)


def queries():
    """Two of different lengths. As in an engine's, their surroundings have no weight."""
    found = np.random.default_rng(0).normal(size=(2, SIZE.dimension)) * [[1], [30]]
    found[:, -SURROUNDINGS:] = 0
    return found.astype(np.float32)


def test_converted_calls_give_the_cohort_one_deviation(heads):
    scores = [heads.cohort.numpy() @ heads.normalised(query, converted=1) for query in queries()]
    assert np.std(scores, axis=1, ddof=1) == pytest.approx([0.11, 0.11], rel=1e-4)


def test_a_natural_call_is_not_scaled(heads):
    assert np.array_equal(heads.normalised(queries()[1], converted=0), queries()[1])


@pytest.mark.parametrize(
    ("call", "suspect", "loss"),
    [
        (ROOM, ROOM, 0.2),
        (unit(ROOM + CLEAN), ROOM, 0.2 / 2**0.5),
        (ROOM, LINE, 0),
        (CLEAN, CLEAN, 0),
    ],
    ids=["one room", "a trace of that room", "a room and a line", "both clean"],
)
def test_a_suspect_loses_for_sharing_the_calls_surroundings(call, suspect, loss):
    template = np.append(np.zeros(SIZE.dimension - SURROUNDINGS), suspect)
    scores = with_penalty(queries(), call, penalty=0.2) @ template
    assert scores == pytest.approx([-loss, -loss], abs=1e-6)
