"""A notice in D's voice opens calls and references. It must never make two people one."""

from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader

from app.bundles import export_case, import_case
from app.cases import get_search, list_searches
from app.cases.archive import list_archive
from app.cases.links import link_calls
from app.compare import compare
from app.enrol import enrol
from app.gallery.suspects import find_suspect, list_references
from app.identify import SearchOptions, identify, identify_together
from app.identify.searching import Searcher
from app.job import Job
from app.outcome.archive import hit_sentence
from app.privacy.erasing import erase, plan_erasure
from app.privacy.subjects import suspect_subject
from app.records import Outcome
from app.report import write_report
from app.rerun import RerunFinding, rerun_search
from app.rerun.shared_audio import recheck
from app.shared_audio.finder import SharedAudioFinder
from app.workspace import Workspace
from models.signal import codecs
from models.units import SAMPLE_RATE
from tests.app.shared_audio.conftest import NOTICE_S

CASE = SearchOptions(case="Harbour")


@pytest.fixture
def with_notice(workspace, after_notice):
    """The suspect A, whose only reference opens with the notice."""
    enrol(workspace, "A", [after_notice("reference.wav", "references/synthetic-a-1", 8)])
    return workspace


def starts_after_the_notice(recording):
    return recording.speech_ranges[0][0] > NOTICE_S - 0.5


def test_a_notice_is_left_out_shown_archived_without_and_found_again(with_notice, after_notice):
    search = identify(with_notice, after_notice("call.wav", "calls/synthetic-b"), CASE)
    (shared,) = search.shared_audio
    assert search.outcome is Outcome.NO_MATCH and starts_after_the_notice(search.recording)
    assert shared.ranges[0][0] < 1 and shared.ranges[-1][1] == pytest.approx(NOTICE_S, abs=0.5)
    assert (shared.other.name, shared.reference_id) == ("reference.wav", 1)
    assert "shared audio" in search.warnings[0] and "reference clip 1 of A" in search.warnings[0]
    assert get_search(with_notice, search.id) == search
    assert starts_after_the_notice(list_archive(with_notice)[0].recording)
    assert rerun_search(with_notice, search.id).finding is RerunFinding.SAME

    untrue = replace(search, shared_audio=(replace(shared, ranges=search.recording.speech_ranges),))
    (difference,), _ = recheck(SharedAudioFinder(with_notice, Job()), untrue)
    assert "no longer found" in difference


def test_the_suspect_is_still_the_lead_after_the_notice(with_notice, after_notice, demo):
    enrol(with_notice, "A", [demo / "references/synthetic-a-2.opus"])
    search = identify(with_notice, after_notice("call.wav", "calls/synthetic-a", 8))
    assert search.outcome is Outcome.LEAD
    assert search.shared_audio and starts_after_the_notice(search.recording)


@pytest.mark.parametrize("closed_set", [False, True])
def test_a_reference_in_another_form_is_the_same_recording(enrolled, demo, cut, save, closed_set):
    samples = cut("references/synthetic-b-2", 60)[round(0.9 * SAMPLE_RATE) :]
    copy = save("copy.wav", 0.3 * codecs.opus(samples, 12_000))
    for call in (copy, demo / "references/synthetic-b-2.opus"):
        search = identify(enrolled, call, SearchOptions(closed_set=closed_set))
        assert (search.outcome, search.candidates) == (Outcome.CANNOT_ASSESS, ())
        assert "same recording as reference clip 5 of B" in search.reason
    assert list_archive(enrolled) == []
    assert rerun_search(enrolled, search.id).finding is RerunFinding.SAME


def test_a_copy_that_scores_too_low_for_a_lead_is_the_same_recording(
    enrolled, cut, save, monkeypatch
):
    copy = save("copy.wav", codecs.opus(cut("references/synthetic-b-2", 60), 12_000))
    monkeypatch.setattr(Searcher, "_references_pointed_to", lambda *_: [])
    assert "same recording as reference clip 5 of B" in identify(enrolled, copy).reason


def test_a_lost_reference_stops_only_a_search_that_points_to_its_suspect(enrolled, demo):
    def lose_a_file_of(name):
        reference = list_references(enrolled, find_suspect(enrolled, name).id)[0]
        path = enrolled.store.evidence.path(reference.recording.sha256)
        path.chmod(0o600)
        path.unlink()

    lose_a_file_of("B")
    search = identify(enrolled, demo / "calls/synthetic-a.opus")
    assert (search.outcome, search.shared_audio) == (Outcome.LEAD, ())
    lose_a_file_of("A")  # a lead that can't be checked isn't given
    lose_a_file_of("C")
    reopened = Workspace(enrolled.folder, engine=enrolled.engine)
    assert identify(reopened, demo / "calls/synthetic-d.opus").outcome is Outcome.NO_MATCH
    assert "synthetic-a-1.opus" in identify(reopened, demo / "calls/synthetic-a.opus").reason


