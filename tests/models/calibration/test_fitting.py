"""Fits to voices that are random directions, whose impostor scores have a known distribution."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import beta

from models.calibration import NOT_VALIDATED, Gallery, decide, link_calls, search_archive
from models.calibration.calibration import MEASURED_AT
from models.calibration.fitting.fit import fit_calibration
from models.trials.corpus import Corpus
from models.trials.lists import Entry, ListError
from models.voiceprint import Disguise, Voiceprint, template, unit

DIMENSION = 48
LINE = np.eye(DIMENSION)[0]  # what a shared telephone line adds to every voice on it


def voiceprint(random, voice, line=0.0):
    vector = unit(voice + 0.3 * unit(random.normal(size=DIMENSION)) + line * LINE)
    return Voiceprint("model", (vector,), vector[None], net_speech_s=10, narrowband=False)


def voices(random, count):
    return unit(random.normal(size=(count, DIMENSION)))


def corpus(name, speakers, line=0.0):
    random = np.random.default_rng(list(name.encode()))
    clips = [
        (Entry(Path(), f"{name}{number}", role, "genuine"), voiceprint(random, voice, line))
        for number, voice in enumerate(voices(random, speakers))
        for role in ("reference", "probe", "probe")
    ]
    return Corpus(name, tuple(clips))


def gallery(templates, narrowband=False):
    size = len(templates)
    return Gallery(np.array(templates), np.ones(size, int), np.full(size, narrowband), size)


def fresh_false_leads(calibration, size, line, rate, searches=800):
    """Over new strangers and new galleries, through the function that casework calls."""
    random = np.random.default_rng(7)
    suspects = np.array([template([voiceprint(random, v, line)]) for v in voices(random, 500)])
    leads = 0
    for voice in voices(random, searches):
        call = voiceprint(random, voice, line)
        chosen = suspects[random.choice(len(suspects), size, replace=False)]
        leads += decide(calibration, call, gallery(chosen), rate).lead
    return leads / searches


@pytest.fixture(scope="module")
def studio():
    return fit_calibration([corpus("studio", 120)])


@pytest.fixture(scope="module")
def two_lines():
    return fit_calibration([corpus("studio", 50), corpus("phone", 50, line=1.0)])


@pytest.mark.parametrize("rate", [0.1, 0.01])
def test_one_suspect_gets_the_quantile_of_a_random_cosine(studio, rate):
    shape = (DIMENSION - 1) / 2
    call = voiceprint(np.random.default_rng(0), LINE)
    threshold = decide(studio.calibration, call, gallery([LINE]), rate).threshold
    # These voices have no sex, but what stands in for it still picks slightly liker impostors.
    assert 0 < threshold.value - (2 * beta.isf(rate, shape, shape) - 1) < 0.04
    assert not threshold.extrapolated


def test_an_extrapolated_tail_errs_on_the_safe_side(studio):
    shape = (DIMENSION - 1) / 2
    call = voiceprint(np.random.default_rng(0), LINE)
    threshold = decide(studio.calibration, call, gallery([LINE]), 1e-5).threshold
    assert threshold.extrapolated
    assert 0 < threshold.value - (2 * beta.isf(1e-5, shape, shape) - 1) < 0.2


@pytest.mark.parametrize("size", [2, 4, 30])
def test_the_rate_holds_for_the_whole_search(studio, size):
    assert 0.025 < fresh_false_leads(studio.calibration, size, 0.0, 0.05) < 0.075


def test_the_rate_holds_in_a_gallery_larger_than_any_fitted(studio):
    assert fresh_false_leads(studio.calibration, 400, 0.0, 0.05, searches=200) < 0.06


@pytest.mark.parametrize("size", [1, 3, 20])
def test_the_rate_holds_among_impostors_who_share_a_line(two_lines, size):
    assert fresh_false_leads(two_lines.calibration, size, 1.0, 0.02) < 0.04


def test_a_shared_line_does_not_raise_the_threshold_of_calls_that_cannot_share_one():
    def narrowed(source, roles):
        clips = ((e, replace(v, narrowband=e.role in roles)) for e, v in source.clips)
        return Corpus(source.name, tuple(clips))

    studio = narrowed(corpus("studio", 30), ["probe"])
    phone = narrowed(corpus("phone", 30, line=1.0), ["probe", "reference"])
    calibration, call = fit_calibration([studio, phone]).calibration, studio.probes[0][1]
    apart, shared = (
        decide(calibration, call, gallery([LINE], b), 0.05).threshold.value for b in (False, True)
    )
    assert apart == pytest.approx(1.645 / DIMENSION**0.5, abs=0.06)
    assert shared > 0.55  # two voices on the line score 0.48 on average


def test_a_calibration_that_never_met_the_line_fails_there(studio):
    assert fresh_false_leads(studio.calibration, 1, 1.0, 0.02, searches=100) > 0.5


def test_the_stated_rates_are_those_that_new_callers_meet(studio):
    by_size = studio.calibration.measured["search"]["wideband natural long"]
    rates = next(r for r in by_size if r.gallery_size == 20)
    at = MEASURED_AT.index(0.05)
    assert (rates.calls, rates.speakers, rates.top1, rates.miss[at]) == (240, 120, 1, 0)
    assert rates.false_lead[at] == pytest.approx(0.05, abs=0.02)


def test_another_scale_of_scores_gives_the_same_decisions():
    plain = corpus("studio", 12)
    scaled = Corpus("", tuple((e, replace(v, queries=v.queries * 32)) for e, v in plain.clips))
    suspects = gallery(voices(np.random.default_rng(0), 4))
    one, other = (
        decide(fit_calibration([c]).calibration, c.clips[1][1], suspects, 0.01)
        for c in (plain, scaled)
    )
    assert other.threshold.value == pytest.approx(one.threshold.value * 32, rel=1e-2)
    assert other.ratios == one.ratios


def test_an_archive_search_and_links_keep_their_rates(studio):
    random = np.random.default_rng(3)
    calls = [voiceprint(random, voice) for voice in voices(random, 400)]
    archive, strangers = calls[:30], calls[30:]
    hit = [bool(search_archive(studio.calibration, [s], archive, 0.1)) for s in strangers]
    assert 0.03 < np.mean(hit) < 0.13
    links = link_calls(studio.calibration, calls, 0.1)
    assert len({end for link in links for end in (link.first, link.second)}) < 0.13 * len(calls)
    again = replace(calls[350], net_speech_s=9)
    best = link_calls(studio.calibration, [*calls, again], 0.01)[0]
    assert (best.first, best.second) == (350, 400)


def test_the_reported_cllr_is_that_of_the_cross_validated_ratios(studio):
    ratios, same = 10**studio.ratios.log10, studio.ratios.same
    cost = (np.log2(1 + 1 / ratios[same]).mean() + np.log2(1 + ratios[~same]).mean()) / 2
    assert (same.sum(), len(same), studio.ratios.given.all()) == (240, 240 * 120, True)
    assert studio.checks[0].cllr == pytest.approx(cost)
    assert cost < 0.05


def test_the_plotted_densities_are_those_of_the_scores(studio):
    curves = studio.calibration.distributions["wideband natural long"]
    x, same, impostor = map(np.array, (curves.scores, curves.same_speaker, curves.impostor))
    assert np.trapezoid(x * same, x) == pytest.approx(1 / (1 + 0.3**2), abs=0.02)
    assert np.trapezoid(x**2 * impostor, x) == pytest.approx(1 / DIMENSION, abs=0.003)


def test_a_condition_whose_scores_say_nothing_is_not_validated():
    source, random = corpus("studio", 30), np.random.default_rng(1)
    noise = [
        (replace(entry, condition="noise"), replace(voiceprint(random, voice), net_speech_s=2))
        for (entry, _), voice in zip(source.probes, voices(random, 60), strict=True)
    ]
    calibration = fit_calibration([Corpus("list", (*source.clips, *noise))]).calibration
    assert list(calibration.validated) == ["wideband natural long"]
    assert decide(calibration, noise[0][1], gallery([LINE]), 0.01).ratios == (NOT_VALIDATED,)


def fit_imitations(heard, recovered=False):
    """Each of 40 speakers sounds like the next. `heard` gives the nth such call's disguise."""
    genuine = corpus("studio", 40)
    clips = [
        (entry, replace(v, imitated=v.queries[0], disguise=heard(0) and Disguise(0, "unknown")))
        for entry, v in genuine.clips
    ]
    probes = genuine.probes[::2]
    for n, ((entry, own), (victim, sound)) in enumerate(
        zip(probes, probes[1:] + probes[:1], strict=True)
    ):
        call = replace(own if recovered else sound, imitated=sound.queries[0], disguise=heard(n))
        clips.append((replace(entry, condition="converted", imitated=victim.speaker), call))
    return fit_calibration([Corpus("list", tuple(clips))])


