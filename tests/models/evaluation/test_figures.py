from pathlib import Path

import numpy as np
import pytest

from models.evaluation.figures import Rate, evaluate
from models.trials.lists import Entry
from models.trials.scores import Trials


def probe(speaker, condition="genuine", **labels):
    return Entry(Path("clip.wav"), speaker, "probe", condition, **labels)


def trials(rows, suspects="abcd", disguise=None, **left_out):
    probes, scores = zip(*rows, strict=True)
    heard = None if disguise is None else np.array(disguise)
    return Trials(tuple(suspects), probes, np.array(scores, float), heard, **left_out)


ROWS = [
    (probe("a"), [9, 1, 2, 3]),
    (probe("b"), [1, 8, 2, 3]),
    (probe("c", "converted", method="X", imitated="a"), [9, 1, 5, 2]),
    (probe("d", "converted", method="Y", imitated="b"), [7, 6, 5, 1]),
]


def test_each_condition_and_method_is_ranked_apart():
    result = evaluate(trials(ROWS))
    genuine, converted = result.conditions["genuine"], result.conditions["converted"]
    assert (genuine.eer.value, genuine.top1.value) == (0, 1)
    assert (converted.top1.value, converted.top3.value, converted.top5.value) == (0, 0.5, 1)
    assert {name: f.top3.value for name, f in result.methods.items()} == {"X": 1, "Y": 0}
    assert result.overall.top1.value == 0.5


def test_the_imitated_person_is_counted_only_where_enrolled():
    outsider = (probe("a", "converted", imitated="nobody"), [9, 1, 1, 1])
    overall = evaluate(trials([*ROWS, outsider])).overall
    assert (overall.imitating, overall.imitated_first.value) == (2, 0.5)


def test_an_unenrolled_speaker_is_an_impostor_only():
    overall = evaluate(trials([*ROWS[:2], (probe("z"), [10, 10, 0, 0])])).overall
    assert (overall.probes, overall.unenrolled, overall.top1.value) == (3, 1, 1)
    assert overall.eer.value == pytest.approx(2 / 10)


def test_a_probe_too_short_is_a_miss_and_an_unreadable_one_is_only_counted():
    left_out = {"too_short": (probe("c"),), "unreadable": (probe("d"), probe("d", "phone"))}
    conditions = evaluate(trials(ROWS[:2], **left_out)).conditions
    genuine, phone = conditions["genuine"], conditions["phone"]
    assert (genuine.probes, genuine.cannot_assess, genuine.errors) == (4, 1, 1)
    assert genuine.top1.value == genuine.top5.value == pytest.approx(2 / 3)
    assert (phone.errors, phone.eer, phone.top1) == (1, Rate(), Rate())


def test_more_clips_of_the_same_speakers_do_not_narrow_an_interval():
    rows = [
        (probe(name), np.eye(4)[own] * (1 if own < 2 else -1)) for own, name in enumerate("abcd")
    ]
    once, often = evaluate(trials(rows)).overall, evaluate(trials(rows * 50)).overall
    # All four draws are right, or all wrong, once in 16 times: more than 2.5% at each end.
    assert once.top1 == often.top1 == Rate(0.5, (0, 1))
    assert once.eer == often.eer == Rate(0.5, (0, 1))


def test_one_speaker_gives_no_interval():
    assert evaluate(trials(ROWS)).methods["X"].top3 == Rate(1, None)


def test_disguise_is_detected_against_all_the_undisguised_probes():
    result = evaluate(trials(ROWS, disguise=[0.1, 0.6, 0.9, 0.3]))
    assert result.conditions["converted"].disguise_eer.value == 0.5
    assert result.methods["X"].disguise_eer.value == 0
    assert result.conditions["genuine"].disguise_eer == Rate()
    assert result.conditions["genuine"].heard_as_disguised.value == 0.5
    assert evaluate(trials(ROWS)).overall.disguise_eer == Rate()
