import numpy as np
import pytest

from app.gallery.current import CurrentGallery
from app.identify.ranking import rank
from database.queries import templates
from models.same_words import SameWords
from models.voiceprint import Voiceprint, scores


@pytest.mark.parametrize("keep", [1, 2, None])
def test_a_ranking_is_exact_when_the_best_templates_have_the_calls_words(
    enrolled, monkeypatch, keep
):
    monkeypatch.setattr("app.identify.ranking._SPARE", 0)
    with enrolled.store.reading() as session:
        suspects = CurrentGallery(enrolled, session)
        anything = np.ones((1, enrolled.model.dimension), np.float32)
        ids = suspects.rank_each([(anything, None)])[0].entries["template"]
        vectors = templates.contents(session, ids.tolist())[0]
        # Each row gives 1 for one template, and 0 for the others.
        only = np.linalg.pinv(vectors).T
        asked = np.arange(len(ids), 0, -1, dtype=np.float32) @ only
        words = SameWords.of(only[0] + only[1], 5, weight=10)
        call = Voiceprint("", (asked,), asked[None], 5, False, same_words=words)
        found = rank(suspects, call, keep).speaker.entries
    expected = np.sort(scores(call, vectors))[::-1]
    assert found["template"][0] == ids[2]
    assert found["score"] == pytest.approx(expected[:keep], abs=1e-3)
