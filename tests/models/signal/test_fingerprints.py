import numpy as np
import pytest
import soxr

from models.audio.decode import decode
from models.signal import codecs
from models.signal.fingerprints import find_matches, fingerprint, shared_ranges
from models.units import SAMPLE_RATE


@pytest.fixture(scope="module")
def speech(demo):
    def cut(name, start, end):
        samples = decode(demo / f"references/synthetic-{name}.opus").channels[0]
        return samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)]

    return cut


def whole(samples):
    return fingerprint([samples], [(0, len(samples) / SAMPLE_RATE)])


def noisy(samples):
    noise = np.random.default_rng(0).standard_normal(len(samples), np.float32)
    return samples + noise * samples.std() * 10 ** (-10 / 20)


@pytest.mark.parametrize(
    "line",
    [
        lambda samples: -0.01 * samples,
        lambda samples: codecs.telephone(samples, "GSM610"),
        lambda samples: codecs.opus(samples, 6000),
        noisy,
    ],
    ids=["level", "gsm", "opus", "noise"],
)
def test_a_notice_is_found_in_both_recordings_through_any_line(speech, line):
    notice = speech("d-1", 1, 4)
    call = np.concatenate([speech("a-1", 0, 2.337), notice, speech("a-2", 1, 4)])
    reference = np.concatenate([speech("b-1", 0, 5), notice, speech("b-2", 1, 3)])
    matches = find_matches(whole(line(call)), whole(reference))
    assert shared_ranges(matches) == (pytest.approx((2.337, 5.337), abs=0.4),)
    assert shared_ranges(matches, in_theirs=True) == (pytest.approx((5, 8), abs=0.4),)


def test_a_notice_that_is_played_twice_is_found_twice(speech):
    notice = speech("d-1", 1, 4)
    call = np.concatenate([notice, speech("a-1", 1, 4), notice])
    found = shared_ranges(find_matches(whole(call), whole(notice)))
    assert found == (pytest.approx((0, 3), abs=0.4), pytest.approx((6, 9), abs=0.4))


def test_the_same_words_at_a_slightly_other_pitch_and_pace_are_not_shared(speech):
    first = speech("a-1", 0, 6)
    again = soxr.resample(first, SAMPLE_RATE, SAMPLE_RATE * 1.05)  # under a semitone lower
    assert find_matches(whole(again), whole(first)) == []


def test_other_words_of_one_voice_over_one_hum_are_not_shared(speech):
    hum = 0.03 * np.sign(np.sin(np.arange(6 * SAMPLE_RATE, dtype=np.float32) * 0.0393))
    first, second = (whole(speech(name, 0, 6) + hum) for name in ("a-1", "a-2"))
    assert find_matches(first, second) == []


def test_only_the_given_ranges_count_and_silence_matches_nothing(speech):
    samples = speech("a-1", 0, 8)
    early, late = (fingerprint([samples], [span]) for span in ((0, 4), (4, 8)))
    nothing, silence = fingerprint([samples], []), whole(0 * samples)
    for ours, theirs in ((early, late), (early, nothing), (nothing, early), (silence, silence)):
        assert find_matches(ours, theirs) == []


def test_a_long_signal_gives_one_fingerprint_however_it_is_cut(speech):
    samples = np.tile(speech("a-1", 0, 8), 9)
    cut = fingerprint(np.array_split(samples, 37), [(0, 72)])
    assert cut.frames.tolist() == list(range(7200))
    assert np.array_equal(cut.detail, whole(samples).detail)