def imitations(heard, recovered=False):
    return fit_imitations(heard, recovered).checks


AT = MEASURED_AT.index(0.01)


def link_threshold(calibration, disguise):
    call = replace(corpus("new", 1).probes[0][1], disguise=disguise)
    (link,) = link_calls(calibration, [replace(call, imitated=call.queries[0])] * 2, 0.002)
    return link.threshold


def test_imitations_that_are_withheld_do_not_raise_the_thresholds_of_links():
    calibration = fit_imitations(lambda _: Disguise(0.9, "unknown")).calibration
    assert calibration.two_calls.tail < 1 and max(calibration.two_calls.margins.values()) < 0.5
    assert calibration.two_disguised_calls is None


def test_a_less_certain_voice_changer_is_linked_as_a_certain_one_is():
    calibration = fit_imitations(lambda n: Disguise(1 - n / 1000, "changer"), True).calibration
    certain, less = (link_threshold(calibration, Disguise(p, "changer")) for p in (1, 0.6))
    assert less == pytest.approx(certain)


def test_disguise_that_the_engine_cannot_hear_is_measured_but_not_fitted():
    converted, genuine = imitations(lambda _: None)
    assert (converted.fitted, converted.imitating, converted.imitated_lead[-1][AT]) == (
        False,
        40,
        1,
    )
    assert (genuine.fitted, genuine.among_peers[-1].miss[AT]) == (True, 0)


