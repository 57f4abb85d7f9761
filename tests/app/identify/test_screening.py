"""wav2vec2 hears a call only where it can change an answer."""

from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import update

from app.audit import list_entries
from app.audit.verify import verify
from app.bundles import export_case, import_case
from app.cases import existing_case, get_search
from app.cases.findings import get_finding, list_findings
from app.cases.links import link_calls
from app.cases.people import limit_suspects, mark_voice
from app.compare import compare
from app.enrol import enrol
from app.enrol.people import enrol_person
from app.gallery.suspects import find_suspect
from app.identify import SearchOptions, identify, identify_voices
from app.identify.lookahead import Lookahead
from app.identify.updating import update_case
from app.job import Job
from app.outcome.disguise import disguise_sentence
from app.outcome.findings import headline
from app.records import Outcome
from app.records.findings import Role
from app.rerun import rerun_search
from app.workspace import Workspace
from database.queries import findings
from database.tables.recordings import AnalysisRow
from models.errors import AudioError
from models.voiceprint import SYNTHETIC

K = "K-1"
IN_K = SearchOptions(case=K)
C, D, STRANGER = (f"calls/synthetic-{voice}.opus" for voice in ("c", "d", "stranger"))


@pytest.fixture
def second_looks(engine, monkeypatch):
    """The names of the files that are analysed again from now on."""
    names, analyse = [], engine.analyse
    monkeypatch.setattr(engine, "analyse", lambda *a: names.append(a[1]) or analyse(*a))
    return names


@pytest.fixture(scope="module")
def d(demo):
    return sorted(demo.glob("references/synthetic-d-*"))


@pytest.fixture
def screened(workspace, demo):
    """A case with two screened calls, by d and by c. Only A is enrolled."""
    enrol(workspace, "A", sorted(demo.glob("references/synthetic-a-*")))
    for call in (D, C):
        assert identify(workspace, demo / call, IN_K).recording.disguise.screened
    return workspace


def answers(workspace):
    return [headline(each) for each in list_findings(workspace, K)]


def count_pending(workspace, case):
    with workspace.store.reading() as session:
        return findings.count_pending(
            session, existing_case(session, case).id, workspace.model.sha256
        )


def scores(search):
    return [each.score for each in search.candidates]


def test_a_strangers_plain_call_is_screened_says_so_and_repeats(enrolled, demo, second_looks):
    first, again = (identify(enrolled, demo / STRANGER) for _ in range(2))
    assert (first.outcome, second_looks) == (Outcome.NO_MATCH, [])
    assert "only screened" in disguise_sentence(first.recording.disguise)
    assert all(each.ratio.value < 1 for each in first.candidates)
    assert scores(again) == scores(first)
    assert rerun_search(enrolled, first.id).largest_score_change < 1e-6


def test_a_closed_set_is_heard_in_full_and_scores_about_the_same(enrolled, demo):
    plain = identify(enrolled, demo / STRANGER)
    closed = identify(enrolled, demo / STRANGER, SearchOptions(closed_set=True))
    assert not closed.recording.disguise.screened
    assert scores(closed) == pytest.approx(scores(plain), abs=0.04)
    assert scores(identify(enrolled, demo / STRANGER)) == scores(closed) != scores(plain)
    assert rerun_search(enrolled, plain.id).largest_score_change < 1e-6


def test_a_lead_rests_on_the_full_voiceprint(enrolled, demo, second_looks):
    call = demo / "calls/synthetic-a.opus"
    lead = identify(enrolled, call)
    assert (lead.outcome, second_looks) == (Outcome.LEAD, [call.name])
    assert not lead.recording.disguise.screened
    compared = compare(enrolled, call, find_suspect(enrolled, "A"))
    assert (compared.score, second_looks) == (pytest.approx(scores(lead)[0]), [call.name])


