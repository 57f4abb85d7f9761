"""Decisions by the hand-written calibration. A template is (its score, its timbre score)."""

import json
import math
from dataclasses import asdict, replace

import numpy as np
import pytest

from models.calibration import (
    NOT_VALIDATED,
    Gallery,
    Ratio,
    compare_recordings,
    confused_with,
    decide,
    link_calls,
    search_archive,
)
from models.calibration.imitation import ImitationGuard
from models.voiceprint import Disguise, Voiceprint

WHO, TIMBRE = np.eye(2, dtype=np.float32)
CALL = Voiceprint("model", (WHO,), WHO[None], net_speech_s=10, narrowband=False, imitated=TIMBRE)
CONVERTED = replace(CALL, disguise=Disguise(0.8, "knn"))
SCORES = [50, 5, 4, 3, 2, 1, 0]  # the five rivals average 3


def gallery(scores, size=None, references=1, narrowband=False, timbre=0):
    templates = np.column_stack(np.broadcast_arrays(scores, timbre)).astype(np.float32)
    count = len(scores)
    return Gallery(templates, np.full(count, references), np.full(count, narrowband), size or count)


def scoring(score, **changes):
    """A call that scores so against any recording of these tests."""
    return replace(CALL, queries=WHO[None] * score, **changes)


@pytest.mark.parametrize(
    ("call", "suspects", "rate", "value", "extrapolated"),
    [
        (CALL, gallery([0]), 0.01, 10 - 1 - 3 + 2 * 2, False),
        (CALL, gallery([0], references=3), 0.1, 10 - 1 - 1 + 2 * 1, False),
        (replace(CALL, net_speech_s=2), gallery([0]), 0.01, 10 - 5 - 3 + 2 * 2, False),
        (replace(CALL, narrowband=True), gallery([0]), 0.01, 6 - 1 + 2 * 2, False),
        (replace(CALL, narrowband=True), gallery([0], narrowband=True), 0.01, 6 + 2 * 3, False),
        (CONVERTED, gallery([0]), 0.01, 6 + 4 + 2 * (2 + 1), True),
        (CALL, gallery([0]), 0.001, 6 + 2 * (2 + 0.5 * math.log(10)), True),
        (CALL, gallery(SCORES, 100), 0.01, 20 + 3 + 2 * 2, False),
        (CALL, gallery(SCORES, 10), 0.01, (10 + 27) / 2, False),
        (CALL, gallery(SCORES, 200), 1 - 0.99**2, 27, True),
    ],
)
def test_the_threshold_is_the_quantile_for_this_call_and_gallery(
    hand, call, suspects, rate, value, extrapolated
):
    threshold = decide(hand, call, suspects, rate).threshold
    assert (threshold.value, threshold.extrapolated) == (pytest.approx(value), extrapolated)


@pytest.mark.parametrize(("best", "lead"), [(26.9, False), (27.1, True), (500, True)])
def test_the_best_score_is_a_lead_above_a_threshold_that_it_cannot_move(hand, best, lead):
    decision = decide(hand, CALL, gallery([best, *SCORES[1:]], 100), 0.01)
    assert (decision.lead, decision.threshold.value) == (lead, pytest.approx(27))


def test_another_suspects_telephone_reference_leaves_the_threshold_alone(hand):
    call, wide = replace(CALL, narrowband=True), gallery(SCORES, 100)
    values = [
        decide(hand, call, replace(wide, narrowband=np.arange(7) == who), 0.01).threshold.value
        for who in (3, 0)
    ]
    assert values == pytest.approx([27, 29])


def test_the_plotted_curve_passes_through_the_threshold(hand):
    decision = decide(hand, CALL, gallery(SCORES, 100), 0.05)
    curve = decision.impostor_cdf
    crossing = np.interp(0.95, curve.probabilities, curve.scores)
    assert crossing == pytest.approx(decision.threshold.value, abs=0.01)
    assert decision.distributions.same_speaker == (0, 2)


def test_rates_are_those_of_the_nearest_measured_gallery(hand):
    threshold = decide(hand, CALL, gallery(SCORES, 40), 0.01).threshold
    assert (threshold.measured_gallery_size, threshold.top1_rate) == (100, 0.8)
    assert (threshold.measured_false_lead_rate, threshold.miss_rate) == (0.005, 0.25)
    assert json.loads(json.dumps(asdict(threshold))) == asdict(threshold)


@pytest.mark.parametrize(
    ("call", "suspects", "rate", "stated"),
    [
        (CALL, gallery(SCORES, 100), 0.013, (None, None, 0.8, 1)),
        (CALL, gallery(SCORES, 100), 0.0001, (None, 0.25, 0.8, 1)),  # 50 calls can't show that
        (CALL, gallery(SCORES, 100_000), 0.01, (None,) * 4),
        (CALL, gallery([0]), 0.01, (0.005, 0.25, None, None)),  # one suspect always ranks first
        (replace(CALL, net_speech_s=2), gallery(SCORES, 100), 0.01, (None,) * 4),
    ],
)
def test_nothing_is_stated_that_was_not_measured(hand, call, suspects, rate, stated):
    found = decide(hand, call, suspects, rate).threshold
    rates = found.measured_false_lead_rate, found.miss_rate, found.top1_rate, found.top5_rate
    assert rates == stated


