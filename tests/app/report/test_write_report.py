import hashlib
import json
import os
import re

import pytest
from click.testing import CliRunner
from pypdf import PdfReader

from app.cases import open_case
from app.cases.hits import review_hit
from app.cli import trident
from app.compare import compare
from app.enrol import enrol
from app.errors import Cancelled, CaseworkError
from app.gallery.suspects import find_suspect, remove_suspect
from app.identify import SearchOptions, identify
from app.job import Job
from app.outcome.ratios import ratio_in_full
from app.records import Review
from app.report import write_report

OPTIONS = SearchOptions(case="Harbour", examiner="Examiner 7")


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_one_call_gets_a_short_report_with_its_ranking_plotted(searched, demo, read):
    first, call, *rest = read(searched)
    assert "The voice sounds like B. That is a lead, and not proof." in first
    assert "Status B 1 Not recorded" in first and "B ranks first of 3 suspects" in first
    assert sha256(demo / "calls" / "synthetic-b.opus") in call
    assert "B Rank 2 Rank 3" in call and "1 try of this voice" in call
    assert len(rest) <= 2 and "Signatures" in rest[-1]


def test_the_annex_holds_what_is_needed_to_check_its_search(enrolled, demo, target, words):
    call = demo / "calls" / "synthetic-b.opus"
    search = identify(enrolled, call, OPTIONS)
    write_report(enrolled, "Harbour", target, annex=True)

    pages = PdfReader(target).pages
    first, closing = words(pages[0]), words(*pages[1:])
    details = closing.partition("Search 1 of 1")[2]
    assert "Case Harbour Examiner Examiner 7" in first
    assert "Investigative lead B ranks first of 3 suspects" in details
    assert f"File synthetic-b.opus SHA-256 {sha256(call)}" in details
    assert f"Model SHA-256 {sha256(enrolled.model.weights)}" in details
    assert f"Net speech {search.recording.net_speech_s:.1f} s" in details
    assert f"Device: {search.device.name}" in details
    weight = ratio_in_full(search.candidates[0].ratio)
    assert f"Likelihood ratio: {weight}." in first
    assert "100 to 1,000 moderately strong support" in closing
    assert f"Record {search.id}." in details
    assert f"1 B 3 {search.candidates[0].score:.3f} passes {weight} 2 " in details
    assert f"{search.threshold.value:.3f}, set for a false-lead rate of 1%" in details
    assert "Score (higher is more alike)" in details
    clips = list(demo.glob("references/synthetic-b-*"))
    assert [sha256(clip) in closing for clip in clips] == [True] * 3
    assert "Limits of the method" in closing
    assert "The two propositions The same speaker" in closing
    assert f"Its SHA-256 {sha256(enrolled.model.calibration)}" in closing
    for cllr in json.loads(enrolled.model.calibration.read_text())["validated"].values():
        assert f" {cllr:.2f} " in closing
    assert not re.search(r"ISO|ENFSI|accredit|complian|complies", words(*pages))
    for number, page in enumerate(pages, 1):
        assert f"Page {number} of {len(pages)}" in words(page)
        assert not page.images
    assert not re.search("(?<!not an )identif", words(*pages), re.IGNORECASE)


def test_the_first_page_of_a_no_match_names_nobody(enrolled, demo, target, words):
    search = identify(enrolled, demo / "calls" / "synthetic-stranger.opus", OPTIONS)
    write_report(enrolled, "Harbour", target)
    pages = PdfReader(target).pages
    assert "No match. Nobody in the gallery of 3 suspects" in words(pages[0])
    assert f"{search.candidates[0].name} ranks first" not in words(*pages)
    assert "References of the suspects" not in words(*pages)


def test_a_search_of_an_empty_gallery_is_reported_with_its_reason(workspace, demo, target, words):
    identify(workspace, demo / "calls" / "synthetic-a.opus", OPTIONS)
    write_report(workspace, "Harbour", target)
    assert "Nobody is enrolled" in words(PdfReader(target).pages[0])


def test_a_removed_suspect_is_reported_as_searched(searched, demo, target, words):
    remove_suspect(searched, find_suspect(searched, "B").id)
    write_report(searched, "Harbour", target, annex=True)
    text = words(*PdfReader(target).pages)
    assert "sounds like B" not in text and "has since been removed" in text
    assert "B ranks first of 3" in text
    assert sha256(demo / "references" / "synthetic-b-1.opus") in text


def test_a_case_without_a_search_is_refused(workspace, target):
    open_case(workspace, "Harbour")
    with pytest.raises(CaseworkError, match="Harbour has no search"):
        write_report(workspace, "Harbour", target)
    assert not target.exists()


