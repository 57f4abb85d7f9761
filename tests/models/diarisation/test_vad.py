import numpy as np
import pytest

from models.diarisation.vad import speech_ranges


def test_short_pauses_are_bridged_and_weak_or_brief_runs_dropped():
    runs = [(0, 10), (0.9, 20), (0, 5), (0.9, 15), (0, 20), (0.4, 20), (0, 20), (0.9, 2), (0, 8)]
    probabilities = np.concatenate([np.full(count, level) for level, count in runs])
    assert speech_ranges(probabilities, 3.84) == ((0.29, 1.63),)  # steps 10 to 50, and a margin


@pytest.mark.parametrize("gain", [1.0, 0.002])
def test_speech_is_found_where_it_was_put_at_any_level(detector, speech_of, gain):
    speech = speech_of("calls/synthetic-a.opus").samples[:64_000]
    found = detector.find(np.pad(speech, (48_000, 32_000)) * np.float32(gain))
    assert found.ranges[0][0] == pytest.approx(3, abs=0.15)
    assert found.ranges[-1][1] == pytest.approx(7, abs=0.25)


@pytest.mark.parametrize(
    "samples",
    [
        np.zeros(1),
        np.zeros(80_000),
        np.sin(np.arange(80_000) * 0.17),
        np.random.default_rng(0).normal(0, 0.1, 80_000),
    ],
    ids=["one sample", "silence", "tone", "noise"],
)
def test_what_is_not_speech_gives_none(detector, samples):
    assert detector.find(samples.astype(np.float32)).seconds == 0


def test_a_few_words_after_a_long_silence_are_found(detector, speech_of):
    words = speech_of("calls/synthetic-b.opus").samples[:12_000]
    samples = np.pad(words, (900 * 16000, 8000))
    assert detector.find(samples).seconds == pytest.approx(0.75, abs=0.2)
