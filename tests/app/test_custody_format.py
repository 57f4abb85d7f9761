"""A workspace of format 0004 and a bundle of format 1, which every later version must read.

They are the first format's workspace, of the demo's synthetic voices, after an upgrade, a rename, a
note, a hold, a report and an erasure. Never write them again: add another for a new format.
"""

import shutil
from pathlib import Path

from app.bundles import import_case
from app.case_details import case_details
from app.cases import list_searches
from app.issued_reports import list_reports
from app.privacy.holds import list_holds
from app.verify import verify, verify_folder
from app.workspace import Workspace

KEPT = Path(__file__).parent / "custody_format"
HEAD = "6a0a1528ee1c1a4febdb790ea148f4190168407a9d8b4d756a7b6afc4ad83b6d"
CASE = "Released"


def test_the_workspace_verifies_before_and_after_it_is_opened(tmp_path, engine):
    folder = shutil.copytree(KEPT / "workspace", tmp_path / "kept")
    assert verify_folder(folder, head=HEAD).damages == ()
    workspace = Workspace(folder, engine=engine)
    assert verify(workspace, head=HEAD).damages == ()
    assert [hold.reason for hold in list_holds(workspace)] == ["Order 17"]


def test_the_bundle_imports_with_the_results_of_that_workspace(tmp_path, engine, workspace):
    sender = Workspace(shutil.copytree(KEPT / "workspace", tmp_path / "kept"), engine=engine)

    def results(held):
        searches = list_searches(held, CASE)
        return [(s.recording.sha256, s.outcome, [c.score for c in s.candidates]) for s in searches]

    imported = import_case(workspace, KEPT / "case.tridentcase")

    assert imported.searches == 2 and results(workspace) == results(sender)
    assert case_details(workspace, CASE).notes[0].text == "All voices are synthetic."
    assert [each.imported for each in list_reports(workspace, CASE)] == [True]
    assert verify(workspace).damages == ()