def test_the_imitated_person_is_the_lead_only_of_calls_that_raise_no_doubt():
    fit = fit_imitations(lambda n: Disguise([0, 0.3, *[0.9] * 8][n % 10], "knn"))
    converted, genuine = fit.checks
    call = corpus("studio", 1).probes[0][1]
    stated = decide(fit.calibration, call, Gallery.of([[call]]), 0.01).threshold
    assert stated.imitated_lead_rate == pytest.approx(0.1, abs=0.03)
    assert [rates[AT] for rates in converted.imitated_lead] == pytest.approx([0.1] * 7, abs=0.03)
    assert genuine.among_peers[-1].miss[AT] < 0.1


def test_a_recovered_voice_is_still_a_lead():
    converted, _ = imitations(lambda _: Disguise(0.9, "knn"), recovered=True)
    assert converted.among_peers[-1].miss[AT] < 0.15
    assert converted.cllr < 0.2


def test_a_cohort_fills_larger_galleries():
    references = corpus("cohort", 100).clips[::3]
    cohort = Corpus("cohort", tuple((replace(e, role="cohort"), v) for e, v in references))
    fit = fit_calibration([corpus("studio", 10)], cohort)
    assert fit.calibration.best_impostor[-1].size == 109
    judged = fit.checks[0].among_peers[-1]
    assert (judged.gallery_size, judged.miss[AT]) == (9 + 60, 0)  # the fits saw the other 40


@pytest.mark.parametrize("probes", [1, 2])
def test_ten_speakers_are_enough_for_a_threshold_that_says_it_is_unproven(probes):
    clips = [clip for n, clip in enumerate(corpus("studio", 10).clips) if n % 3 <= probes]
    calibration = fit_calibration([Corpus("list", tuple(clips))]).calibration
    decision = decide(calibration, clips[1][1], gallery([template([clips[0][1]])]), 0.01)
    assert (decision.lead, decision.threshold.extrapolated) == (True, True)
    assert (decision.ratios[0].value is None) == (probes == 1)  # ten calls validate nothing


def test_a_fit_to_a_dozen_calls_keeps_the_rate_for_new_callers():
    def varied(random, voice):
        return replace(voiceprint(random, voice), net_speech_s=random.uniform(6, 14))

    leads = []
    for seed in range(6):
        random = np.random.default_rng(seed)
        clips = [
            (Entry(Path(), str(number), role, "genuine"), varied(random, voice))
            for number, voice in enumerate(voices(random, 12))
            for role in ("reference", "probe")
        ]
        calibration = fit_calibration([Corpus("few", tuple(clips))]).calibration
        for _ in range(80):
            caller, *suspects = voices(random, 6)
            leads.append(decide(calibration, varied(random, caller), gallery(suspects), 0.01).lead)
    assert np.mean(leads) <= 0.02


def test_lists_of_one_speaker_each_are_refused():
    with pytest.raises(ListError, match="several speakers in each list"):
        fit_calibration([corpus(f"list{number}-", 1) for number in range(10)])


def test_a_few_speakers_are_not_enough():
    with pytest.raises(ListError, match=r"at least 10 speakers .* have 9"):
        fit_calibration([corpus("studio", 9)])
