"""The main report tells a case's findings. A, B and C are enrolled, and d isn't."""

import re
import shutil
from dataclasses import replace
from datetime import datetime

import pytest

from app.cases.calls import describe_calls, move_calls
from app.cases.findings import get_finding
from app.cases.issued_reports import ReportOptions
from app.cases.notes import add_call_note, correct_note, write_conclusion
from app.cases.people import find_person, mark_voice
from app.cases.reviews import ask_second_review, review_finding
from app.enrol import enrol
from app.errors import CaseworkError
from app.gallery.suspects import find_suspect, rename_suspect
from app.identify import SearchOptions, identify
from app.records.findings import CallDetails, Role, Status, Verdict
from app.report.contents.findings import _without_hints
from app.workspace import Workspace

CASE = "Harbour"


@pytest.fixture(scope="module")
def ring_folder(tmp_path_factory, enrolled_folder, engine, demo):
    folder = shutil.copytree(enrolled_folder, tmp_path_factory.mktemp("ring") / "workspace")
    workspace = Workspace(folder, engine=engine)
    for old, new in zip("ABC", ("Alma", "Bruno", "Cyril"), strict=True):
        rename_suspect(workspace, find_suspect(workspace, old).id, new)
    calls = ["a", "d", "../references/synthetic-d-1", "stranger", "b", "a"]
    for name in calls:
        file = f"{name}.opus" if "/" in name else f"synthetic-{name}.opus"
        identify(workspace, demo / "calls" / file, SearchOptions(CASE, examiner="E-1"))
    return folder


@pytest.fixture
def ring(ring_folder, tmp_path, engine):
    """Five calls: by Alma (searched twice), twice by d, by a stranger and by Bruno."""
    return Workspace(shutil.copytree(ring_folder, tmp_path / "ring"), engine=engine)


def test_the_first_page_gives_the_answer_and_each_call_its_evidence(ring, read):
    mark_voice(ring, CASE, 4, "Vera", Role.VICTIM)
    describe_calls(ring, CASE, {1: CallDetails(datetime(2031, 3, 2, 14, 5), "0100", "0200")})
    review_finding(ring, CASE, 1, Verdict.CONFIRMED, "The same lisp", "E-1")
    ask_second_review(ring, CASE, [1])
    review_finding(ring, CASE, 1, Verdict.CONFIRMED, "The same vowels", "E-2")
    review_finding(ring, CASE, 5, Verdict.REJECTED, "In custody <then>", "E-3")
    note = add_call_note(ring, CASE, 1, "A slip", at_s=2)
    correct_note(ring, CASE, note.id, "Asks for a code.\n\nThen hangs up.")
    write_conclusion(ring, CASE, "Alma made call 1.")

    first, *rest = read(ring, options=ReportOptions("E-2"))
    text = " ".join(rest)
    for row in ("Alma made call 1.", "Alma 1 2031-03-02 14:05", "Confirmed by 2", "Unknown 1 2, 3"):
        assert row in first
    assert "Vera (victim) 4" in first and "among the 5 voices" in first
    assert "Bruno" not in first and "the examiner rejected: call 5" in first
    assert "Rejected: not Bruno" in text and "In custody <then>" in text
    assert "Cyril" not in first + text and "A slip" not in text
    assert "Unknown callers" in rest[0] and "Other calls" in text
    assert "Note on the call" in text
    (page,) = (each for each in rest if "Confirmed: Alma" in each)
    for said in ("2 tries of this", "E-1 and E-2 agree", "Scores in tests", "Then hangs up."):
        assert said in page
    with pytest.raises(CaseworkError, match="E-3 is an examiner"):
        read(ring, options=ReportOptions("E-3"))


def test_a_decision_stays_hidden_until_its_blind_review_which_may_dispute_it(ring, read):
    cyril = find_person(ring, CASE, "Cyril")
    review_finding(ring, CASE, 4, Verdict.CONFIRMED, "A telling cough", "E-1", cyril)
    add_call_note(ring, CASE, 4, "Plainly the driver")
    write_conclusion(ring, CASE, "The driver made call 4.")
    ask_second_review(ring, CASE, [4])
    text = " ".join(read(ring, annex=True))
    assert "waits for a blind second review" in text
    assert [word for word in ("Cyril", "cough", "driver", "Confirmed") if word in text] == []

    review_finding(ring, CASE, 4, Verdict.REJECTED, "Too young", "E-2", cyril)
    first, *rest = read(ring)
    assert "Cyril" not in first and "The driver made call 4." in first
    assert "Two examiners disagree" in " ".join(rest) and "Too young" in " ".join(rest)


def test_a_late_suspect_takes_the_unknown_callers_place(ring, demo, read):
    enrol(ring, "Dora", sorted(demo.glob("references/synthetic-d-[23]*")))
    first, *rest = read(ring)
    assert "Dora 2, 3" in first and "Unknown 1" not in first
    assert sum(page.count("Lead: Dora") for page in rest) == 4  # a lane and a finding each


def test_a_call_that_was_moved_brings_its_searches(enrolled, demo, read):
    call = demo / "calls" / "synthetic-b.opus"
    identify(enrolled, call)
    identify(enrolled, call, SearchOptions("Elsewhere"))
    move_calls(enrolled, [1], CASE)
    first, details, *_ = read(enrolled)
    assert "The voice sounds like B" in first and "was also in 1 search," in details


def test_a_second_lead_is_named_and_a_second_likeness_is_not(ring, demo, read):
    references = sorted(demo.glob("references/synthetic-d-[23]*"))
    enrol(ring, "Dora", references[:1])
    enrol(ring, "Twin", references[1:])
    first, *rest = read(ring)
    assert "Dora 2, 3" in first and "Twin 2, 3" in first and "Second lead" in first
    assert "a second lead, still to review" in " ".join(rest)
    assert re.search(r"Threshold [\d.]+, for \S+ false hits", " ".join(rest))  # above a plot

    linked = get_finding(ring, CASE, 2)
    hinted = replace(linked, status=Status.LINKED, person=linked.caller)
    assert _without_hints(hinted, ()).also_like is None
