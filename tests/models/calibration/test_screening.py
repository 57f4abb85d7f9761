"""Screened calls, under the hand-written calibration."""

from dataclasses import replace

import pytest

from models.calibration import decide, link_calls, search_archive
from models.calibration.screening import near_each_other, near_in_archive, near_in_gallery
from models.voiceprint import SYNTHETIC, Disguise, pool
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


@pytest.mark.parametrize(("family", "near"), [("knn", [0]), ("changer", []), (SYNTHETIC, [])])
def test_any_screened_call_may_link_with_a_converted_one(hand, family, near):
    assert (
        near_each_other(hand, [SCREENED, scoring(0, disguise=Disguise(0.9, family))], 0.01) == near
    )
