"""Finding another person's turns by how like the rest of the recording they sound."""

import numpy as np
import pytest

from models.diarisation.odd_turns import Phrase, odd_turns, phrases_of
from models.engines.ge2e import bundled_ge2e
from models.signal.speech import Speech
from models.units import SAMPLE_RATE


def found(script, cosine, seconds=1.4, narrowband=False):
    """The odd ones among a phrase by each letter's voice. Any two voices have this cosine."""
    voices = np.c_[np.full(3, cosine**0.5), np.eye(3) * (1 - cosine) ** 0.5]
    phrases = [
        Phrase(((10 * k, 10 * k + seconds),), seconds, seconds * voices["abc".index(who)])
        for k, who in enumerate(script)
    ]
    return [start // 10 for start, _ in odd_turns(phrases, narrowband)]


@pytest.mark.parametrize("script", ["baaaaa", "aaabaa", "baaabaaa", "abaaacaaaa", "baaaa" * 20])
def test_every_turn_of_another_voice_is_found(script):
    assert found(script, 0.5) == [k for k, who in enumerate(script) if who != "a"]


@pytest.mark.parametrize("phrases", [0, 1, 3, 6, 100])
def test_one_voice_has_no_odd_turn(phrases):
    assert found("a" * phrases, 0.5) == []


def test_a_slight_change_of_tone_in_a_long_clip_is_no_second_voice():
    assert found("a" * 70 + "b" * 30, 0.9) == []


def test_a_few_words_must_differ_more_than_a_sentence():
    assert found("baaaaaaa", 0.6, seconds=0.6) == []
    assert found("baaaaaaa", 0.6, seconds=3) == [0]


def test_voices_on_a_telephone_line_may_be_more_alike():
    assert found("baaaaa", 0.615) == []
    assert found("baaaaa", 0.615, narrowband=True) == [0]


def test_half_of_a_clip_is_odd_only_on_clear_evidence():
    assert found("aaabbbb", 0.5) == [0, 1, 2]
    assert found("aaabbbb", 0.65) == []
    assert found("aaabbbbbb", 0.65) == [0, 1, 2]


def test_a_sliver_of_speech_is_no_phrase():
    samples = np.random.default_rng(0).standard_normal(3 * SAMPLE_RATE).astype(np.float32)
    speech, ge2e = Speech.cut(samples, ((0.0, 0.005), (1.0, 2.4))), bundled_ge2e()
    (phrase,) = phrases_of(speech, ge2e, ge2e.embed)
    assert phrase.ranges == ((1.0, 2.4),) and phrase.seconds == pytest.approx(1.4)
