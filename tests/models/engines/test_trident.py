"""The bundled Trident on real clips, and its arithmetic on encodings made by hand."""

from dataclasses import replace
from math import log

import numpy as np
import pytest

import resources
from models.engines.disguise import DisguiseDetector
from models.engines.encoder import Encoder, Encoding
from models.engines.loading import load_engine
from models.engines.restoration import likely_shifts
from models.engines.trident import load_networks
from models.model import BUNDLED, bundled_model, for_synthetic_voices
from models.network.trident import SHIFTS
from models.signal.speech import Speech
from models.units import SAMPLE_RATE
from models.voiceprint import Disguise, Voiceprint, scores, template

FAMILIES = ["bottleneck", "bottleneck", "changer", "resynthesis"]
BY_ARTEFACTS, BY_SHIFT = [0, 1, 0, 0, 0], [0, 0, 0, 0, 1]


def shifts(pitch, formants):
    """Log-probabilities, from {semitones: probability} for each."""
    return np.log([[row.get(shift, 1e-12) for shift in SHIFTS] for row in (pitch, formants)])


def encoding(artefacts=0.0, methods=(0, 0, 0, 0, 0), pitch=None):
    """Its three voices are the number 1, so a query shows the weights themselves."""
    voices = np.ones((3, 1), np.float32)
    return Encoding(*voices, np.array(methods), shifts(pitch or {0: 1}, {0: 1}), artefacts, voices)


@pytest.fixture(scope="module")
def model():
    return bundled_model("trident")


@pytest.fixture(scope="module")
def hear(model, speech_of):
    engine = load_engine(for_synthetic_voices(model))
    return lambda name: engine.embed(speech_of(name))


@pytest.fixture(scope="module")
def templates(hear):
    return np.stack([template([hear(f"references/synthetic-{v}-1.opus")]) for v in "abcd"])


def test_trident_is_the_default_and_hears_disguise():
    assert (bundled_model().engine, bundled_model().hears_disguise) == ("trident", True)


def test_a_pitch_shifted_call_is_heard_as_a_changer_and_undone(hear, templates):
    call = hear("calls/synthetic-c-pitch-shifted.opus")
    assert (call.disguise.family, call.disguise.probability > 0.5) == ("changer", True)
    assert scores(call, templates).argmax() == 2
    assert scores(call, templates)[2] > templates[2] @ call.imitated  # more than it sounds like C
    assert Voiceprint.from_bytes(call.to_bytes()).imitated.tolist() == call.imitated.tolist()


def test_an_undisguised_call_sounds_like_its_speaker(hear, templates):
    call = hear("calls/synthetic-c.opus")
    assert (call.disguise.family, call.disguise.probability < 0.5) == ("unknown", True)
    assert scores(call, templates).argmax() == (templates @ call.imitated).argmax() == 2


@pytest.mark.parametrize(
    ("artefacts", "weights"),
    [(-30, [0.6, 0.2, 0.2]), (log(3), [0.15, 0.05, 0.8]), (30, [0, 0, 1])],
    ids=["undisguised", "three to one", "converted"],
)
def test_the_weights_of_a_score_follow_the_probability_of_disguise(model, artefacts, weights):
    settings = model.settings | {
        "heads": None,
        "blend": {"genuine": [0.6, 0.2, 0.2], "converted": [0, 0, 1]},
        "disguise": {"families": FAMILIES, "converted": BY_ARTEFACTS},
    }
    engine = load_engine(replace(model, settings=settings))
    found = engine.voiceprint(Speech(np.ones(SAMPLE_RATE, np.float32)), encoding(artefacts))
    assert found.queries == pytest.approx(np.array([weights]), abs=1e-6)
    assert found.imitated == pytest.approx([0.75, 0.25, 0])


def test_the_signs_of_disguise_are_log_odds_against_genuine_speech():
    made = encoding(1.5, (0.1, 0.2, 0.2, 0.0, 0.2), {2: 0.2, 3: 0.5, -7: 0.3})
    expected = [1, 1.5, 30 * 0.1 + log(3), 30 * -0.1, log(0.8 / 0.2)]
    assert DisguiseDetector(FAMILIES).cues(made) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("odds", "methods", "shifted", "probability", "family"),
    [
        (1 / 4, (0, 0, 0, 0, 0.9), 0.1, 0.2, "unknown"),  # no disguise, so no family
        (4, (0, 0, 0, 0, 0.9), 0.1, 0.8, "resynthesis"),
        (4, (0, 0.1, 0.1, 0, 0), 0.1, 0.8, "bottleneck"),  # 2e / (2e + 2) is 73%
        (4, (0, 0.08, 0.08, 0, 0), 0.1, 0.8, "unknown"),  # and this is 69%
        (4, (0, 0, 0, 0.9, 0), 0.1, 0.8, "unknown"),  # only its own regression names a changer
        (1 / 4, (0, 0, 0, 0, 0.9), 0.6, 0.6, "changer"),
        (4, (0, 0, 0, 0, 0.9), 0.6, 0.8, "changer"),
    ],
)
def test_the_detector_gives_the_larger_probability_and_only_a_clear_family(
    odds, methods, shifted, probability, family
):
    made = encoding(log(odds), methods, {0: 1 - shifted, 4: shifted})
    found = DisguiseDetector(FAMILIES, BY_ARTEFACTS, BY_SHIFT).detect(made)
    assert (found.probability, found.family) == (pytest.approx(probability), family)