def test_a_call_longer_than_any_tested_says_so(hand):
    threshold = decide(hand, replace(CALL, net_speech_s=600), gallery([0]), 0.01).threshold
    assert threshold.condition == (
        "wideband speech, 15 s or more, assumed undisguised (tested on calls of up to 12 s)"
    )


def test_two_high_scores_that_mask_each_other_are_pointed_out(hand):
    masked, plain = (decide(hand, CALL, gallery(s), 0.01) for s in ([13, 12.9], [11, 0]))
    assert (masked.lead, plain.lead, plain.warning) == (False, False, None)
    assert "enrolled twice" in masked.warning


def test_each_candidate_gets_its_bounded_ratio(hand):
    ratios = decide(hand, CALL, gallery([40, 16, 12, 8, 6, -4]), 0.01).ratios
    assert [ratio.text for ratio in ratios] == [
        *("at least 320", "100", "10", "1", "1/3.2", "at most 1/10")
    ]
    assert [ratio.words for ratio in ratios[1:5]] == [
        "moderately strong support for the same speaker",
        "moderate support for the same speaker",
        "no support either way",
        "weak support for different speakers",
    ]


def test_the_words_fit_the_number_that_is_shown():
    assert Ratio.of(math.log10(9.97)) == Ratio(10, "moderate support for the same speaker")


@pytest.mark.parametrize(
    "changes",
    [{"net_speech_s": 2}, {"narrowband": True}, {"disguise": Disguise(0.3, "unknown")}],
)
def test_a_condition_without_validation_gets_no_ratio(hand, changes):
    assert decide(hand, replace(CALL, **changes), gallery([16]), 0.01).ratios == (NOT_VALIDATED,)


@pytest.mark.parametrize(
    ("probability", "timbre", "lead"),
    [(0.8, 60, False), (0.8, 7, True), (0.3, 60, False), (0.1, 60, True)],
)
def test_a_match_that_rests_on_the_timbre_is_no_lead(hand, probability, timbre, lead):
    call = replace(CALL, disguise=Disguise(probability, "unknown"))
    decision = decide(hand, call, gallery([50], timbre=timbre), 0.01)
    assert (decision.lead, decision.withheld is None) == (lead, lead)
    assert (decision.ratios[0].value is not None) == lead


@pytest.mark.parametrize(
    ("probability", "timbre", "lead"), [(0.1, 20, False), (0.1, 30, True), (0.01, 20, True)]
)
def test_an_undetected_conversion_is_told_by_some_doubt_and_a_weak_likeness(
    hand, probability, timbre, lead
):
    """Withheld where 5 + log-odds − timbre / 10 is positive: 0.8, −0.2 and −1.6."""
    wary = replace(hand, guard=ImitationGuard(likeness=8, suspicion=[5, 1, -0.1, 0, 0, 0]))
    call = replace(CALL, disguise=Disguise(probability, "unknown"))
    assert decide(wary, call, gallery([50], timbre=timbre), 0.01).lead == lead


@pytest.mark.parametrize(("pronunciation", "lead"), [(0.05, False), (0.3, True)])
def test_a_like_timbre_with_an_unlike_pronunciation_is_no_lead(hand, pronunciation, lead):
    wary = replace(hand, guard=ImitationGuard(likeness=8, suspicion=[2, 0, 0, 0, 0, -10]))
    who, timbre, _, _ = np.eye(4, dtype=np.float32)
    call = Voiceprint("model", tuple(np.ones((4, 1), np.float32)), who[None], 10, False)
    suspect = replace(gallery([50]), templates=np.float32([[50, 20, 0, pronunciation]]))
    assert decide(wary, replace(call, imitated=timbre), suspect, 0.01).lead == lead


@pytest.mark.parametrize(("timbre", "lead"), [(40, True), (48, False)])
def test_a_changed_voice_is_a_lead_where_undoing_the_change_made_the_match(hand, timbre, lead):
    wary = replace(hand, guard=ImitationGuard(likeness=8, gain=5))
    call = replace(CALL, disguise=Disguise(0.9, "changer"))
    assert decide(wary, call, gallery([50], timbre=timbre), 0.01).lead == lead


@pytest.mark.parametrize(("timbre", "further"), [(0, 1), (60, 0)])
def test_the_imitated_person_is_no_lead_in_second_place_either(hand, timbre, further):
    suspects = gallery([90, 80, 0, 0, 0, 0], 100, timbre=[0, timbre, 0, 0, 0, 0])
    decision = decide(hand, replace(CALL, disguise=Disguise(0.3, "unknown")), suspects, 0.01)
    assert (decision.lead, decision.further_leads) == (True, further)