def test_a_report_never_replaces_the_database(searched):
    database = searched.folder / "trident.db"
    before = database.read_bytes()
    with pytest.raises(CaseworkError, match="lies in the workspace"):
        write_report(searched, "Harbour", database, overwrite=True)
    assert database.read_bytes() == before


def test_a_missing_folder_is_named(searched, tmp_path):
    with pytest.raises(CaseworkError, match=r"there is no folder .*absent"):
        write_report(searched, "Harbour", tmp_path / "absent" / "report.pdf")


def test_a_failed_write_keeps_the_earlier_report(searched, target, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    target.write_bytes(b"%PDF-earlier")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(CaseworkError, match="No space left"):
        write_report(searched, "Harbour", target, overwrite=True)
    assert list(target.parent.iterdir()) == [target]
    assert target.read_bytes() == b"%PDF-earlier"


def test_a_cancelled_report_leaves_no_file_and_spoils_no_later_one(searched, target, words):
    job = Job(lambda progress: job.cancel() if progress.fraction == 1 else None)
    with pytest.raises(Cancelled):
        write_report(searched, "Harbour", target, job)
    assert not list(target.parent.iterdir())
    write_report(searched, "Harbour", target)
    assert "B ranks first" in words(PdfReader(target).pages[0])


def test_the_command_writes_the_report_or_says_why_not(searched, target, words):
    def run(*arguments):
        arguments = ["report", *arguments, "--workspace", searched.folder]
        return CliRunner().invoke(trident, list(map(str, arguments)))

    unknown = run("Nowhere", "-o", target)
    assert (unknown.exit_code, "No case is called Nowhere" in unknown.stderr) == (1, True)
    assert run("Harbour").exit_code == 2
    target.write_bytes(b"%PDF-earlier")
    assert run("Harbour", "-o", target).exit_code == 1
    assert run("Harbour", "-o", target, "--overwrite").exit_code == 0
    assert "B ranks first" in words(PdfReader(target).pages[0])
    assert "Annex" not in words(PdfReader(target).pages[0])
    assert run("Harbour", "-o", target, "--annex").exit_code == 0
    assert "Annex: every search" in words(PdfReader(target).pages[0])


def test_a_report_names_evidence_that_has_changed(searched, demo, target, words):
    searched.store.evidence.discard(sha256(demo / "calls" / "synthetic-b.opus"))
    write_report(searched, "Harbour", target)
    assert "Restore them from a backup. synthetic-b.opus" in words(PdfReader(target).pages[0])


def test_one_search_can_be_reported_without_the_rest_of_its_case(searched, demo, target, words):
    search = identify(searched, demo / "calls" / "synthetic-a.opus", OPTIONS)
    write_report(searched, "Harbour", target, search_id=search.id)
    text = words(*PdfReader(target).pages)
    assert "synthetic-a.opus" in text and "synthetic-b.opus" not in text


def test_a_case_of_one_comparison_has_a_report(enrolled, demo, target, words):
    call = demo / "calls" / "synthetic-b.opus"
    found = compare(enrolled, call, find_suspect(enrolled, "B"), OPTIONS)
    write_report(enrolled, "Harbour", target)
    first, details, *_ = map(words, PdfReader(target).pages)
    assert f"Against B, the voice scores {found.score:.3f} and passes" in first
    assert sha256(demo / "references" / "synthetic-b-2.opus") in details


def test_a_reviewed_hit_is_reported_with_its_calls_case(enrolled, demo, target, words):
    identify(enrolled, demo / "calls" / "synthetic-d.opus", OPTIONS)
    (hit,) = enrol(enrolled, "D", sorted(demo.glob("references/synthetic-d-*"))).hits
    review_hit(enrolled, hit.id, Review.DISMISSED, "Examiner 8", "In custody <then>")
    write_report(enrolled, "Harbour", target, annex=True)
    text = words(*PdfReader(target).pages)
    assert "Rejected: not D" in text and "sounds like D" not in text
    assert sha256(demo / "references" / "synthetic-d-1.opus") in text
    assert "Dismissed by Examiner 8" in text and "Note: In custody <then>" in text


def test_a_disguised_call_has_two_lists(enrolled, imitating, target, words):
    identify(enrolled, imitating("calls/synthetic-a.opus"), OPTIONS)
    write_report(enrolled, "Harbour", target, annex=True)
    details = words(*PdfReader(target).pages)
    assert "Who spoke: 3 suspects" in details
    assert "Whom the voice imitates Rank Suspect Likeness 1 A" in details
