import numpy as np
import pytest

from models.diarisation.tally import Tally


def tally(seconds, changes):
    voices = np.eye(len(seconds), dtype=np.float32)
    return Tally(voices, voices, np.array(seconds), np.array(changes))


@pytest.mark.parametrize(("seconds", "dissolved"), [(76.0, True), (400.0, False)])
def test_a_third_voice_made_of_crumbs_is_dissolved(seconds, dissolved):
    changes = [[9000, 400, 176], [400, 9000, 176], [176, 176, 200]]  # the third has 176 turns
    merging, alike = tally([1500.0, 1400.0, seconds], changes).closest()
    assert alike == dissolved
    assert not dissolved or merging[0] != merging[1]


def test_a_second_party_who_only_says_yes_is_kept():
    assert not tally([600.0, 20.0], [[5000, 80], [80, 100]]).closest()[1]


@pytest.mark.parametrize(
    ("changes", "likeness", "alike"),
    [(5, 0.50, False), (5, 0.52, True), (1, 0.34, False), (1, 0.36, True), (40, 0.52, True)],
)
def test_the_second_opinion_needs_less_from_groups_that_take_turns(changes, likeness, alike):
    # With 10 s, the threshold is 0.38 - 0.07, and 0.04 more for each of up to five changes.
    two = tally([30.0, 10.0], [[0, changes], [changes, 0]])
    assert two.two_alike(lambda: likeness) == alike


def test_no_second_opinion_is_paid_for_where_the_first_is_sure():
    same = np.ones((2, 4), np.float32)
    two = Tally(same, same, np.array([30.0, 10.0]), np.array([[0, 5], [5, 0]]))
    assert two.two_alike(lambda: pytest.fail("asked"))
