"""A calibration of format 2 decides as it did in release 0.1.0.

format-2.json is that release's calibration of Trident, cut down to two gallery sizes and two
dimensions. The expected values are what that release's code gave for it.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from models.calibration import Gallery, compare_recordings, decide
from models.calibration.storage import calibration_text, parse_calibration
from models.voiceprint import Disguise, Voiceprint

WHO, TIMBRE = np.eye(2, dtype=np.float32)
NATURAL, CHANGER = Disguise(0.01, "unknown"), Disguise(0.9, "changer")
CONVERTED = Disguise(0.9, "bottleneck")


@pytest.fixture(scope="module", params=["as released", "saved again"])
def calibration(request):
    upgraded = parse_calibration(Path(__file__).with_name("format-2.json").read_bytes())
    if request.param == "saved again":
        return parse_calibration(calibration_text(upgraded))
    return upgraded


def call(seconds, disguise=NATURAL, narrowband=False):
    return Voiceprint("model", (WHO,), 0.6 * WHO[None], seconds, narrowband, disguise, TIMBRE)


def gallery(size):
    templates = np.outer([1, 0.5, 0.4, 0.3, 0.2, 0.1], WHO).astype(np.float32)[:size]
    return Gallery(templates, np.full(len(templates), 2), np.zeros(len(templates), bool), size)


@pytest.mark.parametrize(
    ("voiceprint", "size", "threshold", "ratio"),
    [
        (call(2), 1, 0.446700, "17"),
        (call(4), 10, 0.550888, "9.6"),
        (call(10), 40, 0.556689, "6.7"),
        (call(30), 1, 0.519214, "5.7"),
        (call(30), 100, 0.596895, "5.7"),
        (call(2, narrowband=True), 40, 0.493513, "not validated"),
        (call(30, narrowband=True), 40, 0.549707, "14"),
        (call(30, CHANGER), 40, 0.498267, "100"),
        (call(30, CONVERTED), 1, 0.445564, "at least 6.3"),
    ],
)
def test_a_search_gets_the_released_threshold_and_ratio(
    calibration, voiceprint, size, threshold, ratio
):
    decision = decide(calibration, voiceprint, gallery(size), 0.01)
    assert decision.threshold.value == pytest.approx(threshold, abs=1e-6)
    assert decision.ratios[0].text == ratio


@pytest.mark.parametrize(("disguise", "threshold"), [(NATURAL, 0.543293), (CONVERTED, 0.541035)])
def test_two_long_calls_get_the_released_threshold(calibration, disguise, threshold):
    found = compare_recordings(calibration, call(30, disguise), call(40, disguise), 0.01)
    assert found.decision.threshold.value == pytest.approx(threshold, abs=1e-6)


def test_a_call_over_15_s_keeps_the_figures_of_calls_over_5_s(calibration):
    decision = decide(calibration, call(30), gallery(40), 0.01)
    assert not decision.threshold.extrapolated
    assert decision.threshold.miss_rate == 0.401006
    assert decision.distributions.scores[0] == -0.297105
    assert calibration.same_speaker_floor(call(30)) == 0.454375


@pytest.mark.parametrize(("version", "weights"), [(2, [1, 2, 3, 4]), (3, [1, 2, 3, 4, 5])])
def test_an_older_guard_gives_no_weight_to_later_predictors(calibration, version, weights):
    released = Path(__file__).with_name("format-2.json").read_text()
    stored = json.loads(released if version == 2 else calibration_text(calibration))
    stored["format"], stored["guard"]["suspicion"] = version, weights
    assert parse_calibration(json.dumps(stored)).guard.suspicion == [*weights, 0, 0][:6]