def test_a_large_gallery_screens_nothing(enrolled, demo, monkeypatch):
    monkeypatch.setattr("app.identify.second_look._MOST_SUSPECTS", 2)
    assert not identify(enrolled, demo / STRANGER).recording.disguise.screened


def test_only_the_voice_that_is_near_a_suspect_gets_a_second_look(enrolled, two_party):
    searches = identify_voices(enrolled, two_party("d", "b")).searches
    assert [each.recording.disguise.screened for each in searches] == [True, False]


def test_a_later_suspect_gets_a_hit_from_one_second_look(screened, demo, d, second_looks):
    (hit,) = enrol(screened, "D", d).hits
    assert second_looks == ["synthetic-d.opus"]
    compared = compare(screened, demo / D, find_suspect(screened, "D"))
    assert hit.score == pytest.approx(compared.score, abs=1e-4)
    assert answers(screened) == ["Lead: D", "Unattributed"]
    assert verify(screened).sound


def test_a_suspect_who_joins_the_cases_limit_gets_a_lead(screened, d, second_looks):
    limit_suspects(screened, K, [find_suspect(screened, "A").id])
    assert enrol(screened, "D", d).hits == ()
    limit_suspects(screened, K, [])
    update_case(screened, K)
    assert answers(screened) == ["Lead: D", "Unattributed"]
    assert second_looks == ["synthetic-d.opus"]


def test_a_later_victim_is_recognised(screened, d, second_looks):
    enrol_person(screened, K, "Vera", Role.VICTIM, d)
    assert [each.status for each in list_findings(screened, K)] == ["known", "unattributed"]
    assert second_looks == ["synthetic-d.opus"]


def test_a_later_call_links_once_both_are_heard_in_full(screened, d, second_looks):
    assert not identify(screened, d[0], IN_K).recording.disguise.screened
    assert answers(screened) == ["Linked: Unknown 1", "Unattributed", "Linked: Unknown 1"]
    assert second_looks == [d[0].name, "synthetic-d.opus"]


def test_screened_calls_of_different_cases_are_linked_in_the_archive(screened, d, second_looks):
    assert identify(screened, d[0], SearchOptions(case="K-2")).recording.disguise.screened
    (group,) = link_calls(screened).groups
    assert sorted(second_looks) == sorted(call.recording.name for call in group.calls)


def test_a_second_look_that_hears_no_person_gives_no_hit_and_corrects_the_finding(
    screened, d, imitating
):
    imitating(D, SYNTHETIC)
    assert enrol(screened, "D", d).hits == ()
    assert [each.status for each in list_findings(screened, K)] == ["cannot_assess", "unattributed"]


@pytest.mark.parametrize("editions_ago", [0, 1])
def test_a_second_look_for_a_link_corrects_the_finding_too(screened, d, imitating, editions_ago):
    with screened.store.writing() as session:
        session.execute(update(AnalysisRow).values(edition=AnalysisRow.edition - editions_ago))
    imitating(D, SYNTHETIC)
    identify(screened, d[0], IN_K)
    assert list_findings(screened, K)[0].status == "cannot_assess"
    assert count_pending(screened, K) == 0


def test_a_comparison_that_hears_a_disguise_leaves_the_case_pending(screened, imitating):
    compare(screened, imitating(D, SYNTHETIC), find_suspect(screened, "A"))
    assert count_pending(screened, K) > 0
    assert update_case(screened, K) == []
    assert (list_findings(screened, K)[0].status, count_pending(screened, K)) == (
        "cannot_assess",
        0,
    )
    logged = str([each.details for each in list_entries(screened)])
    assert (logged.count("a second look"), logged.count("changed references")) == (1, 0)


