"""Several voices in a recording, through the use cases."""

import json
from dataclasses import replace

import pytest

from app.batches.export import export_searches
from app.cases import get_group, list_cases, list_groups
from app.cases.archive import list_archive
from app.cases.links import link_calls
from app.compare import compare
from app.enrol import enrol, enrol_archived
from app.errors import CaseworkError
from app.gallery.suspects import find_suspect
from app.gallery.templates import embed_again
from app.identify import identify, identify_together, identify_voices
from app.intake import Excerpt
from app.job import Job
from app.names import DEFAULT_CASE
from app.outcome.excerpts import choice_sentences
from app.outcome.false_leads import rate_for_each
from app.records import Failure, Outcome, Voice
from app.rerun import RerunFinding, rerun_search
from app.voices import examine
from database.queries import recordings
from models.calibration import Calibration
from models.selection import Selection, overlap

FIRST, SECOND = ((0, 8),), ((8, 16),)


def first_names(group):
    return [search.candidates[0].name for search in group.searches]


@pytest.mark.parametrize("stereo", [True, False])
def test_each_voice_is_searched_apart_at_its_share_of_the_rate(enrolled, two_party, stereo):
    group = identify_voices(enrolled, two_party("a", "b", stereo))
    first, second = group.searches
    assert first_names(group) == ["A", "B"]
    assert (first.label, second.label) == ("Voice 1", "Voice 2")
    assert (first.recording.channel, second.recording.channel) == (1, 2 if stereo else 1)
    for search, turn in (first, FIRST), (second, SECOND):
        in_turn = sum(b - a for a, b in overlap(search.recording.speech_ranges, turn))
        assert in_turn > 0.8 * search.net_speech_s
    assert first.threshold.false_lead_rate == second.threshold.false_lead_rate == 0.005
    assert (first.choice.false_lead_rate, first.choice.voice_count) == (0.01, 2)
    assert get_group(enrolled, second.id) == group
    assert list_groups(enrolled, DEFAULT_CASE) == [group]


@pytest.mark.parametrize(
    ("rate", "voices", "each"),
    [(0.03, 1, 0.03), (0.01, 2, 0.005), (0.01, 3, 0.002), (0.01, 5, 0.002), (0.0001, 2, 0.00005)],
)
def test_the_voices_rates_add_up_to_no_more_than_was_asked(rate, voices, each):
    assert rate_for_each(rate, voices) == each


def test_what_was_examined_is_not_embedded_again(enrolled, engine, two_party, monkeypatch):
    call = two_party("stranger", "b")
    voices = examine(enrolled, call)
    assert list_cases(enrolled) == []
    monkeypatch.setattr(engine, "_analyses", lambda *_: pytest.fail("embedded again"))
    best = identify(enrolled, call)
    assert (best.label, best.candidates[0].name, best.recording) == ("Voice 2", "B", voices[1])
    assert identify(enrolled, voices[0]).recording == voices[0]
    monkeypatch.setattr(engine, "odd_turns", lambda *_: ())  # a trimmed clip is a new one
    assert enrol(enrolled, "S", [Excerpt(call, voice=1)]).added[0].recording == voices[0]


def test_the_number_of_speakers_is_stored_and_a_rerun_repeats_it(enrolled, two_party, run_json):
    call = two_party("a", "b")
    _, line = run_json("identify", call, "--speakers", "3")
    (group,) = list_groups(enrolled, DEFAULT_CASE)
    assert (len(line["speakers"]), line["chosen"]["speakers"]) == (3, 3)
    assert "The analyst gave the number of speakers: 3." in choice_sentences(group.best)
    assert rerun_search(enrolled, group.best.id).finding == RerunFinding.SAME
    assert len(examine(enrolled, call)) == 2


@pytest.mark.parametrize("said", [{"speakers": 0}, {"speakers": 2, "one_voice": True}])
def test_an_impossible_number_of_speakers_is_refused(tmp_path, said):
    with pytest.raises(CaseworkError, match="number of speakers"):
        Excerpt(tmp_path / "call.wav", **said)


