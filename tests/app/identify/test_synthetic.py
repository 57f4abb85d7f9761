"""Speech that was made from text identifies nobody, except in the demo's workspace."""

import shutil
from contextlib import closing

import pytest

from app.cases.archive import list_archive
from app.cases.hits import list_hits
from app.cases.links import link_calls
from app.compare import compare
from app.demo import claim_folder
from app.enrol import enrol
from app.gallery.suspects import find_suspect
from app.identify import identify
from app.records import Outcome
from app.voices import examine
from app.workspace import Workspace
from models.model import bundled_model
from tests.remembering import RememberingEngine

CALL, REFERENCE = "calls/synthetic-a.opus", "references/synthetic-a-2.opus"


@pytest.fixture(scope="module")
def ordinary_engine():
    with closing(RememberingEngine(bundled_model())) as engine:
        yield engine


@pytest.fixture
def ordinary(workspace, ordinary_engine):
    """The folder of `workspace`, as casework opens it.

    What `workspace` has stored there was heard as the demo hears it, and so stands for a person.
    """
    return Workspace(workspace.folder, engine=ordinary_engine)


def test_a_synthetic_call_ranks_nobody_and_is_not_archived(workspace, ordinary, demo):
    enrol(workspace, "A", [demo / REFERENCE])
    search = identify(ordinary, demo / CALL)
    assert search.outcome is Outcome.CANNOT_ASSESS
    assert "synthetic-a.opus is synthetic" in search.reason
    assert search.recording.disguise.synthetic
    assert not search.candidates and not search.imitated
    assert list_archive(ordinary) == []


def test_a_comparison_with_synthetic_speech_on_either_side_has_no_score(workspace, ordinary, demo):
    call, reference = demo / CALL, demo / REFERENCE
    enrol(workspace, "A", [reference])
    for sides in [(call, find_suspect(ordinary, "A")), (call, reference), (reference, call)]:
        found = compare(ordinary, *sides)
        assert (found.outcome, found.score) == (Outcome.CANNOT_ASSESS, None)
        assert "synthetic-a.opus is synthetic" in found.reason


def test_a_synthetic_reference_is_warned_of_and_gives_no_hit_or_lead(workspace, ordinary, demo):
    enrol(workspace, "B", [demo / "references/synthetic-b-1.opus"])
    examine(workspace, demo / CALL)  # in full, so that no second look finds it synthetic
    identify(workspace, demo / CALL)
    assert len(list_archive(ordinary)) == 1

    enrolment = enrol(ordinary, "A", [demo / REFERENCE])

    assert any("appears to be synthetic" in text for text in enrolment.warnings)
    assert "references sound synthetic" in enrolment.notes[0]
    assert enrolment.hits == () and list_hits(ordinary) == []
    search = identify(ordinary, demo / CALL)
    first = search.candidates[0]
    assert (first.name, first.score > search.threshold.value) == ("A", True)
    assert (search.outcome, first.lead, first.ratio.value) == (Outcome.NO_MATCH, False, None)


def test_archived_calls_that_prove_synthetic_are_not_linked(workspace, ordinary, demo):
    enrol(workspace, "B", [demo / "references/synthetic-b-1.opus"])
    for clip in (CALL, REFERENCE):
        identify(workspace, demo / clip)
    assert len(link_calls(workspace).groups) == 1
    with workspace.store.connection() as connection:  # as if an earlier model had analysed them
        connection.execute("UPDATE analyses SET model_sha256 = ?", ("0" * 64,))
    assert len(list_archive(ordinary)) == 2 and link_calls(ordinary).groups == ()


def test_in_the_demos_workspace_the_same_call_is_a_lead(enrolled_folder, demo, tmp_path):
    folder = shutil.copytree(enrolled_folder, claim_folder(tmp_path / "demo"), dirs_exist_ok=True)
    with Workspace(folder) as workspace:  # which starts its own engine
        search = identify(workspace, demo / CALL)
    assert (search.outcome, search.candidates[0].name) == (Outcome.LEAD, "A")
    assert not search.recording.disguise.synthetic