def test_only_the_imitated_candidate_loses_its_ratio(hand):
    ratios = decide(hand, CONVERTED, gallery([16, 12], timbre=[60, 0]), 0.01).ratios
    assert [ratio.value for ratio in ratios] == [None, 10]
    assert "imitate" in ratios[0].text


def test_a_calibration_that_never_met_disguise_gives_no_lead_for_it(hand):
    decision = decide(replace(hand, guard=ImitationGuard()), CONVERTED, gallery([50]), 0.01)
    assert not decision.lead
    assert "too few disguised calls" in decision.withheld


@pytest.mark.parametrize(
    ("suspects", "rate"),
    [(gallery([]), 0.01), (gallery([1]), 0), (gallery([1]), math.nan), (gallery([1], 7), 0.01)],
)
def test_a_search_that_makes_no_sense_has_no_threshold(hand, suspects, rate):
    with pytest.raises(ValueError):
        decide(hand, CALL, suspects, rate)


def test_an_archive_search_shares_its_rate_among_the_calls(hand):
    calls = [scoring(score) for score in (9, 10.5, 11)]  # one in 100 passes 10, one in 10 passes 8
    hits = search_archive(hand, [CALL], calls, 1 - 0.99**3)
    assert [(hit.call, hit.score) for hit in hits] == [(2, 11), (1, 10.5)]
    assert hits[0].decision.threshold.value == pytest.approx(10)
    assert len(search_archive(hand, [CALL], calls, 1 - 0.9**3)) == 3
    assert search_archive(hand, [CALL], [], 0.01) == []


def test_enrolling_the_imitated_person_finds_no_archived_call(hand):
    imitating = scoring(50, disguise=Disguise(0.9, "knn"), imitated=WHO * 60)
    hits = search_archive(hand, [CALL], [imitating, scoring(50)], 0.01)
    assert [(hit.call, hit.decision.threshold.miss_rate) for hit in hits] == [(1, 0.25)]


def test_two_recordings_compare_alike_in_either_order(hand):
    short, long = scoring(13, net_speech_s=5), scoring(99, net_speech_s=10)
    one, other = (compare_recordings(hand, *pair, 0.01) for pair in [(short, long), (long, short)])
    assert one == other
    assert (one.score, one.decision.threshold.value) == pytest.approx((13, 7 + 1 + 2 * 2))


def test_calls_are_linked_above_the_threshold_for_so_many(hand):
    elsewhere = replace(CALL, parts=(TIMBRE,), queries=TIMBRE[None])
    (link,) = link_calls(hand, [scoring(12.5), elsewhere, scoring(12.5)], 1 - 0.99**2)
    assert (link.first, link.second, link.disguised) == (0, 2, False)
    assert (link.score, link.threshold) == pytest.approx((12.5, 12))
    assert link_calls(hand, [scoring(12.5)] * 3, 0.01) == []


@pytest.mark.parametrize("family", ["changer", "adapted"])
def test_two_disguised_calls_are_linked_with_a_warning_and_never_to_the_imitated(hand, family):
    disguised = scoring(50, disguise=Disguise(0.9, family), imitated=WHO * 60)
    (link,) = link_calls(hand, [disguised, CALL, disguised], 0.01)
    assert (link.first, link.second, link.disguised) == (0, 2, True)
    finding = compare_recordings(hand, disguised, disguised, 0.01).decision
    assert (finding.lead, finding.ratios) == (False, (NOT_VALIDATED,))


@pytest.mark.parametrize("family", ["knn", "changer", "adapted"])
@pytest.mark.parametrize("probability", [0.6, 0.99])
def test_a_converted_call_is_linked_to_a_natural_one_but_no_disguised(hand, family, probability):
    converted = scoring(50, disguise=Disguise(0.9, "unknown"))
    other = scoring(50, disguise=Disguise(probability, family))
    assert link_calls(hand, [converted, other], 0.01) == []
    assert len(link_calls(hand, [converted, CALL], 0.01)) == 1


def test_an_adapted_converters_calls_are_linked_by_its_own_fit_and_to_no_changer(hand):
    adapted, changer = (scoring(50, disguise=Disguise(0.9, f)) for f in ("adapted", "changer"))
    unfitted = replace(hand, two_disguised_calls=None)
    assert len(link_calls(replace(unfitted, for_adapted=hand), [adapted] * 2, 0.01)) == 1
    assert link_calls(replace(hand, for_adapted=unfitted), [adapted] * 2, 0.01) == []
    assert link_calls(replace(hand, for_adapted=hand), [adapted, changer], 0.01) == []


def test_a_suspect_is_confused_with_those_who_pass_for_half_the_references(hand):
    others = gallery([5, 50, 4, 3, 2, 1, 0], 100)
    assert confused_with(hand, [CALL, scoring(0.1)], others) == [1]
    assert confused_with(hand, [CALL, scoring(0.1), scoring(0.1)], others) == []
    assert confused_with(hand, [CALL], gallery([])) == []


def test_an_unmeasured_condition_takes_the_general_enrolment_level(hand):
    assert hand.same_speaker_floor(CALL) == 4
    assert hand.same_speaker_floor(replace(CALL, narrowband=True)) == 3
