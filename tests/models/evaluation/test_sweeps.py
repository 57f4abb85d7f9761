from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from models.evaluation.sweeps import capped, run_sweeps
from models.evaluation.treatments import TREATMENTS, first_seconds, low_pass, white_noise
from models.trials.corpus import Corpus
from models.trials.lists import Entry
from models.trials.references import choose_references
from models.trials.rows import ListError
from models.voiceprint import Voiceprint, unit

NOISE = np.random.default_rng(0).normal(0, 0.1, 32_000).astype(np.float32)


def clip(path, speaker, role, vector, condition="genuine", **labels):
    vector = unit(np.array(vector, float))
    voiceprint = Voiceprint("model", (vector,), vector[None], 6.0, False)
    return Entry(Path(path), speaker, role, condition, **labels), voiceprint


def sweep(name, probes, **options):
    references = [
        clip("a", "a", "reference", [1, 0, 0], sex="female"),
        clip("b", "b", "reference", [0, 1, 0], sex="male"),
    ]
    (found,) = run_sweeps({name}, Corpus("list", (*references, *probes)), None, **options)
    return {point.level: (point.probes, point.top1.value) for point in found.points}


def converted(method, vector, **labels):
    return clip(method, "a", "probe", vector, "converted", method=method, **labels)


def test_noise_has_the_stated_ratio_and_is_the_same_every_time():
    added = white_noise(NOISE, 20) - NOISE
    assert added.std() / NOISE.std() == pytest.approx(0.1, rel=1e-3)
    assert np.array_equal(white_noise(NOISE.copy(), 20) - NOISE, added)


def test_the_low_pass_halves_the_power_at_its_cutoff():
    tones = np.sin(2 * np.pi * np.outer([1000, 3000, 5000], np.arange(16_000)) / 16_000)
    assert [2 * low_pass(tone, 3000).var() for tone in tones] == pytest.approx(
        [1, 0.5, 0], abs=0.01
    )


def test_speech_shorter_than_a_level_is_left_out_of_it():
    assert (len(first_seconds(NOISE, 1)), first_seconds(NOISE, 3)) == (16_000, None)


def test_each_treatment_has_its_own_place_in_the_cache():
    assert len({treatment.key.lower() for treatment in TREATMENTS}) == len(TREATMENTS)


def test_the_cap_takes_speakers_in_turn_whatever_the_order():
    probes = [clip(f"{s}{i}", s, "probe", [1], c) for s, c in ("ax", "bx", "cy") for i in range(9)]
    chosen = {entry for entry, _ in capped(probes, 4)}
    assert Counter(entry.speaker for entry in chosen) == {"a": 2, "b": 2, "c": 4}
    assert {entry for entry, _ in capped(probes[::-1], 4)} == chosen


def test_pooled_probes_add_up_to_the_speaker_whom_most_of_them_miss():
    vectors = [[1, 0, 0], [1, 1.1, 1], [1, 1.1, -1], [1, 1.1, 0]]  # of 6 s each
    found = sweep("pooled", [converted(str(n), vector) for n, vector in enumerate(vectors)])
    assert found == {"as listed": (4, 0.25), "10 s": (2, 0.5), "20 s": (1, 1.0)}


def test_converters_are_seen_by_name_and_a_final_plus_is_part_of_one():
    probes = [
        converted("vqvc+", [1, 0, 0]),
        converted("X (ablation)", [1, 0, 0]),
        converted("HierSpeech++", [0, 1, 0]),
        converted("VQVC++X", [0, 1, 0]),
    ]
    found = sweep("converters", probes, converters_seen=["VQVC+", "X"])
    assert found == {"seen": (2, 1), "unseen": (1, 0)}
    assert sweep_of_marked_methods(probes) == ["VQVC++X"]


def sweep_of_marked_methods(probes):
    corpus = Corpus("list", (clip("a", "a", "reference", [1, 0, 0]), *probes))
    (found,) = run_sweeps({"twice"}, corpus, lambda treatment: lambda path: None)
    return [point.level for point in found.points if point.level != "as listed"]


def test_sex_is_taken_from_any_row_of_the_speaker():
    probes = [
        converted("X", [0, 1, 0], imitated="b"),
        converted("Y", [1, 0, 0], imitated_sex="female"),
    ]
    assert sweep("sex", probes) == {
        "female": (2, 0.5),
        "female to female": (1, 1),
        "female to male": (1, 0),
    }


def test_a_cohort_fills_the_gallery_without_the_lists_own_speakers():
    cohort = [clip("A", "A", "cohort", [1, 0, 1]), clip("c", "c", "cohort", [0, 0, 1])]
    probes = [clip("p", "a", "probe", [2, 0, 1]), clip("q", "a", "probe", [1, 0, 2])]
    found = sweep("gallery", probes, cohort=Corpus("cohort", tuple(cohort)))
    assert found == {"2": (2, 1), "3": (2, 0.5)}


def test_a_second_reference_changes_the_template():
    more = [clip("a2", "a", "reference", [0, 0, 1]), clip("p", "a", "probe", [1, 1.2, 1])]
    assert sweep("references", more) == {"1": (1, 0), "up to 2": (1, 1)}


def test_a_language_is_also_ranked_among_its_own_speakers():
    clips = [
        clip("c", "c", "reference", [0, 0, 1], "fi"),
        clip("p", "a", "probe", [1, 2, 0], "fi"),
    ]
    assert sweep("language", clips) == {"fi": (1, 0), "fi, among its speakers": (1, 1)}


def roles(clips):
    corpus, notes = choose_references(Corpus("list", tuple(clips)))
    return {entry.path.name: entry.role for entry, _ in corpus.clips}, " ".join(notes)


@pytest.mark.parametrize(("count", "references"), [(2, 1), (3, 1), (4, 2), (6, 3), (9, 3)])
def test_the_first_half_of_a_speakers_recordings_are_references(count, references):
    found, notes = roles([clip(str(i), "a", "", [1, i]) for i in reversed(range(count))])
    assert found == {str(i): "reference" if i < references else "probe" for i in range(count)}
    assert "first half" in notes


def test_neither_a_disguise_nor_a_copy_is_set_against_its_original():
    clips = [clip("0", "a", "", [0, 1], "converted"), *(clip(n, "a", "", [1, 0]) for n in "12")]
    found, notes = roles(clips)
    assert found == {"0": "probe", "1": "reference"}
    assert "copies" in notes
    assert "also references" in roles([clip("1", "a", r, [1]) for r in ("reference", "probe")])[1]


def test_one_recording_each_cannot_be_evaluated():
    with pytest.raises(ListError, match="two different usable recordings"):
        roles([clip("1", "a", "", [1, 0]), clip("2", "b", "", [0, 1])])