@pytest.mark.parametrize(
    ("pitch", "formants", "expected"),
    [
        ({4: 1}, {5: 1}, [(3.5, 3.5), (4.5, 4.5), (5.5, 5.5)]),
        ({6: 1}, {0: 1}, [(4, 0), (6, 0), (8, 0)]),
        ({4: 0.45, 5: 0.15, -8: 0.4}, {-2: 1}, [(2.25, -2), (4.25, -2), (6.25, -2)]),
    ],
    ids=["moved together", "pitch alone", "a second peak"],
)
def test_the_shifts_to_undo_lie_around_the_likeliest(pitch, formants, expected):
    found = likely_shifts(shifts(pitch, formants), (-1, 0, 1))
    tried = [(shift.pitch, shift.formants) for shift in found]
    assert np.array(tried) == pytest.approx(np.array(expected), abs=1e-6)


def test_long_speech_is_heard_in_stretches_that_all_count(model, speech_of, monkeypatch):
    encoder, _ = load_networks(model)
    calls = [speech_of(f"calls/synthetic-{voice}.opus").samples for voice in "ab"]
    first, last = (encoder.encode(call).plain for call in calls)
    features, seconds = encoder.network.features, []

    def note(power):
        seconds.append(power.shape[1] / 100)
        return features(power)

    monkeypatch.setattr(encoder.network, "features", note)
    halves = [np.resize(call, round(19.5 * SAMPLE_RATE)) for call in calls]
    whole = encoder.encode(np.concatenate(halves)).plain

    assert seconds == [20, 20]
    midway = np.sqrt((1 + first @ last) / 2)  # the cosine of half their angle
    assert [whole @ first, whole @ last] == pytest.approx([midway, midway], abs=0.1)


def test_the_bundled_weights_total_at_most_100_mb():
    weights = list(resources.FOLDER.rglob("*.safetensors"))
    assert {bundled_model(name).weights for name in BUNDLED} < set(weights)
    assert sum(path.stat().st_size for path in weights) <= 100_000_000


@pytest.mark.parametrize(
    ("odds_beneath", "family", "queries"), [(1, "changer", 3), (9, "unknown", 1)]
)
def test_a_conversion_beneath_a_changer_is_not_taken_for_the_speaker(
    model, monkeypatch, odds_beneath, family, queries
):
    disguise = {"families": FAMILIES, "converted": BY_ARTEFACTS, "changed": BY_SHIFT}
    settings = model.settings | {"disguise": disguise, "heads": None}
    engine = load_engine(replace(model, settings=settings))
    restored = replace(encoding(log(odds_beneath)), general=np.zeros(1), plain=np.zeros(1))
    monkeypatch.setattr(Encoder, "encode", lambda *_: restored)
    found = engine.voiceprint(Speech(np.ones(SAMPLE_RATE, np.float32)), encoding(-9, pitch={5: 1}))
    assert (found.disguise.family, len(found.queries)) == (family, queries)
    stored = Voiceprint.from_bytes(found.to_bytes()).disguise
    shift = (pytest.approx(5), pytest.approx(0, abs=1e-6)) if family == "changer" else (None, None)
    assert (stored.pitch_shift, stored.formant_shift) == shift
    assert found.imitated.any() == (family == "changer")  # otherwise it is the restored voice's


@pytest.mark.parametrize(("odds", "probability"), [(0.9, None), (3, 0.75)])
def test_the_speech_classifier_hears_a_converter_through_a_changer(odds, probability):
    detector = DisguiseDetector(FAMILIES, BY_ARTEFACTS, BY_SHIFT, with_classifier=[0] * 6)
    logits = np.log([1, odds / 3, odds / 3, odds / 3])
    found = detector.beneath_changer(encoding(-9), logits)
    assert found == (probability and Disguise(pytest.approx(probability), "unknown"))
    assert replace(detector, with_classifier=None).beneath_changer(encoding(-9), logits) is None


@pytest.mark.parametrize(
    ("odds", "by_window", "synthetic", "plain"),
    [
        (0.1, [0.4], -0.6, True),
        (0.12, [0], -9, False),
        (0.01, [0, 0.5], -9, False),
        (0.01, [0], -0.4, False),
    ],
    ids=["plain", "doubtful", "doubtful in part", "perhaps synthetic"],
)
def test_only_plainly_natural_speech_is_screened(odds, by_window, synthetic, plain):
    detector = DisguiseDetector(FAMILIES, BY_ARTEFACTS, with_classifier=[0] * 6)
    found = detector.screen(encoding(log(odds)), by_window, np.array([1, 0, 0, 1 + synthetic]))
    assert (found and (found.screened, found.probability)) == (
        (True, pytest.approx(1 / 11)) if plain else None
    )


def test_a_screened_call_runs_no_wav2vec2_and_scores_about_the_same(
    model, speech_of, hear, templates
):
    engine, name = load_engine(for_synthetic_voices(model)), "calls/synthetic-c.opus"
    engine.heads.features = None
    screened, _ = engine.embed_by_window(speech_of(name), screen=True)
    assert Voiceprint.from_bytes(screened.to_bytes()).screened and not screened.pronunciation.any()
    assert scores(screened, templates) == pytest.approx(scores(hear(name), templates), abs=0.04)


@pytest.mark.parametrize("name", ["calls/synthetic-c.opus", "calls/synthetic-c-pitch-shifted.opus"])
def test_synthetic_speech_is_heard_in_full(model, speech_of, name):
    found, _ = load_engine(model).embed_by_window(speech_of(name), screen=True)
    assert found.disguise.detected and not found.screened and found.pronunciation.any()
