import io

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from models.audio.file import AudioFile
from models.diarisation.timeline import seconds_in
from models.protection.survey import sample, survey
from models.selection import Selection


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(1, 900), st.integers(10, 900)), min_size=1, max_size=30))
def test_the_fitted_speech_is_the_voices_own_and_comes_from_all_along_it(pauses_and_turns):
    ranges = [tuple(each) for each in np.cumsum(pauses_and_turns).reshape(-1, 2) / 100]
    chosen, seconds = sample(ranges, 4), seconds_in(ranges)
    assert seconds_in(chosen) == pytest.approx(min(seconds, 4), abs=0.05)
    assert all(any(a - 0.01 <= x and y <= b + 0.01 for a, b in ranges) for x, y in chosen)
    before = sum(max(min(b, chosen[0][0]) - a, 0) for a, b in ranges)
    after = sum(max(b - max(a, chosen[-1][1]), 0) for a, b in ranges)
    assert max(before, after) <= seconds / 16


def test_a_survey_keeps_each_voices_samples_and_its_level_on_the_other_channels():
    own = np.random.default_rng(0).normal(0, 0.1, (20 * 16000, 2))
    own[: 14 * 16000, 1] = own[14 * 16000 :, 0] = 0
    samples = own + own[:, ::-1] / 10
    file = io.BytesIO()
    soundfile.write(file, samples, 16000, "FLOAT", format="WAV")
    voices = [Selection(1, ((0, 14),)), Selection(2, ((15, 18),))]  # across the end of a block

    first, second = survey(AudioFile(file), voices, {}, most_s=4).voices

    assert len(first.speech) == pytest.approx(4 * 16000, abs=160)
    assert np.abs(second.speech - samples[15 * 16000 : 18 * 16000, 1]).max() < 1e-3
    assert (*first.gains, *second.gains) == pytest.approx((1, 10, 10, 1), rel=0.01)
