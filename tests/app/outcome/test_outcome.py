from dataclasses import replace

import pytest

from app.cli.output.results import result_text
from app.identify import identify
from app.outcome import json_lines, sentence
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
        "pitch_shift": None,
        "formant_shift": None,
        "screened": False,
    }
    assert "appears to be disguised" in result_text("call", search, 1, verbose=True)
