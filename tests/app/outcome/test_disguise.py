from types import SimpleNamespace

import pytest

from app.outcome.disguise import disguise_sentence, no_leads_note, reference_warning
from models.voiceprint import SYNTHETIC, Disguise


@pytest.mark.parametrize(
    ("probability", "shown"), [(0.001, "under 0.01"), (0.99, "0.99"), (0.9999, "over 0.99")]
)
def test_a_probability_of_disguise_is_never_rounded_to_certainty(probability, shown):
    assert f"of disguise {shown}" in disguise_sentence(Disguise(probability, "changer"))


def test_a_synthetic_reference_is_called_synthetic():
    synthetic = Disguise(0.9, SYNTHETIC)
    for text in (
        reference_warning(synthetic),
        no_leads_note([SimpleNamespace(disguise=synthetic)]),
    ):
        assert "synthetic" in text and "disguised" not in text and "converter" not in text


def test_only_a_reference_that_is_not_natural_has_a_warning():
    assert "same converter" in reference_warning(Disguise(0.5, "knn"))
    assert reference_warning(Disguise(0.49, SYNTHETIC)) is None
    assert reference_warning(None) is None


def test_a_voice_changer_is_given_with_its_shift_where_that_was_stored():
    assert disguise_sentence(Disguise(0.9, "changer", 4.26, -0.01)).endswith(
        "changer). Estimated shift: pitch +4.3 semitones, formants +0.0."
    )
    assert disguise_sentence(Disguise(0.9, "changer")).endswith("changer).")
