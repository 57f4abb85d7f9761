"""Screened calls, under the hand-written calibration."""

from dataclasses import replace

import numpy as np
import pytest

from models.calibration import decide, link_calls, search_archive
from models.calibration.nearest import StoredCall, by_timbre, likeliest_links
from models.calibration.screening import near_each_other, near_in_archive, near_in_gallery
from models.voiceprint import SYNTHETIC, Disguise, Voiceprint, pool, query
from tests.models.calibration.test_decision import CALL, gallery, scoring

PLAIN = Disguise(0, "unknown", screened=True)
SCREENED = replace(CALL, disguise=PLAIN)


def test_a_screened_call_gives_no_lead_hit_or_link_however_high_it_scores(hand):
    for disguise, found in ((None, True), (PLAIN, False)):
        call = scoring(99, disguise=disguise)
        assert decide(hand, call, gallery([1]), 0.01).lead == found
        assert bool(search_archive(hand, [CALL], [call], 0.01)) == found
        assert bool(link_calls(hand, [call, scoring(99)], 0.01)) == found
        assert decide(hand, pool([call, scoring(99)]), gallery([1]), 0.01).lead == found


def test_its_missing_pronunciation_is_no_sign_of_imitation(hand):
    wary = replace(hand, guard=replace(hand.guard, suspicion=[1, 0, 0, 0, 0, -9]))
    full, screened = (decide(wary, call, gallery([8], timbre=9), 0.01) for call in (CALL, SCREENED))
    assert (full.ratios[0].value, bool(full.caution)) == (None, True)
    assert (screened.ratios[0].value, screened.caution) == (1, None)


@pytest.mark.parametrize(("below", "near"), [(-5, True), (0.03, True), (0.05, False)])
def test_a_call_within_the_margin_of_any_threshold_is_near(hand, below, near):
    assert near_in_gallery(hand, SCREENED, gallery([10 - below]), 0.01) == near
    # A ratio of 10 takes a score of 12, and a lead at this rate more.
    assert near_in_gallery(hand, SCREENED, gallery([12 - below]), 1e-9, 10) == near
    assert near_in_archive(hand, [CALL], [scoring(10 - below, disguise=PLAIN)], 0.01) == [0] * near
    calls = [scoring(12 - below), scoring(12 - below, disguise=PLAIN)]
    assert near_each_other(hand, calls, 0.01) == [1] * near


def test_a_pair_is_near_whichever_call_a_second_look_makes_the_questioned_one(hand):
    questioned_now = scoring(0, disguise=replace(PLAIN, probability=0.05))
    assert near_each_other(hand, [questioned_now, scoring(99)], 0.01) == [0]


def voice(timbre, weights=(1, 0), disguise=None):
    """Its first part's cosine with that of `voice(1)` is `timbre`. `weights` are of it and of
    pronunciation, which is the same for all but the screened."""
    first = np.array([timbre, (1 - timbre**2) ** 0.5], np.float32)
    nothing, one = np.zeros(1, np.float32), np.ones(1, np.float32)
    parts = first, nothing, nothing, nothing if disguise is PLAIN else one
    queries = query(parts, (weights[0], 0, 0, weights[1]))[None]
    return Voiceprint("model", parts, queries, 5, False, disguise)


@pytest.mark.parametrize(
    ("weight", "family", "near"), [(0, "knn", []), (40, "knn", [0]), (40, SYNTHETIC, [])]
)
def test_a_screened_call_may_link_with_one_that_is_judged_by_pronunciation(
    hand, weight, family, near
):
    calls = [voice(1, disguise=PLAIN), voice(0, (1, weight), Disguise(0.9, family))]
    assert near_each_other(replace(hand, cohort_mean=[]), calls, 0.01) == near


def test_a_screened_call_is_not_crowded_out_for_lack_of_pronunciation():
    calls = [StoredCall.of(each) for each in (voice(0.6), voice(0.7, disguise=PLAIN), voice(0.5))]
    calls.append(StoredCall.of(voice(0.1, disguise=PLAIN)))
    assert by_timbre(voice(1, (1, 0.2)), calls) == [1, 0, 2, 3]
    assert likeliest_links(voice(1, (1, 0.2)), calls, 1) == [0, 1]
    assert likeliest_links(voice(1, (0.1, 0)), calls, 1) == [1]


def test_a_natural_call_meets_the_earlier_disguised_call_that_would_score_best_against_it():
    converted = Disguise(0.9, "knn")
    earlier = voice(0.9), voice(0.2, (0, 0.1), converted), voice(0.1, (0, 1), converted), voice(0.8)
    assert likeliest_links(voice(1), [*map(StoredCall.of, earlier)], 1) == [0, 2]
