"""A workspace of format 0007 and a signed bundle of format 2, which every later version must read.

They were written from the demo's synthetic voices. The suspect has one clip with a ruling and one
that is set aside. The case has a lead, a call that shares its audio with a reference, and a kept
report, and it has come back from a trusted sender. Never write them again: add another sample for
a new format.
"""

import hashlib
import shutil
from pathlib import Path

import pytest

from app.audit.verify import verify, verify_folder
from app.bundles import case_origin, import_case, own_fingerprint
from app.cases import list_searches
from app.gallery.suspects import find_suspect, list_references, searched_references
from app.output.kept_reports import save_report
from app.records import Outcome
from app.workspace import Workspace

KEPT = Path(__file__).parent / "signed"
HEAD = "f4170ee4218e7d0a7a74f93143c4ed7e2c52e7efd8f56143d9f727a8a5cfa883"
REPORT = "1195fd01f3cb70632d8851d4a848940b2bcb77f9ae5d5d555418106e6705fa50"
FINGERPRINT = "96A7 7027 C5DB 4116 2F4D 382B D099 5C21 74A2 B7AA"
CASE = "Signed"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(KEPT / "workspace", tmp_path / "kept")


def check_results(workspace):
    lead, copy = list_searches(workspace, CASE)
    (first,) = lead.candidates
    assert (lead.outcome, first.name, first.ratio.value) == (Outcome.LEAD, "A", 71)
    assert first.score == pytest.approx(0.85926, abs=1e-5)
    (reference,) = searched_references(workspace, lead.id, first.suspect_id)
    assert reference.natural.reason == "Made by a synthesiser, with no converter."
    (shared,) = copy.shared_audio
    assert copy.outcome is Outcome.CANNOT_ASSESS
    assert (shared.ranges, shared.reference_id) == (((0.386, 6.814), (7.266, 9.342)), reference.id)


def test_the_workspace_verifies_and_keeps_its_results_and_rulings(folder, engine):
    assert verify_folder(folder, head=HEAD).damages == ()
    workspace = Workspace(folder, engine=engine)
    assert verify(workspace, head=HEAD).damages == ()
    check_results(workspace)
    clips = list_references(workspace, find_suspect(workspace, "A").id)
    assert [clip.set_aside for clip in clips] == [False, True]


def test_the_workspace_keeps_its_report_its_key_and_its_senders(folder, engine, tmp_path):
    workspace = Workspace(folder, engine=engine)
    save_report(workspace, CASE, 1, tmp_path / "report.pdf")
    assert hashlib.sha256((tmp_path / "report.pdf").read_bytes()).hexdigest() == REPORT
    assert own_fingerprint(workspace) == FINGERPRINT
    assert case_origin(workspace, "Returned").sender.name == "Other laboratory"


def test_the_bundle_imports_with_its_signature_and_results(workspace):
    imported = import_case(workspace, KEPT / "case.tridentcase")
    assert imported.origin.sender.fingerprint == FINGERPRINT
    check_results(workspace)
    assert verify(workspace).damages == ()
