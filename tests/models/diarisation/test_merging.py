import numpy as np
import pytest

from models.diarisation.merging import ClusterStatistics


def unlike(seconds, changes):
    """Clusters whose GE2E embeddings have nothing in common."""
    embeddings = np.eye(len(seconds), dtype=np.float32)
    return ClusterStatistics(embeddings, embeddings, np.array(seconds), np.array(changes))


@pytest.mark.parametrize(("seconds", "dissolved"), [(76.0, True), (400.0, False)])
def test_a_third_cluster_of_very_short_turns_is_dissolved(seconds, dissolved):
    changes = [[9000, 400, 176], [400, 9000, 176], [176, 176, 200]]  # the third has 176 turns
    labels, same = unlike([1500.0, 1400.0, seconds], changes).next_merge()
    assert same == dissolved
    assert not dissolved or labels[0] != labels[1]


def test_a_second_party_who_only_says_yes_is_kept():
    assert not unlike([600.0, 20.0], [[5000, 80], [80, 100]]).next_merge()[1]


def is_one_speaker(cosine, changes=5, seconds=10.0):
    statistics = unlike([30.0, seconds], [[0, changes], [changes, 0]])
    return statistics.confirms_last_merge(lambda: cosine)


def test_a_doubtful_pair_is_two_speakers_only_if_they_take_turns_and_both_say_enough():
    assert not is_one_speaker(0.43)
    assert is_one_speaker(0.43, changes=1)
    assert is_one_speaker(0.43, seconds=2.0)


@pytest.mark.parametrize("changes", [1, 5, 40])
def test_a_clear_rescored_cosine_decides_however_many_turns_there_are(changes):
    assert is_one_speaker(0.7, changes)
    assert not is_one_speaker(0.1, changes)


def test_nothing_is_rescored_where_ge2e_is_sure():
    same = np.ones((2, 4), np.float32)
    statistics = ClusterStatistics(same, same, np.array([30.0, 10.0]), np.array([[0, 5], [5, 0]]))
    assert statistics.confirms_last_merge(lambda: pytest.fail("rescored"))