def test_the_analysts_voices_are_searched_and_stored(enrolled, two_party):
    call = two_party("a", "b", stereo=False)
    victim = Voice("Victim", (Selection(1, FIRST),), excluded=True)
    halves = Selection(1, ((8, 12),)), Selection(1, ((12, 16),))
    group = identify_voices(enrolled, call, voices=[victim, Voice(" Caller ", halves)])
    (search,) = group.searches
    assert (search.label, first_names(group)) == ("Caller", ["B"])
    assert search.recording.selection == Selection(1, SECOND)
    assert (search.choice.excluded, search.choice.by_analyst) == ((victim,), True)
    assert search.threshold.false_lead_rate == 0.01
    assert get_group(enrolled, search.id) == group
    with pytest.raises(CaseworkError, match="No voice is left"):
        identify_voices(enrolled, call, voices=[victim])


def test_merging_two_people_across_channels_is_warned_of(enrolled, two_party):
    both = Voice("", (Selection(1), Selection(2)))
    (search,) = identify_voices(enrolled, two_party("a", "b"), voices=[both]).searches
    assert [each.channel for each in search.pooled] == [1, 2]
    assert any("may mix several people" in warning for warning in search.warnings)


def test_a_reference_with_two_voices_is_refused_until_one_is_picked(workspace, two_party, snapshot):
    call, before = two_party("a", "b"), snapshot(workspace.folder)
    refused = enrol(workspace, "B", [call])
    (failure,) = refused.failures
    assert refused.suspect is None and snapshot(workspace.folder) == before
    assert "holds 2 voices" in failure.reason and "on channel 2, at 0:08" in failure.reason
    picked = Excerpt(call, failure.voices[1].selection, one_voice=True)
    (reference,) = enrol(workspace, "B", [picked]).added
    assert reference.recording.speech_ranges == failure.voices[1].speech_ranges
    assert enrol(workspace, "B", [Excerpt(call, Selection(2))]).duplicates
    assert enrol(workspace, "A", [Excerpt(call, voice=1)]).warnings == ()

    own, other = (identify(workspace, Excerpt(call, Selection(n))) for n in (2, 1))
    assert "same recording as reference clip 1 of B" in own.reason
    assert "same recording as reference clip 2 of A" in other.reason


def test_the_other_party_of_a_reference_is_no_circular_result(enrolled, two_party):
    call = two_party("stranger", "b")
    enrol(enrolled, "S", [Excerpt(call, voice=1)])
    assert identify(enrolled, Excerpt(call, voice=2)).warnings == ()


def test_the_archive_its_hits_and_its_links_keep_to_one_voice(enrolled, two_party, demo):
    call = two_party("d", "b")
    unknown, _ = identify_voices(enrolled, call).searches
    (archived,) = list_archive(enrolled)
    assert archived.recording == unknown.recording

    (hit,) = enrol(enrolled, "D", sorted(demo.glob("references/synthetic-d-*"))).hits
    assert hit.call.recording.channel == 1
    (reference,) = enrol_archived(enrolled, "D", [archived.id]).added
    assert replace(reference.recording, disguise=None) == replace(unknown.recording, disguise=None)


def test_the_same_speech_chosen_twice_is_neither_a_link_nor_a_hit(enrolled, two_party):
    call = two_party("stranger", "b")
    for ranges in FIRST, ((0, 6),):
        assert identify(enrolled, Excerpt(call, Selection(1, ranges))).outcome is Outcome.NO_MATCH
    assert link_calls(enrolled).groups == ()
    assert enrol(enrolled, "S", [Excerpt(call, Selection(1, ((1, 8),)))]).hits == ()


def test_re_embedding_hears_the_chosen_voice_alone(workspace, engine, two_party, monkeypatch):
    voice = examine(workspace, two_party("a", "b"))[1]
    with workspace.store.reading() as session:
        excerpt = recordings.find_excerpt(session, voice.sha256, voice.selection.text)
    heard, analyse = [], engine.analyse
    monkeypatch.setattr(engine, "analyse", lambda *asked: heard.append(analyse(*asked)) or heard[0])
    embed_again(workspace, excerpt, voice.name, Job())
    assert heard[0].net_speech_s == pytest.approx(voice.net_speech_s, abs=0.01)


