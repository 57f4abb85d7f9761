from dataclasses import replace

import numpy as np
import pytest

from models.voiceprint import Disguise, Voiceprint, pool, query, scores, template


def voiceprint(*parts, model="m", **fields):
    parts = tuple(np.array(part, np.float32) for part in parts)
    fields.setdefault("queries", np.concatenate(parts)[None])
    return Voiceprint(model=model, parts=parts, net_speech_s=6.5, narrowband=True, **fields)


def test_a_template_is_the_normalised_mean_of_each_part():
    references = [voiceprint([1, 0], [0, 0, 1]), voiceprint([0, 1], [0, 0, 1])]
    assert template(references) == pytest.approx([0.5**0.5, 0.5**0.5, 0, 0, 1])


def test_voiceprints_of_two_models_are_never_mixed():
    with pytest.raises(ValueError, match="one model"):
        template([voiceprint([1, 0]), voiceprint([1, 0], model="another")])


def test_the_best_query_gives_the_score():
    parts = np.array([[0.6, 0.8], [1, 0]], np.float32)
    call = voiceprint(*parts, queries=np.stack([query(parts, (1, 0)), query(parts, (0.5, 0.5))]))
    templates = np.array([[1, 0, 1, 0], [0, 1, 0, 1]], np.float32)
    assert scores(call, templates) == pytest.approx([0.8, 0.8])


def test_a_stored_voiceprint_reads_back_whole():
    imitated = np.arange(5, dtype=np.float32)
    stored = voiceprint([1, 0], [0, 0.6, 0.8], disguise=Disguise(0.9, "changer"), imitated=imitated)
    read = Voiceprint.from_bytes(stored.to_bytes())
    np.testing.assert_equal(vars(read), vars(stored))


def test_pooling_weighs_recordings_by_their_speech_and_keeps_the_scale_of_scores():
    def recording(part, seconds, disguise):
        queries = query([np.array(part), np.array([1.0])], [0.25, 0.75])[None]
        made = voiceprint(part, [1], queries=queries, disguise=disguise)
        return replace(made, net_speech_s=seconds)

    pooled = pool(
        [recording([1, 0], 3, Disguise(0.7, "knn")), recording([0, 1], 4, Disguise(0, "unknown"))]
    )

    assert pooled.parts[0] == pytest.approx([0.6, 0.8])
    assert pooled.queries[0] == pytest.approx([0.15, 0.2, 0.75])
    assert pooled.net_speech_s == 7
    assert pooled.disguise == Disguise(pytest.approx(0.7), "knn")


def test_pooling_keeps_each_of_a_changed_voices_queries():
    changed = voiceprint([1, 0], queries=np.array([[1, 0], [0, 1]], np.float32))
    pooled = pool([changed, voiceprint([1, 0])])
    assert pooled.queries == pytest.approx(np.array([[1, 0], [0.5**0.5, 0.5**0.5]]))
    with pytest.raises(ValueError, match="one model"):
        pool([changed, voiceprint([1, 0], model="another")])


NATURAL, SPOKEN_TEXT = Disguise(0.1, "unknown"), Disguise(0.9, "synthetic")
LOWERED = Disguise(0.9, "changer", -4.0, -3.5)


@pytest.mark.parametrize(
    ("heard", "pooled"),
    [
        ([NATURAL, Disguise(0.3, "unknown")], Disguise(0.2, "unknown")),
        ([*[NATURAL] * 7, Disguise(0.5, "knn")], Disguise(0.5, "knn")),
        ([Disguise(0.7, "adapted"), NATURAL, LOWERED], Disguise(0.8, "unknown")),
        ([NATURAL, SPOKEN_TEXT], Disguise(0.9, "unknown")),
        ([SPOKEN_TEXT, SPOKEN_TEXT, Disguise(0.9, "knn")], Disguise(0.9, "unknown")),
        ([SPOKEN_TEXT, SPOKEN_TEXT], SPOKEN_TEXT),
        ([LOWERED, NATURAL, replace(LOWERED, pitch_shift=-3.0)], LOWERED),
        ([LOWERED, replace(LOWERED, pitch_shift=4.0)], Disguise(0.9, "changer")),
    ],
    ids=[
        "all natural",
        "one of eight converted",
        "two kinds of disguise",
        "a person and synthetic speech",
        "a converted person and synthetic speech",
        "all synthetic",
        "one changer's setting",
        "two settings",
    ],
)
def test_a_pool_is_disguised_if_any_of_its_recordings_is(heard, pooled):
    found = pool([voiceprint([1, 0], disguise=each) for each in heard]).disguise
    assert found == replace(pooled, probability=pytest.approx(pooled.probability))
