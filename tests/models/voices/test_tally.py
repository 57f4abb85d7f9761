import numpy as np
import pytest

from models.voices.tally import Tally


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
