"""Clips that are set aside, and what an examiner can rule on a reference."""

import shutil
from itertools import permutations

import pytest
from pypdf import PdfReader
from sqlalchemy import delete

from app.audit import list_entries
from app.audit.verify import verify
from app.bundles import export_case, import_case
from app.cases import list_searches
from app.compare import compare
from app.enrol import enrol, enrol_folder
from app.enrol.rulings import accept_reference, overrule_disguise, withdraw_overruling
from app.errors import CaseworkError
from app.gallery.suspects import (
    count_suspects,
    find_suspect,
    list_references,
    list_suspects,
    merge_suspects,
    remove_reference,
    remove_suspect,
    searched_references,
)
from app.identify import SearchOptions, identify
from app.privacy.erasing import erase, plan_erasure
from app.privacy.subjects import suspect_subject
from app.records import Outcome
from app.report import write_report
from app.rerun import RerunFinding, rerun_search
from app.worker.process import EngineProcess
from app.workspace import Workspace
from database.tables.gallery import RulingRow
from models.model import bundled_model
from models.voiceprint import SYNTHETIC


@pytest.fixture
def clip(demo):
    return lambda name: demo / f"references/synthetic-{name}.opus"


@pytest.fixture
def call(demo):
    return lambda name: demo / f"calls/synthetic-{name}.opus"


def aside(workspace, name):
    references = list_references(workspace, find_suspect(workspace, name).id)
    return sorted(each.recording.name[10:13] for each in references if each.set_aside)


def test_another_voice_stays_out_of_the_template_until_it_is_accepted(enrolled, clip, call):
    before = identify(enrolled, call("d"))
    enrolment = enrol(enrolled, "A", [clip("d-1")])
    (wrong,) = enrolment.added
    assert wrong.set_aside and "Set aside" in enrolment.warnings[0] and not enrolment.hits
    assert (enrolment.suspect.reference_count, enrolment.suspect.set_aside_count) == (3, 1)
    assert list_suspects(enrolled)[0] == enrolment.suspect
    meanwhile = identify(enrolled, call("d"))
    assert meanwhile.candidates == before.candidates
    assert len(compare(enrolled, call("d"), enrolment.suspect).known) == 3

    accepted = accept_reference(enrolled, wrong.id, "Examiner 7", "Seen to speak").reference
    assert not accepted.set_aside and accepted.accepted.examiner == "Examiner 7"
    (now,) = (each for each in identify(enrolled, call("d")).candidates if each.name == "A")
    (then,) = (each for each in before.candidates if each.name == "A")
    assert now.reference_count == 4 and now.score > then.score
    assert len(searched_references(enrolled, meanwhile.id, now.suspect_id)) == 3
    assert rerun_search(enrolled, meanwhile.id).finding is RerunFinding.SAME
    (entry,) = (each for each in list_entries(enrolled) if each.action == "ruling")
    assert entry.examiner == "Examiner 7" and "synthetic-d-1.opus" in entry.text
    with pytest.raises(CaseworkError, match="isn't set aside"):
        accept_reference(enrolled, wrong.id)


def test_the_odd_clip_is_set_aside_wherever_it_stands(workspace, clip):
    for number, names in enumerate(permutations(["a-1", "a-2", "d-1"])):
        enrol(workspace, f"S{number}", [clip(name) for name in names])
        assert aside(workspace, f"S{number}") == ["d-1"]
    enrol(workspace, "Tie", [clip(name) for name in ("a-1", "d-1", "a-2", "d-2")])
    assert aside(workspace, "Tie") == ["a-1", "a-2", "d-1", "d-2"]


def test_of_two_unlike_clips_neither_is_trusted(enrolled, clip, call, tmp_path):
    (folder := tmp_path / "gallery" / "D").mkdir(parents=True)
    shutil.copy(clip("d-1"), folder)
    shutil.copy(call("a"), folder)
    (enrolment,) = enrol_folder(enrolled, folder.parent)
    wrong, right = enrolment.added
    assert right.set_aside and wrong.set_aside and "D isn't searched for" in enrolment.warnings[-1]
    search = identify(enrolled, call("d"))
    assert (search.outcome, search.gallery_size) == (Outcome.NO_MATCH, 3)
    assert "Not searched: 1 suspect" in search.warnings[0] and count_suspects(enrolled) == 4
    assert "isn't searched for" in compare(enrolled, call("d"), enrolment.suspect).reason

    assert len(accept_reference(enrolled, right.id).hits) == 1
    search = identify(enrolled, call("d"))
    assert (search.outcome, search.candidates[0].name, search.warnings) == (Outcome.LEAD, "D", ())

    remove_reference(enrolled, right.id)
    assert identify(enrolled, call("d")).gallery_size == 3
    remove_suspect(enrolled, enrolment.suspect.id)
    assert (identify(enrolled, call("d")).gallery_size, count_suspects(enrolled)) == (3, 3)
    assert verify(enrolled).sound


def test_a_third_clip_can_settle_which_voice_is_the_suspects(workspace, clip, call):
    enrol(workspace, "A", [clip("d-1"), clip("a-1")])
    assert "set aside" in identify(workspace, call("a")).reason
    enrol(workspace, "A", [clip("a-2")])
    assert aside(workspace, "A") == ["a-1", "d-1"]
    assert identify(workspace, call("a")).outcome is Outcome.LEAD


