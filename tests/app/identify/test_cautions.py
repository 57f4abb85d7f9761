"""What the analyst is told where the guard for the imitated person is weak or has acted."""

from dataclasses import fields, replace

import numpy as np
import pytest

from app.records import CalibrationInfo
from app.records.decisions import calibrated
from app.validation.record import Validation
from models.calibration import Gallery, Ratio, decide, load_calibration
from models.calibration.imitation import ImitationGuard
from models.model import bundled_model
from models.voiceprint import Disguise, Voiceprint

MODEL = bundled_model("ge2e")


def guarded(guard):
    return replace(load_calibration(MODEL), guard=guard)


@pytest.mark.parametrize("sounds_like", [True, False])
def test_a_closed_set_warns_of_an_imitated_first_suspect_below_the_threshold(sounds_like):
    voice = np.eye(MODEL.dimension, dtype=np.float32)[0]
    heard, timbre = Disguise(0.9, "knn"), voice * sounds_like
    call = Voiceprint(MODEL.sha256, (voice,), 0.01 * voice[None], 10, False, heard, timbre)
    suspect = Gallery.of([[replace(call, disguise=None)]])
    decision = decide(guarded(ImitationGuard(likeness=0.5)), call, suspect, 0.01)
    ranked = calibrated(decision, CalibrationInfo("", "", None), closed_set=True)
    assert decision.threshold.value > 0.01
    assert ("imitating that person" in (ranked.warning or "")) == sounds_like


@pytest.mark.parametrize(
    ("hears", "guard", "words"),
    [
        (True, ImitationGuard(), "no lead for any disguised call"),
        (True, ImitationGuard(likeness=0.5), "too few calls that imitate"),
        (True, ImitationGuard(likeness=0.5, suspicion=[0, 1, 0, 0, 0, 0]), None),
        (False, ImitationGuard(), None),
    ],
)
def test_a_validation_says_what_its_calibration_cannot_guard(hears, guard, words):
    facts = dict.fromkeys(field.name for field in fields(Validation))
    facts |= {"model": replace(MODEL, hears_disguise=hears), "calibration": guarded(guard)}
    caution = Validation(**facts).caution
    assert words in caution if words else caution == ""


def test_a_ratio_that_is_bounded_at_one_leans_neither_way():
    assert Ratio.of(-0.0, bounded=True).text == "1"
