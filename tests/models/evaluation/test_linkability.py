from pathlib import Path

import numpy as np
import pytest

from models.evaluation.linkability import (
    Overlap,
    Scenario,
    always_and_ever,
    gallery_sizes,
    overlaps,
    scenarios,
    speaker_rates,
)
from models.trials.lists import Entry
from models.trials.scores import Trials


def trials(rows, suspects):
    probes = tuple(Entry(Path(str(i)), who, "probe") for i, (who, _) in enumerate(rows))
    return Trials(tuple(suspects), probes, np.array([row for _, row in rows], float), None)


def test_galleries_are_halved_as_in_the_paper():
    sizes = gallery_sizes(22_024)
    assert (len(sizes), sizes[1], sizes[-1]) == (11, 11_012, 21)
    assert gallery_sizes(12) == [12]


def test_pooling_links_a_speaker_whom_single_probes_miss():
    a = [("a", [5, 6, 0]), ("a", [5, 0, 6]), ("a", [5, 0, 0])]
    found = trials([*a, ("b", [3, 3, 0]), ("z", [9, 0, 0])], "abc")
    assert speaker_rates(found, 1) == {"a": pytest.approx(1 / 3), "b": 0}  # b's tie is a failure
    assert speaker_rates(found, 3) == {"a": 1}
    assert speaker_rates(found, 5) == {}


def test_a_rate_is_the_chance_that_the_one_better_rival_is_not_drawn():
    names = [f"s{i}" for i in range(160)]
    scores = np.eye(160) + 2 * np.roll(np.eye(160), 1, axis=1)
    rates = speaker_rates(trials(list(zip(names, scores, strict=True)), names), 1)
    expected = np.mean([1 - (size - 1) / 159 for size in (160, 80, 40, 20)])
    assert np.mean(list(rates.values())) == pytest.approx(expected, abs=0.02)


def scenario(rates, engine="E", converter="C", length=1):
    return Scenario(engine, converter, length, dict(zip("abcdefgh", rates, strict=False)))


def test_easy_is_above_the_third_quartile_and_hard_at_or_below_the_first():
    found = scenario([0.1, 0.2, 0.5, 0.8, 0.9])
    assert (found.quartiles, found.easy, found.hard) == ((0.2, 0.8), {"e"}, {"a", "b"})


def test_overlap_counts_only_pairs_that_differ_in_one_factor():
    found = [
        scenario([1, 2, 3, 4, 5, 6, 7, 8]),  # hard ab, easy gh
        scenario([1, 3, 2, 4, 5, 6, 7, 8], engine="F"),  # hard ac, easy gh
        scenario([8, 7, 6, 5, 4, 3, 2, 1], length=3),  # hard gh, easy ab
    ]
    assert overlaps(found) == [
        Overlap("engine", "easy", 1, 1, 0),
        Overlap("engine", "hard", 1, 1 / 3, 0),
        Overlap("length", "easy", 1, 0, 0),
        Overlap("length", "hard", 1, 0, 0),
    ]
    assert always_and_ever(found[:2], "hard") == (["a"], ["a", "b", "c"])


def test_a_speaker_whom_one_scenario_lacks_is_no_disagreement():
    found = [scenario([1, 3, 4, 5, 8, 6, 7, 2]), scenario([1, 2, 3, 4], converter="D")]
    assert Overlap("converter", "hard", 1, 1, 0) in overlaps(found)  # h is hard, and absent from D


def test_a_scenario_needs_four_speakers():
    rows = [*zip("abcd", np.eye(4), strict=True)]
    found = scenarios({"E": trials(rows + rows[:3] * 2, "abcd")}, lambda entry: "C")
    assert [(s.length, s.mean) for s in found] == [(1, 1)]
