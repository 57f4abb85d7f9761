"""Finding another person's turns by how much a recording's own pieces differ."""

import numpy as np
import pytest

from models.diarisation.odd_turns import Phrase, odd_turns, phrases_of
from models.engines.ge2e import bundled_ge2e
from models.signal.speech import Speech
from models.units import SAMPLE_RATE

DIMENSION = 200


def spoken(script, apart, spread=1.0):
    """A phrase of 1.4 s every 2 s, by each letter's voice.

    A piece lies about `spread` from its voice, and two voices lie `apart` times that apart.
    """
    random = np.random.default_rng(0)
    voices = dict(zip("abc", 1 + np.eye(3, DIMENSION) * apart * spread / 2**0.5, strict=True))
    noise = random.normal(0, spread / DIMENSION**0.5, (len(script), 2, DIMENSION))
    return [
        Phrase(((2 * k, 2 * k + 1.4),), np.full(2, 0.7), voices[who] + noise[k])
        for k, who in enumerate(script)
    ]


def found(phrases):
    return [round(start / 2) for start, _ in odd_turns(phrases)]


@pytest.mark.parametrize("spread", [1.0, 0.01], ids=["unlike voices", "alike voices"])
@pytest.mark.parametrize("script", ["baaaaa", "aaabaa", "baaabaaa", "abaaacaaaa", "baaaa" * 20])
def test_every_turn_of_another_voice_is_found(script, spread):
    others = [k for k, who in enumerate(script) if who != "a"]
    assert found(spoken(script, 1.0, spread)) == others


@pytest.mark.parametrize("phrases", [1, 3, 6, 100])
def test_one_voice_has_no_odd_turn(phrases):
    assert found(spoken("a" * phrases, 0.0)) == []


def test_a_slight_change_of_tone_in_a_long_clip_is_no_second_voice():
    assert found(spoken("a" * 70 + "b" * 30, 0.5)) == []


def test_half_of_a_clip_is_odd_only_on_clear_evidence():
    assert found(spoken("aaabbbb", 1.5)) == [0, 1, 2]
    assert len(found(spoken("aaabbbb", 0.6))) < 3


def test_a_sliver_of_speech_is_no_phrase():
    samples = np.random.default_rng(0).standard_normal(3 * SAMPLE_RATE).astype(np.float32)
    speech = Speech.cut(samples, ((0.0, 0.005), (1.0, 2.4)))
    (phrase,) = phrases_of(speech, bundled_ge2e())
    assert phrase.ranges == ((1.0, 2.4),) and phrase.seconds == pytest.approx([0.7, 0.7])
