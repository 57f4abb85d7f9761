import pytest

from app import demo as demo_module
from app.cases import list_searches
from app.demo import CASE, build_demo, claim_folder
from app.errors import CaseworkError
from app.gallery.suspects import count_suspects, find_suspect, remove_suspect
from app.records import Outcome
from app.workspace import Workspace


def test_the_demo_finds_its_callers_and_can_be_run_again(tmp_path, engine):
    workspace = Workspace(claim_folder(tmp_path / "demo"), engine=engine)
    plain, telephone, shifted, stranger = searches = build_demo(workspace)
    assert (plain.outcome, plain.candidates[0].name) == (Outcome.LEAD, "Synthetic voice A")
    assert (telephone.outcome, telephone.candidates[0].name) == (Outcome.LEAD, "Synthetic voice B")
    assert shifted.recording.disguise.family == "changer"
    assert shifted.candidates[0].name == "Synthetic voice C"
    assert stranger.outcome is Outcome.NO_MATCH
    assert all(search.recording.disguise.probability < 0.5 for search in (telephone, stranger))

    assert claim_folder(tmp_path / "demo") == workspace.folder
    assert [search.id for search in build_demo(workspace)] == [search.id for search in searches]
    assert len(list_searches(workspace, CASE)) == 4

    remove_suspect(workspace, find_suspect(workspace, "Synthetic voice A").id)
    assert build_demo(workspace)[0].candidates[0].name == "Synthetic voice A"
    assert count_suspects(workspace) == 4


def test_the_demo_refuses_a_real_workspace(enrolled):
    with pytest.raises(CaseworkError, match="is a real workspace"):
        claim_folder(enrolled.folder)
    with pytest.raises(CaseworkError, match="isn't a demo workspace"):
        build_demo(enrolled)
    assert not enrolled.is_demo
    assert count_suspects(enrolled) == 3


def test_the_demo_goes_beside_the_default_workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(demo_module, "default_workspace", lambda: tmp_path / "workspace")
    assert claim_folder(tmp_path / "workspace") == tmp_path / "demo"
    assert not (tmp_path / "workspace").exists()
