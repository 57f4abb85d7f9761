"""A lab without disguised calls keeps what the model's own calibration knows of disguise."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from models.calibration import Gallery, compare_recordings, decide
from models.calibration.fitting.borrowing import must_borrow
from models.calibration.fitting.fit import fit_calibration
from models.calibration.imitation import ImitationGuard
from models.calibration.storage import calibration_text, parse_calibration
from models.trials.corpus import Corpus
from models.trials.lists import Entry
from models.voiceprint import Disguise, Voiceprint, unit

RANDOM = np.random.default_rng(0)
VOICES = unit(RANDOM.normal(size=(12, 48)))


def call(voice, disguise=0.0, family="unknown"):
    vector = unit(voice + 0.3 * unit(RANDOM.normal(size=48)))
    return Voiceprint(
        "model", (vector,), vector[None], 10, False, Disguise(disguise, family), vector
    )


@pytest.fixture(scope="module")
def lab():
    roles = "reference", "probe", "probe"
    clips = [(Entry(Path(), str(n), role), call(v)) for n, v in enumerate(VOICES) for role in roles]
    return Corpus("lab", tuple(clips))


@pytest.fixture(scope="module")
def supplied(hand):
    """Its guard suspects any call from a probability of disguise of 1 / (1 + e^5), about 0.7%."""
    return replace(hand, guard=ImitationGuard(likeness=0.5, suspicion=[5, 1, 0, 0, 0, 0]))


@pytest.fixture(scope="module")
def borrowed(lab, supplied):
    return parse_calibration(calibration_text(fit_calibration([lab], None, supplied).calibration))


def test_a_faint_imitation_is_withheld_and_a_natural_call_leads(lab, borrowed):
    gallery = Gallery.of([[v for _, v in clips] for clips in lab.suspects.values()])
    imitation = call(VOICES[0], disguise=0.008)
    assert decide(fit_calibration([lab]).calibration, imitation, gallery, 0.01).lead
    assert decide(borrowed, imitation, gallery, 0.01).imitation
    assert decide(borrowed, call(VOICES[0]), gallery, 0.01).lead


def test_a_disguised_call_is_decided_as_by_the_supplied_calibration(supplied, borrowed):
    disguised, known = call(VOICES[0], 0.9, "bottleneck"), call(VOICES[1])
    gallery = Gallery.of([[known]])
    found, wanted = (decide(each, disguised, gallery, 0.01) for each in (borrowed, supplied))
    assert found.threshold.value == pytest.approx(wanted.threshold.value, abs=1e-4)
    assert found.ratios == wanted.ratios and found.ratios[0].value
    compared = compare_recordings(borrowed, disguised, known, 0.01).decision
    assert compared.threshold.value == pytest.approx(7 + 10 / 10 + 2 * (2 + 1), abs=1e-4)
    assert decide(borrowed, call(VOICES[0]), gallery, 0.01).threshold.value < 1


def test_lists_with_enough_imitations_borrow_nothing(lab, supplied, hand):
    def imitating(count):
        entries = (Entry(Path(), str(n % 11), "probe", imitated="11") for n in range(count))
        return [replace(lab, clips=(*lab.clips, *((e, lab.clips[0][1]) for e in entries)))]

    assert must_borrow(imitating(99), supplied) and not must_borrow(imitating(100), supplied)
    assert not must_borrow([lab], hand)  # it has no guard to lend


def test_a_disguised_call_states_the_supplied_tests_however_few_calls_the_lab_has(lab, supplied):
    few = replace(lab, clips=lab.clips[::3] + lab.clips[1::3])  # too few to measure any rate
    rates = supplied.measured["search"]["wideband natural long"]
    supplied = replace(supplied, measured={"search": {"wideband converted long": rates}})
    borrowed = fit_calibration([few], None, supplied).calibration
    disguised = replace(call(VOICES[0], 0.9, "bottleneck"), net_speech_s=11)
    gallery = Gallery.of([[call(VOICES[1])]])
    found, wanted = (decide(each, disguised, gallery, 0.01) for each in (borrowed, supplied))
    assert found.threshold == wanted.threshold and found.threshold.measured_calls


@pytest.fixture(scope="module")
def adapted(lab, supplied):
    """After adapting, on held-out speakers whose converted calls are all alike."""
    entries = (
        Entry(Path(), str(n), "probe", "converted", "tool", str((n + 1) % 12)) for n in range(12)
    )
    converted = [
        (entry, call(voice + 2 * VOICES.sum(axis=0) / 3, 0.99, "adapted"))
        for entry, voice in zip(entries, VOICES, strict=True)
        for _ in range(3)
    ]
    held_out = replace(lab, clips=(*lab.clips, *converted))
    fit = fit_calibration([held_out], None, supplied, adapted=True)
    return parse_calibration(calibration_text(fit.calibration))


@pytest.mark.parametrize("heard", [(0.0, "unknown"), (0.9, "bottleneck"), (0.9, "changer")])
def test_adapting_changes_no_decision_on_other_calls(supplied, adapted, heard):
    probe, known = call(VOICES[0], *heard), call(VOICES[1])
    stored, gallery = parse_calibration(calibration_text(supplied)), Gallery.of([[known]])
    assert decide(adapted, probe, gallery, 0.01) == decide(stored, probe, gallery, 0.01)
    both = (compare_recordings(each, probe, known, 0.01) for each in (adapted, stored))
    assert next(both) == next(both)


def test_the_adapted_converters_calls_have_thresholds_and_rates_of_their_own(lab, adapted):
    gallery = Gallery.of([[v for _, v in clips] for clips in lab.suspects.values()])
    probe, other = (call(voice, 0.99, "adapted") for voice in VOICES[:2])
    found = decide(adapted, probe, gallery, 0.01).threshold
    assert found.value < 2 and found.measured_calls == 36
    assert "the converter that the model was adapted to" in found.condition
    assert found.imitated_lead_rate == adapted.rates("imitation", "adapted", 12).at(0.01)[0] >= 0
    assert compare_recordings(adapted, probe, other, 0.01).decision.threshold.value < 2
    compared = compare_recordings(adapted, probe, call(VOICES[1]), 0.01).decision.threshold
    assert compared.measured_false_lead_rate is not None and compared.miss_rate is None

    adopted = parse_calibration(calibration_text(fit_calibration([lab], None, adapted).calibration))
    assert decide(adopted, probe, gallery, 0.01).threshold == found
    assert must_borrow([], replace(adapted, guard=ImitationGuard()))


def test_only_an_adapted_models_calibration_needs_the_new_format(borrowed, adapted):
    assert calibration_text(adapted).startswith('{"format": 5')
    text = calibration_text(borrowed)
    assert text.startswith('{"format": 4') and "for_adapted" not in text
