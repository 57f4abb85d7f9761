import numpy as np
import pytest

from models.diarisation.merging import WEIGHTS, ClusterStatistics


def unlike(seconds, changes):
    """Clusters whose embeddings have nothing in common."""
    embeddings = np.eye(len(seconds), dtype=np.float32)
    return ClusterStatistics(embeddings, embeddings, np.array(seconds), np.array(changes))


@pytest.mark.parametrize(("seconds", "dissolved"), [(76.0, True), (400.0, False)])
def test_a_third_cluster_of_very_short_turns_is_dissolved(seconds, dissolved):
    changes = [[9000, 400, 176], [400, 9000, 176], [176, 176, 200]]  # the third has 176 turns
    labels, log_odds = unlike([1500.0, 1400.0, seconds], changes).next_merge()
    assert (log_odds > 0) == dissolved
    assert not dissolved or labels[0] != labels[1]


def test_a_second_party_who_only_says_yes_is_kept():
    assert unlike([600.0, 20.0], [[5000, 80], [80, 100]]).next_merge()[1] < 0


def is_one_speaker(cosine, changes=5, seconds=(30.0, 10.0), narrowband=False):
    sums = np.array([[1, 0], [cosine, np.sqrt(1 - cosine**2)]], np.float32)
    turns = np.array([[0, changes], [changes, 0]])
    pair = ClusterStatistics(sums, sums, np.array(seconds), turns, narrowband)
    return pair.next_merge()[1] + pair.prior() > 0


def test_a_doubtful_pair_is_two_speakers_only_if_they_take_turns_and_both_say_enough():
    assert not is_one_speaker(0.6)
    assert is_one_speaker(0.6, changes=1)
    assert is_one_speaker(0.6, seconds=(30.0, 2.0))


def test_a_third_party_needs_more_evidence_than_a_fourth():
    three, four = (unlike([10.0] * n, np.ones((n, n))).prior() for n in (3, 4))
    assert three > four


def test_two_voices_may_be_more_alike_over_the_telephone():
    assert is_one_speaker(0.66)
    assert not is_one_speaker(0.66, narrowband=True)


@pytest.mark.parametrize("changes", [1, 5, 40])
@pytest.mark.parametrize("seconds", [(30.0, 10.0), (1800.0, 1800.0)])
def test_a_clear_cosine_decides_however_long_the_call_is(changes, seconds):
    assert is_one_speaker(0.8, changes, seconds)
    assert not is_one_speaker(0.3, changes, seconds)


def test_a_pair_is_likelier_one_speaker_where_a_third_voice_is_unlike_both():
    def prior(third):
        sums = np.array([[1, 0.4, 0], [1, -0.4, 0], third], np.float32)
        return ClusterStatistics(sums, sums, np.full(3, 10.0), np.ones((3, 3))).prior()

    assert prior([0, 0, 1]) > prior([1, 0, 1.2]) + 1


def test_the_evidence_that_is_fitted_adds_up_to_the_log_odds_that_are_used():
    sums = np.random.default_rng(0).random((3, 8), np.float32)
    clusters = ClusterStatistics(sums, sums**2, np.array([4.0, 9, 20]), np.ones((3, 3)), True)
    evidence = clusters.evidence()
    weighed = sum(weight * evidence[name] for name, weight in WEIGHTS.items())
    assert weighed == pytest.approx(clusters.next_merge()[1] + clusters.prior(), abs=1e-5)