def test_a_comparison_takes_one_voice_on_each_side(enrolled, two_party):
    call, suspect = two_party("a", "b"), find_suspect(enrolled, "B")
    assert len(compare(enrolled, call, suspect).voices) == 2
    assert compare(enrolled, Excerpt(call, voice=2), suspect).outcome is Outcome.LEAD
    parties = compare(enrolled, Excerpt(call, voice=1), Excerpt(call, voice=2))
    assert parties.outcome is Outcome.NO_MATCH and "parts of one file" in parties.warnings[-1]


def test_pooling_leaves_out_two_voices_and_counts_speech_once(enrolled, two_party, demo):
    mixed, clip = two_party("a", "c"), demo / "calls/synthetic-b.opus"
    calls = [mixed, clip, demo / "calls/synthetic-b-telephone.amr", clip]
    group = identify_together(enrolled, calls)
    (search,) = group.searches
    assert [each.name for each in search.pooled] == [clip.name, calls[2].name]
    assert (first_names(group), len(group.left_out[0].voices)) == (["B"], 2)
    assert "a-c.wav holds 2 voices" in search.warnings[0] and "repeats" in search.warnings[1]
    assert isinstance(identify_together(enrolled, [mixed]), Failure)


@pytest.mark.parametrize(("family", "word"), [("knn", "disguised"), ("synthetic", "synthetic")])
def test_natural_speech_in_a_pool_hides_no_imitation(enrolled, demo, imitating, family, word):
    natural = demo / "calls/synthetic-b.opus"
    assert identify(enrolled, natural).outcome is Outcome.LEAD
    imitation = imitating("calls/synthetic-b-telephone.amr", family)
    (search,) = identify_together(enrolled, [natural, imitation]).searches
    first = search.candidates[0]
    assert (search.outcome, first.name, first.ratio.value) == (Outcome.NO_MATCH, "B", None)
    assert search.recording.disguise.probability == pytest.approx(0.99)
    (warning,) = (each for each in search.warnings if "counts as disguised" in each)
    assert f"sounds {word}" in warning and imitation.name in warning and natural.name not in warning


def test_the_searches_of_one_file_are_stored_all_or_none(enrolled, two_party, snapshot):
    def refuse(session, rows):
        raise RuntimeError(len(rows))

    before = snapshot(enrolled.folder)
    with pytest.raises(RuntimeError, match="2"):
        identify_voices(enrolled, two_party("a", "b"), on_stored=refuse)
    assert snapshot(enrolled.folder) == before


def test_a_lead_comes_before_a_higher_score_that_is_none(
    enrolled, two_party, run_json, tmp_path, monkeypatch
):
    call, usual = two_party("a", "b"), Calibration.thresholds
    firsts = [search.candidates[0] for search in identify_voices(enrolled, call).searches]
    scores = {each.name: each.score for each in firsts}
    lower, higher = sorted(scores, key=scores.get)

    def strict_for_the_higher(self, search, rates):
        return usual(self, search, rates) + 100 * (search.best.score[0] > sum(scores.values()) / 2)

    monkeypatch.setattr(Calibration, "thresholds", strict_for_the_higher)

    found = identify(enrolled, call)
    _, line = run_json("identify", call)
    export_searches(enrolled, DEFAULT_CASE, tmp_path / "case.json")

    assert (found.outcome, found.candidates[0].name) == (Outcome.LEAD, lower)
    for top in (line, json.loads((tmp_path / "case.json").read_text())[-1]):
        each = {voice["candidates"][0]["name"]: voice["outcome"] for voice in top["speakers"]}
        assert each == {lower: "lead", higher: "no_match"}
        assert (top["outcome"], top["candidates"][0]["name"]) == ("lead", lower)
