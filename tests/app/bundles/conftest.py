import shutil

import pytest

from app.bundles import export_case
from app.cases.details import add_exhibit, add_note, describe_case
from app.compare import compare
from app.enrol import enrol
from app.gallery.suspects import find_suspect, rename_suspect
from app.identify import SearchOptions, identify, identify_voices
from app.records import Outcome
from app.workspace import Workspace


@pytest.fixture(scope="session")
def sender_folder(tmp_path_factory, enrolled_folder, engine, demo):
    """The case 2031-007 has a lead on Alma Lead, and a hit on Dora Hit. The rest are bystanders."""
    folder = tmp_path_factory.mktemp("sender")
    workspace = Workspace(shutil.copytree(enrolled_folder, folder / "workspace"), engine=engine)
    for old, new in [("A", "Alma Lead"), ("B", "Berta Alias"), ("C", "陈无辜")]:
        rename_suspect(workspace, find_suspect(workspace, old).id, new)
    rename_suspect(workspace, find_suspect(workspace, "Berta Alias").id, "Bruno Bystander")
    options = SearchOptions(case="2031-007", examiner="Examiner 1")
    call = shutil.copy(demo / "calls/synthetic-a.opus", folder / "from bruno_bystander.opus")
    lead = identify(workspace, call, options)
    unmatched = identify_voices(workspace, demo / "calls/synthetic-d.opus", options).best
    assert (lead.outcome, unmatched.outcome) == (Outcome.LEAD, Outcome.NO_MATCH)
    assert enrol(workspace, "Dora Hit", sorted(demo.glob("references/synthetic-d-*"))).hits
    compare(workspace, call, find_suspect(workspace, "Alma Lead"), options)
    describe_case(workspace, "2031-007", number="7/31", requester="Unit 4", request="Who spoke?")
    add_exhibit(workspace, "2031-007", "P1", "A telephone", lead.recording.sha256)
    add_note(workspace, "2031-007", "Not BERTA ALIAS or 陈无辜, says Alma Lead.")
    identify(workspace, demo / "calls/synthetic-b.opus", SearchOptions(case="Another case"))
    export_case(workspace, "2031-007", folder / "case.tridentcase", examiner="Examiner 1")
    return folder


@pytest.fixture
def sender(sender_folder, tmp_path, engine):
    copy = shutil.copytree(sender_folder / "workspace", tmp_path / "sender")
    return Workspace(copy, engine=engine)


@pytest.fixture
def bundle(sender_folder):
    return sender_folder / "case.tridentcase"
