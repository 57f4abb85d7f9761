from dataclasses import replace

from app.report.sections.validation import _calibration
from models.calibration import load_calibration
from models.model import bundled_model


def test_a_calibration_is_traced_to_the_lists_that_it_rests_on(lead):
    model = bundled_model()
    ours = replace(load_calibration(model), sources=["ours.csv"], longest_s=90)
    labs = replace(ours, sources=["lab.csv"], longest_s=8, for_disguised=ours)

    def facts(sha256, calibration):
        found = dict(_calibration(sha256, lead.calibration, calibration))
        return found["Calibration"], found["Fitted to"]

    origin, fitted = facts(model.sha256, ours)
    assert "not adopted from a validation" in origin and "disguised" not in fitted
    origin, fitted = facts("a model that the lab fitted", labs)
    assert origin == "It came with the model, which is not one that Trident supplies."
    assert fitted.startswith("The lists lab.csv, with up to 8 s")
    assert "imitated person, come from the lists ours.csv, with up to 90 s" in fitted
