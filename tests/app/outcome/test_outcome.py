from dataclasses import replace

import pytest

from app.cli.output import text_lines
from app.identify import identify
from app.outcome import disguise_sentence, json_lines, sentence
from models.voiceprint import Disguise


@pytest.fixture
def search(enrolled, demo):
    return identify(enrolled, demo / "calls/synthetic-a.opus")


@pytest.mark.parametrize(("rank", "words"), [(2, "So does 1 other suspect."), (3, "So do 2 other")])
def test_a_lead_says_how_many_others_pass_the_threshold(search, rank, words):
    several = tuple(replace(each, lead=each.rank <= rank) for each in search.candidates)
    assert words in sentence(replace(search, candidates=several))
    assert "other suspect" not in sentence(search)


def test_a_disguise_is_shown_where_the_engine_hears_one(search):
    search = replace(search, recording=replace(search.recording, disguise=Disguise(0.93, "knn")))
    assert json_lines.result("call", search, 1)["disguise"] == {
        "probability": 0.93,
        "family": "knn",
    }
    assert "appears to be disguised" in text_lines.search("call", search, 1)


@pytest.mark.parametrize(
    ("probability", "shown"), [(0.001, "under 0.01"), (0.99, "0.99"), (0.9999, "over 0.99")]
)
def test_a_probability_of_disguise_is_never_rounded_to_certainty(probability, shown):
    assert f"of disguise {shown}" in disguise_sentence(Disguise(probability, "changer"))
