"""A workspace of format 0004 and a bundle of format 1, which every later version must read.

They are the first format's workspace, of the demo's synthetic voices, after an upgrade, a rename, a
note, a hold, a report and an erasure. Never write them again: add another for a new format.
"""

import shutil
from pathlib import Path

from app.audit.verify import verify, verify_folder
from app.bundles import import_case
from app.cases import list_comparisons, list_searches
from app.cases.archive import embed_archive, list_archive
from app.cases.details import case_details
from app.cases.hits import list_hits
from app.cases.issued_reports import list_reports
from app.gallery.suspects import list_suspects
from app.identify import SearchOptions, identify
from app.job import Job
from app.privacy.holds import list_holds
from app.workspace import Workspace

KEPT = Path(__file__).parent / "custody"
HEAD = "6a0a1528ee1c1a4febdb790ea148f4190168407a9d8b4d756a7b6afc4ad83b6d"
CASE = "Released"


def test_the_workspace_verifies_before_and_after_it_is_opened(tmp_path, engine):
    folder = shutil.copytree(KEPT / "workspace", tmp_path / "kept")
    assert verify_folder(folder, head=HEAD).damages == ()
    workspace = Workspace(folder, engine=engine)
    assert verify(workspace, head=HEAD).damages == ()
    assert [hold.reason for hold in list_holds(workspace)] == ["Order 17"]


def test_new_weights_re_embed_the_workspace_and_change_none_of_its_results(tmp_path, engine, demo):
    workspace = Workspace(shutil.copytree(KEPT / "workspace", tmp_path / "kept"), engine=engine)

    def kept():
        of_case = (list_searches, list_comparisons, list_reports)
        of_all = (list_suspects, list_archive, list_hits)
        return [each(workspace, CASE) for each in of_case] + [each(workspace) for each in of_all]

    before = kept()
    assert all(before) and before[0][0].model_sha256 != workspace.model.sha256

    assert embed_archive(workspace, Job()) == []
    options = SearchOptions(case="Later", closed_set=True)
    search = identify(workspace, demo / "calls/synthetic-a.opus", options)

    assert search.model_sha256 == workspace.model.sha256
    assert {each.name for each in search.candidates} == {each.name for each in before[3]}
    assert kept() == before
    assert verify(workspace, head=HEAD).damages == ()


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
