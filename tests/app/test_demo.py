import pytest

from app import demo as demo_module
from app.cases import list_searches
from app.cases.calls import list_calls
from app.cases.people import find_person
from app.demo import CASE, build_demo, claim_folder
from app.errors import CaseworkError
from app.gallery.suspects import count_suspects, find_suspect, remove_suspect
from app.outcome.findings import headline
from app.workspace import Workspace


def test_the_demo_works_out_its_fraud_ring_and_can_be_run_again(tmp_path, engine):
    workspace = Workspace(claim_folder(tmp_path / "demo"), engine=engine)
    searches = build_demo(workspace)
    calls = list_calls(workspace, CASE, order="time").calls
    victim, unknown = "Known: Synthetic voice V (victim)", "Linked: Unknown 1"
    assert [[headline(voice) for voice in call.findings] for call in calls[:4]] == [
        ["Lead: Synthetic voice A", victim],
        [unknown, victim],
        ["Confirmed: Synthetic voice B", victim],
        [unknown, "Lead: Synthetic voice A"],
    ]
    assert calls[1].details.from_number == calls[3].details.from_number != ""
    assert searches[-1].recording.disguise.family == "changer"
    assert searches[-1].candidates[0].name == "Synthetic voice C"
    assert all(search.recording.disguise.probability < 0.5 for search in searches[:-1])

    stored = len(list_searches(workspace, CASE))
    assert claim_folder(tmp_path / "demo") == workspace.folder
    assert [search.id for search in build_demo(workspace)] == [search.id for search in searches]
    assert len(list_searches(workspace, CASE)) == stored

    remove_suspect(workspace, find_suspect(workspace, "Synthetic voice A").id)
    build_demo(workspace)
    assert list_calls(workspace, CASE).calls[0].findings[0].person == find_person(
        workspace, CASE, "Synthetic voice A"
    )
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