def test_a_lead_that_screening_missed_is_found_once_the_call_is_heard_in_full(
    enrolled, demo, engine, monkeypatch
):
    def faint(voice):
        queries = voice.voiceprint.queries / 4
        return replace(voice, voiceprint=replace(voice.voiceprint, queries=queries))

    call, voices = demo / "calls/synthetic-a.opus", engine.voices
    monkeypatch.setattr(engine, "voices", lambda *asked: tuple(map(faint, voices(*asked))))
    assert identify(enrolled, call, IN_K).outcome is Outcome.NO_MATCH
    compare(enrolled, call, find_suspect(enrolled, "A"))
    update_case(enrolled, K)
    assert answers(enrolled) == ["Lead: A"]


def test_a_screened_voice_that_is_marked_as_a_victims_finds_their_other_call(
    screened, d, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr("app.cases.linking.likeliest_links", lambda *_: [])
        assert identify(screened, d[0], IN_K).recording.disguise.screened
    mark_voice(screened, K, 1, "Vera", Role.VICTIM)
    assert answers(screened) == ["Known: Vera (victim)", "Unattributed", "Known: Vera (victim)"]


def failing_on(name, analyse):
    def analysed(*asked):
        if asked[1] == name:
            raise AudioError(f"The engine crashed on {name}.")
        return analyse(*asked)

    return analysed


def test_a_link_waits_for_a_second_look_that_failed(screened, d, engine, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(engine, "analyse", failing_on("synthetic-d.opus", engine.analyse))
        identify(screened, d[0], IN_K)
        (warning,) = update_case(screened, K)
    assert "synthetic-d.opus was left out" in warning
    assert (answers(screened), count_pending(screened, K)) == (["Unattributed"] * 3, 1)
    assert update_case(screened, K) == []
    assert answers(screened) == ["Linked: Unknown 1", "Unattributed", "Linked: Unknown 1"]


def test_a_failed_second_look_is_the_files_failure(enrolled, demo, engine, monkeypatch):
    monkeypatch.setattr(engine, "analyse", failing_on("synthetic-a.opus", engine.analyse))
    failure = identify(enrolled, demo / "calls/synthetic-a.opus")
    assert failure.of_file and failure.sha256 and "crashed" in failure.reason


def test_a_lost_call_gives_no_hit_on_its_screening_and_is_named(screened, d):
    call = get_search(screened, get_finding(screened, K, 1).searches[0]).recording
    screened.store.evidence.source(call.sha256, call.name).unlink()
    enrolment = enrol(screened, "D", d)
    assert enrolment.hits == ()
    assert any("synthetic-d.opus was left out" in note for note in enrolment.notes)
    assert answers(screened) == ["Unattributed"] * 2


def test_a_screened_search_reruns_from_a_bundle(screened, engine, tmp_path):
    export_case(screened, K, tmp_path / "k.tridentcase")
    other = Workspace(tmp_path / "other", engine=engine)
    import_case(other, tmp_path / "k.tridentcase")
    (search,) = get_finding(other, K, 2).searches
    assert get_search(other, search).recording.disguise.screened
    assert rerun_search(other, search).differences == ()


def test_a_batch_gives_the_same_and_its_workers_take_the_second_looks(
    screened, demo, d, engine, tmp_path, monkeypatch
):
    class Worker:
        voices, on_cpu, analyse = engine.voices, True, engine.analyse

        def close(self):
            pass

    calls = [demo / "calls/synthetic-a.opus", demo / C]
    monkeypatch.setenv("TRIDENT_WORKERS", "2")
    monkeypatch.setattr("app.identify.lookahead._CALLS_FOR_A_WORKER", 1)
    monkeypatch.setattr("app.identify.lookahead.EngineProcess", lambda *_: Worker())
    with (
        monkeypatch.context() as patch,
        closing(Lookahead(screened, [[c] for c in calls])) as ahead,
    ):
        patch.setattr(engine, "analyse", None)
        found = [ahead.identify(index, IN_K, Job()).best for index in range(2)]
    assert [each.recording.disguise.screened for each in found] == [False, True]
    assert [*map(scores, found)] == [scores(identify(screened, call, IN_K)) for call in calls]