def test_a_comparison_leaves_the_notice_out_of_both_sides(with_notice, after_notice):
    first, second = (after_notice(f"{name}.wav", f"calls/synthetic-{name}") for name in "bc")
    found = compare(with_notice, first, second)
    assert found.outcome is Outcome.NO_MATCH
    assert starts_after_the_notice(found.recording) and starts_after_the_notice(found.known[0])
    assert [each.other.name for each in found.shared_audio] == ["c.wav", "b.wav"]

    found = compare(with_notice, first, find_suspect(with_notice, "A"))
    assert found.outcome is Outcome.NO_MATCH and starts_after_the_notice(found.recording)

    found = compare(with_notice, first, first)
    assert (found.outcome, found.score, found.ratio.value) == (Outcome.CANNOT_ASSESS, None, None)
    assert "same recording" in found.reason


def test_a_pool_drops_a_copy_and_the_notice_of_its_calls(enrolled, after_notice, cut, save):
    first = after_notice("1.wav", "calls/synthetic-b")
    second = after_notice("2.wav", "references/synthetic-d-2")
    copy = save("copy.wav", 0.5 * cut("calls/synthetic-b", 4))
    search = identify_together(enrolled, [copy, first, second]).best
    assert [each.name for each in search.recordings] == ["1.wav", "2.wav"]
    assert all(map(starts_after_the_notice, search.recordings))
    assert search.warnings[0] == "Left out: copy.wav repeats the speech of 1.wav."
    assert rerun_search(enrolled, search.id).finding is RerunFinding.SAME


def test_hits_and_links_rest_on_the_callers_and_not_on_the_notice(workspace, after_notice, demo):
    enrol(workspace, "C", [demo / "references/synthetic-c-1.opus"])
    for number, speech in enumerate(["calls/synthetic-a", "calls/synthetic-b"], 1):
        identify(workspace, after_notice(f"{number}.wav", speech, 6))
    identify(workspace, after_notice("3.wav", "references/synthetic-b-1", 6))
    linking = link_calls(workspace)
    assert [[call.id for call in group.calls] for group in linking.groups] == [[2, 3]]
    assert sum("Left out: shared audio" in text for text in linking.warnings) >= 2

    reference = after_notice("reference.wav", "references/synthetic-a-1", 8)
    enrolment = enrol(workspace, "A", [reference, demo / "references/synthetic-a-2.opus"])
    (hit,) = enrolment.hits
    assert hit.call.id == 1 and hit.shared_audio[0].other.name == "reference.wav"
    assert "was left out" in hit_sentence(hit)


def test_two_copies_of_a_call_are_no_link(enrolled, demo, cut, save):
    identify(enrolled, demo / "calls/synthetic-d.opus")
    identify(enrolled, save("copy.wav", 0.5 * cut("calls/synthetic-d", 60)))
    linking = link_calls(enrolled)
    assert linking.groups == ()
    assert "Calls 1 and 2 are the same recording" in linking.warnings[-1]


def test_it_reaches_the_json_the_pdf_and_a_bundle_and_outlasts_an_erasure(
    enrolled, run_json, cut, save, tmp_path, engine
):
    spliced = np.concatenate([cut("references/synthetic-a-1", 8), cut("calls/synthetic-b", 3)])
    _, line = run_json("identify", save("call.wav", spliced), "--one-voice", "--case", "Harbour")
    (shared,) = line["shared_audio"]
    assert (shared["other"]["file"], shared["other"]["clip"]) == ("synthetic-a-1.opus", 1)
    assert shared["ranges"][-1][1] == pytest.approx(8, abs=0.5)

    write_report(enrolled, "Harbour", tmp_path / "report.pdf")
    pages = PdfReader(tmp_path / "report.pdf").pages
    assert "Left out: shared audio at 0:00" in "".join(page.extract_text() for page in pages)

    export_case(enrolled, "Harbour", tmp_path / "case.tridentcase")
    receiver = Workspace(tmp_path / "receiver", engine=engine)
    import_case(receiver, tmp_path / "case.tridentcase")
    (carried,) = list_searches(receiver, "Harbour")[0].shared_audio
    assert carried.other is None and [*map(list, carried.ranges)] == shared["ranges"]

    erase(enrolled, plan_erasure(enrolled, suspect_subject(enrolled, "A")))
    search = get_search(enrolled, line["search"])
    assert search.shared_audio[0].other.erased and "of A" not in search.warnings[0]
    assert any("can't be checked" in note for note in rerun_search(enrolled, search.id).notes)
