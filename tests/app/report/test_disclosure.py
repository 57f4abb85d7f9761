"""What a report must not keep from its reader."""

import hashlib
import sqlite3
from contextlib import closing

import pytest

from app.batches.queue import add_batch
from app.batches.running import run_batch
from app.cases import list_searches
from app.cases.details import add_exhibit, add_note, describe_case
from app.compare import compare
from app.enrol import enrol
from app.errors import EXPECTED
from app.gallery.suspects import find_suspect, merge_suspects, remove_suspect, rename_suspect
from app.identify import SearchOptions, identify
from app.privacy.erasing import erase, plan_erasure
from app.privacy.subjects import suspect_subject
from app.report import write_report
from app.workspace.laboratory import Laboratory, set_laboratory


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def tamper(workspace, statement):
    with closing(sqlite3.connect(workspace.folder / "trident.db")) as database, database:
        assert database.execute(statement).rowcount


@pytest.fixture
def call(demo):
    return demo / "calls" / "synthetic-b.opus"


def test_the_laboratory_request_exhibits_and_notes_are_given(searched, call, read):
    assert "Laboratory Not recorded" in read(searched)[0]
    request = "Say who speaks. " * 62
    set_laboratory(searched, Laboratory("Audio laboratory", "Unit 4"))
    describe_case(searched, "Harbour", number="31/7", requester="Unit 12", request=request)
    add_exhibit(searched, "Harbour", "EX-1", "An intercept", sha256(call))
    add_exhibit(searched, "Harbour", "EX-2", "A sealed card")
    add_note(searched, "Harbour", "Came by courier.")
    first, *rest = read(searched)
    assert "Laboratory Audio laboratory Case Harbour, number 31/7" in first
    assert "Request Unit 12: Say who speaks." in first
    assert "The voice sounds like B" in first
    for expected in (request.strip(), "Exhibit EX-1 An intercept", "No file is", "courier"):
        assert expected in " ".join(rest)


def test_a_recording_that_was_tried_once_is_said_to_be(searched, demo, read):
    identify(searched, demo / "calls" / "synthetic-a.opus", SearchOptions(case="Elsewhere"))
    text = " ".join(read(searched, annex=True))
    assert "1 try of this voice" in text and "Other tries None in this workspace." in text
    assert "Elsewhere" not in text


def test_tries_in_other_cases_and_with_other_settings_are_listed(searched, call, tmp_path, read):
    renamed = tmp_path / "renamed.opus"
    renamed.write_bytes(call.read_bytes())
    identify(searched, renamed, SearchOptions("Elsewhere", closed_set=True))
    identify(searched, call, SearchOptions("Lenient", false_lead_rate=0.05))
    compare(searched, call, find_suspect(searched, "A"), SearchOptions("Paired"))
    first, details, *rest = read(searched, annex=True)
    assert "Searched or compared more than once: 1 recording." in first
    assert "This recording was also in 2 searches and 1 comparison" in details
    listed = " ".join(rest)
    assert "Other tries 3 more in this workspace." in listed
    assert listed.count("Not in this report") == 3
    assert "Elsewhere The whole recording Closed set of 3 suspects" in listed
    assert "Lenient The whole recording Open set of 3 suspects, 5% false leads" in listed
    assert "Against Masked suspect" in listed


def test_reporting_the_better_of_two_tries_shows_that_the_other_disagrees(enrolled, demo, read):
    call, options = demo / "calls" / "synthetic-d.opus", SearchOptions("Harbour")
    identify(enrolled, call, options)
    enrol(enrolled, "D", sorted(demo.glob("references/synthetic-d-*")))
    lead = identify(enrolled, call, options)
    first = read(enrolled, search_id=lead.id)[0]
    assert "1 recording, in 1 search of the case's 2" in first
    assert "The voice sounds like D" in first
    assert "Another try gave a different answer: call 1." in first


def test_a_batchs_unreadable_file_is_not_passed_over(searched, tmp_path, read):
    broken = tmp_path / "broken.wav"
    broken.write_bytes(b"RIFF" + bytes(40))
    list(run_batch(searched, add_batch(searched, [broken], SearchOptions("Harbour")).id))
    first, *rest = read(searched)
    assert "Not searched: 1 file" in first
    assert f"broken.wav {sha256(broken)}" in " ".join(rest)


def test_a_changed_reference_is_reported_on_every_page_and_to_the_caller(
    searched, demo, target, read
):
    stored = searched.store.evidence.path(sha256(demo / "references" / "synthetic-b-2.opus"))
    stored.chmod(0o600)
    stored.write_bytes(stored.read_bytes()[:-1])
    (warning,) = write_report(searched, "Harbour", target).warnings
    assert "synthetic-b-2.opus" in warning and "has changed" in warning
    assert all("Damage was found" in page for page in read(searched))


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE templates SET suspect_name = 'A' WHERE suspect_name = 'B'",
        "DELETE FROM audit_entries WHERE id = 2",
    ],
)
def test_an_edited_row_or_a_broken_chain_heads_the_result(searched, read, statement):
    tamper(searched, statement)
    pages = read(searched)
    assert "Warning: the workspace's records or its audit log are damaged" in pages[0]
    assert "No damage was found" not in " ".join(pages)


def test_a_search_too_damaged_to_read_gets_a_message(searched, target):
    tamper(searched, "DELETE FROM search_inputs")
    with pytest.raises(EXPECTED, match="the workspace is damaged"):
        write_report(searched, "Harbour", target)


def test_an_erased_suspect_is_shown_as_erased_and_is_no_damage(searched, demo, read):
    rename_suspect(searched, find_suspect(searched, "B").id, "Quillon")
    assert "This suspect is now called Quillon." in read(searched)[0]
    erase(searched, plan_erasure(searched, suspect_subject(searched, "Quillon")))
    pages = read(searched, annex=True)
    text = " ".join(pages)
    assert "It gave a lead to an erased suspect" in pages[0]
    assert "1 erased 3 " in text
    for gone in ("Quillon", "synthetic-b-1", sha256(demo / "references" / "synthetic-b-1.opus")):
        assert gone not in text
    assert "erased-" not in text and "Damage was found" not in text


def test_a_lead_says_that_its_suspect_was_merged_or_removed(searched, demo, read):
    identify(searched, demo / "calls" / "synthetic-a.opus", SearchOptions("Harbour"))
    b, a = (search.candidates[0].suspect_id for search in list_searches(searched, "Harbour"))
    merge_suspects(searched, b, find_suspect(searched, "C").id)
    remove_suspect(searched, a)
    first = read(searched)[0]
    assert "has since been merged into C." in first
    assert "has since been removed from the gallery." in first