def test_a_merge_lets_in_only_the_clips_that_agree(enrolled, clip, call):
    alias = enrol(enrolled, "Alias", [call("a")]).suspect
    enrol(enrolled, "Alias", [clip("d-1")])
    for other in (alias, find_suspect(enrolled, "B")):
        kept = merge_suspects(enrolled, other.id, find_suspect(enrolled, "A").id)
    assert kept.reference_count == 4 and aside(enrolled, "A") == ["b-1", "b-2", "b-3", "d-1"]
    assert identify(enrolled, call("b")).outcome is Outcome.NO_MATCH


def test_a_new_engine_keeps_each_ruling_and_judges_clips_that_never_were(enrolled, clip, call):
    added = {name: enrol(enrolled, name, [clip("d-1")]).added[0] for name in "ABC"}
    accept_reference(enrolled, added["B"].id)
    with enrolled.store.writing() as session:  # C stands as an earlier release left it
        session.execute(delete(RulingRow).where(RulingRow.reference_id.in_([7, 8, 9, 12])))
    assert aside(enrolled, "C") == []

    engine = EngineProcess(bundled_model("ge2e"))
    with Workspace(enrolled.folder, engine=engine) as updated:
        counts = {c.name: c.reference_count for c in identify(updated, call("a")).candidates}
        assert counts == {"A": 3, "B": 4, "C": 3} and aside(updated, "C") == ["d-1"]
        accept_reference(updated, added["A"].id)
        assert identify(updated, call("a")).candidates[0].reference_count == 4
    engine.close()


def test_an_overruled_detector_gives_the_lead_back_and_is_reported(
    workspace, imitating, call, tmp_path, engine
):
    case, origin = SearchOptions(case="Harbour"), "Recorded at Quay Street"
    enrolment = enrol(workspace, "Dora", [imitating("references/synthetic-d-1.opus")])
    (reference,), suspect = enrolment.added, enrolment.suspect
    withheld = identify(workspace, call("d"), case)
    assert withheld.outcome is Outcome.NO_MATCH
    for examiner, reason in (("", origin), ("Examiner 7", " ")):
        with pytest.raises(CaseworkError, match="name and a reason"):
            overrule_disguise(workspace, reference.id, examiner, reason)

    assert len(overrule_disguise(workspace, reference.id, "Examiner 7", origin).hits) == 1
    lead, comparison = identify(workspace, call("d"), case), compare(workspace, call("d"), suspect)
    assert (lead.outcome, comparison.outcome) == (Outcome.LEAD, Outcome.LEAD)
    assert "overruled by Examiner 7" in comparison.warnings[0]
    (entry,) = (each for each in list_entries(workspace) if each.action == "ruling")
    assert "detector overruled" in entry.text and origin not in entry.text

    withdraw_overruling(workspace, reference.id)
    assert identify(workspace, call("d")).outcome is Outcome.NO_MATCH
    assert searched_references(workspace, withheld.id, suspect.id)[0].natural is None
    assert rerun_search(workspace, lead.id).finding is RerunFinding.SAME

    write_report(workspace, "Harbour", tmp_path / "report.pdf", annex=True)
    pages = PdfReader(tmp_path / "report.pdf").pages
    text = " ".join(word for page in pages for word in page.extract_text().split())
    assert "detector was overruled by Examiner 7" in text and origin in text

    export_case(workspace, "Harbour", tmp_path / "case.tridentcase")
    receiver = Workspace(tmp_path / "receiver", engine=engine)
    import_case(receiver, tmp_path / "case.tridentcase")
    (carried,) = (s for s in list_searches(receiver, "Harbour") if s.outcome is Outcome.LEAD)
    (theirs,) = searched_references(receiver, carried.id, carried.candidates[0].suspect_id)
    assert theirs.natural.reason == origin

    erase(workspace, plan_erasure(workspace, suspect_subject(workspace, "Dora")))
    assert origin.encode() not in (workspace.folder / "trident.db").read_bytes()


def test_a_comparison_honours_the_overruling_of_synthetic(workspace, imitating, call):
    enrolment = enrol(workspace, "D", [imitating("references/synthetic-d-1.opus", SYNTHETIC)])
    assert "is synthetic" in compare(workspace, call("d"), enrolment.suspect).reason
    overrule_disguise(workspace, enrolment.added[0].id, "Examiner 7", "Our own recording")
    assert compare(workspace, call("d"), enrolment.suspect).outcome is Outcome.LEAD


def test_the_command_line_shows_accepts_and_overrules(run, run_json, clip):
    assert "trident reference NAME 10 --accept" in run("enroll", "A", clip("d-1")).stdout
    assert "A (1 set aside)" in run("suspects").stdout
    assert run_json("suspects", "A")[-1]["set_aside"] is True
    assert "has no clip 10" in run("reference", "B", 10, "--accept").stderr
    assert run("reference", "A", 10).exit_code == 2
    assert "Accepted by E-7" in run("reference", "A", 10, "--accept", "--examiner", "E-7").stdout
    run("reference", "A", 10, "--natural", "--examiner", "E-7", "--reason", "Our own recording")
    last = run_json("suspects", "A")[-1]
    assert (last["set_aside"], last["natural"]["reason"]) == (False, "Our own recording")
    run("reference", "A", 10, "--detector")
    assert run_json("suspects", "A")[-1]["natural"] is None
