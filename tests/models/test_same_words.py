from dataclasses import replace

import numpy as np
import pytest

from models.calibration.pairs import SIDE, Pairs
from models.engines.trident import TridentEngine
from models.model import bundled_model
from models.same_words import SameWords
from models.signal.shifting import play_faster
from models.voiceprint import PRONUNCIATION, Voiceprint, pool, scores, template

AXES = np.eye(4, dtype=np.float32)


def saying(axis, seconds=5.0):
    words = SameWords.of(AXES[axis], seconds, weight=0.5)
    return Voiceprint("m", (AXES[0],), AXES[:1], seconds, False, same_words=words)


def with_script(*cosines):
    return np.array([[0.6, cosine, 0, 0] for cosine in cosines], np.float32)


def test_only_a_script_that_is_more_alike_than_chance_costs_anything():
    found = scores(saying(1), with_script(-0.4, 0, 0.08, 0.4))
    assert found == pytest.approx([0.6, 0.6, 0.6, 0.6 - 0.5 * 0.4])


def test_a_long_call_may_share_its_speakers_habits():
    short, long = (scores(saying(1, seconds), with_script(0.2))[0] for seconds in (5, 180))
    assert (short, long) == pytest.approx((0.5, 0.6))


def test_one_of_the_pooled_calls_loses_its_own_share():
    pooled = Voiceprint.from_bytes(pool([saying(1), saying(2)]).to_bytes())
    assert scores(pooled, with_script(0.4)) == pytest.approx([0.6 - 0.5 * 0.4 / 2**0.5])


def test_the_calibration_scores_as_a_search_does():
    calls, templates = [saying(1), saying(2)], with_script(0, 0.4)
    table = Pairs.table(calls, np.zeros(2, SIDE), templates, np.zeros(2, SIDE))
    assert table.score == pytest.approx(np.stack([scores(call, templates) for call in calls]))


def test_the_same_sentence_in_another_voice_loses_what_its_words_gained(speech_of):
    engine = TridentEngine(bundled_model())
    said, other = (speech_of(f"references/synthetic-a-{take}.opus") for take in (1, 2))
    call = engine.embed(replace(said, samples=play_faster(said.samples, 2)))
    same, different = engine.embed(said), engine.embed(other)
    losses = call.same_words.losses(np.stack([template([same]), template([different])]))
    gained = call.parts[PRONUNCIATION] @ (
        same.parts[PRONUNCIATION] - different.parts[PRONUNCIATION]
    )
    assert losses[0] > 0.7 * gained * call.same_words.weights[0] > 0
    assert losses[1] == 0
