"""Each voice's filter here is a plain gain, so that the change shows whose it is."""

import numpy as np
import pytest

from models.protection.schedule import FilterSchedule
from models.protection.survey import SurveyedVoice

FIRST, SECOND = 0.25, 0.75


class Gain:
    def __init__(self, share):
        self.change = lambda samples: share * samples


def changes(first, second, channels, copies=None):
    """Of 8 s of ones."""
    voices = [
        (SurveyedVoice(channel, ranges, np.zeros(0), (1.0,) * channels), Gain(share))
        for (channel, *ranges), share in ((first, FIRST), (second, SECOND))
    ]
    return FilterSchedule(voices, copies or {}).change(
        np.ones((8 * 16000, channels), np.float32), 0
    )


def at(change, *seconds):
    return change[[round(each * 16000) for each in seconds]].T.round(3).tolist()


def test_each_turn_has_its_speakers_filter_and_a_pause_the_nearest():
    change = changes((1, (1, 2), (6, 7)), (1, (3, 5)), channels=1)
    assert at(change, 0, 1.5, 2.3, 6.5, 7.99) == [[FIRST] * 5]
    assert at(change, 2.7, 4, 5.3) == [[SECOND] * 3]


def test_one_filter_fades_into_the_next_with_no_gap():
    change = changes((1, (0, 4)), (1, (4, 8)), channels=1)[:, 0]
    assert (change.min(), change.max()) == pytest.approx((FIRST, SECOND))
    assert np.abs(np.diff(change)).max() < 1e-3


def test_a_leg_has_its_own_filter_except_under_the_other_legs_echo():
    change = changes((1, (1, 4)), (2, (3, 6)), channels=2)
    assert at(change, 0, 2, 3.5, 5, 7.5) == [
        [FIRST, FIRST, FIRST, SECOND, FIRST],
        [SECOND, FIRST, SECOND, SECOND, SECOND],
    ]


def test_a_copied_channel_follows_its_original_and_one_without_a_voice_whoever_speaks():
    change = changes((1, (1, 4)), (2, (3, 6)), channels=5, copies={3: 2, 4: 3})
    assert np.array_equal(change[:, 2], change[:, 1])
    assert np.array_equal(change[:, 3], change[:, 1])
    assert at(change, 0, 2, 5, 7.5)[4] == [FIRST, FIRST, SECOND, SECOND]


def test_a_faint_channel_is_brought_to_the_level_that_the_filter_was_fitted_at():
    class Square:
        change = staticmethod(np.square)

    schedule = FilterSchedule(
        [(SurveyedVoice(1, ((0, 1),), np.zeros(0), (1.0, 10.0)), Square)], {2: 1}
    )
    change = schedule.change(np.full((16000, 2), (0.5, 0.05), np.float32), 0)
    assert change[8000] == pytest.approx([0.25, 0.025])
