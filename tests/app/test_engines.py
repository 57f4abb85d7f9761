"""A workspace's choice of engine and of calibration."""

import shutil
from dataclasses import replace

import pytest

from app.cases import get_search
from app.cases.hits import list_hits
from app.cases.links import link_calls
from app.engines import PlainEngineError, choose_engine, engine_info
from app.enrol import enrol
from app.errors import Cancelled, CaseworkError
from app.identify import identify
from app.job import Job
from app.records import Outcome
from app.workspace import Workspace
from app.workspace.calibrations import (
    adopt_calibration,
    adopt_calibration_file,
    restore_calibration,
)
from models.calibration import NOT_VALIDATED, load_calibration
from models.errors import ModelError
from models.model import bundled_model
from tests.remembering import RememberingEngine


@pytest.fixture(scope="module")
def lab(tmp_path_factory, write_onnx):
    return write_onnx(tmp_path_factory.mktemp("lab") / "tiny.onnx")


@pytest.fixture(scope="module", autouse=True)
def shared_workers(engine):
    """One worker for each model, however many workspaces are opened."""
    started = {engine.model.sha256: engine}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "app.workspace.EngineProcess",
            lambda model: started.setdefault(model.sha256, RememberingEngine(model)),
        )
        patch.setattr(Workspace, "close", lambda self: None)
        yield
    for worker in list(started.values())[1:]:
        worker.close()


@pytest.fixture
def call(demo):
    return demo / "calls/synthetic-b.opus"


def test_a_labs_engine_is_remembered_and_ranks_without_leads(enrolled, lab, call, demo):
    old = identify(enrolled, demo / "calls/synthetic-d.opus")
    progress = []
    choose_engine(enrolled, str(lab), Job(progress.append))
    assert "Re-embedding the archive: 1 of 1 call" in [each.text for each in progress]
    assert "Re-embedding suspect 3 of 3" in progress[-1].text

    reopened = Workspace(enrolled.folder)
    info = engine_info(reopened)
    assert (info.name, info.folder, info.calibration) == ("tiny (WeSpeaker)", lab.resolve(), None)
    search = identify(reopened, call)
    assert (search.outcome, search.gallery_size) == (Outcome.RANKED, 3)
    assert {(c.ratio, c.lead) for c in search.candidates} == {(NOT_VALIDATED, False)}
    assert get_search(reopened, old.id) == old

    enrolment = enrol(reopened, "D", [demo / "references/synthetic-d-1.opus"])
    assert "archive wasn't searched" in enrolment.warnings[-1] and not list_hits(reopened)
    with pytest.raises(CaseworkError, match="isn't calibrated"):
        link_calls(reopened)

    choose_engine(reopened, None)
    assert Workspace(enrolled.folder).model == bundled_model()


def test_an_engine_that_is_deaf_to_disguise_can_be_refused(enrolled, lab):
    for choice in (str(lab), "ge2e"):
        with pytest.raises(PlainEngineError, match="whoever a voice converter imitates"):
            choose_engine(enrolled, choice, plain=False)
    assert not engine_info(Workspace(enrolled.folder)).chosen
    with Workspace(enrolled.folder, bundled_model("ge2e")) as already:
        choose_engine(already, "ge2e", plain=False)
    assert Workspace(enrolled.folder).model.name == "GE2E"


def test_an_interrupted_change_leaves_the_old_engine_and_resumes(enrolled, lab, call):
    job = Job(lambda progress: "suspect 2" in progress.text and job.cancel())
    with pytest.raises(Cancelled):
        choose_engine(enrolled, str(lab), job)
    assert identify(Workspace(enrolled.folder), call).outcome is Outcome.LEAD
    progress = []
    choose_engine(enrolled, str(lab), Job(progress.append))
    assert "Re-embedding suspect 2 of 2" in [p.text for p in progress if "suspect" in p.text][-1]


def test_the_default_stands_in_while_the_folder_is_gone(enrolled, lab, call):
    choose_engine(enrolled, str(lab))
    away = shutil.move(lab, lab.with_name("away"))
    try:
        search = identify(Workspace(enrolled.folder), call)
    finally:
        shutil.move(away, lab)
    assert (search.outcome, search.model_sha256) == (Outcome.LEAD, bundled_model().sha256)
    assert "own engine can't be used" in search.warnings[-1]
    assert Workspace(enrolled.folder).model.name == "tiny (WeSpeaker)"


def test_a_folder_without_a_model_changes_nothing(enrolled, tmp_path):
    with pytest.raises(ModelError, match="not a model folder"):
        choose_engine(enrolled, str(tmp_path))
    assert not engine_info(Workspace(enrolled.folder)).chosen


def test_a_workspace_made_with_ge2e_re_embeds_under_trident(tmp_path, call, demo, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("app.workspace.bundled_model", lambda: bundled_model("ge2e"))
        before = Workspace(tmp_path / "old")
    for name in "AB":
        enrol(before, name, [demo / f"references/synthetic-{name.lower()}-1.opus"])
    old = identify(before, call)

    after, progress = Workspace(before.folder), []
    new = identify(after, call, job=Job(progress.append))
    assert any("Re-embedding suspect 2 of 2" in each.text for each in progress)
    hashes = [bundled_model(name).sha256 for name in ("ge2e", "trident")]
    assert [old.model_sha256, new.model_sha256] == hashes
    assert (new.outcome, [c.name for c in new.candidates]) == (Outcome.LEAD, ["B", "A"])
    assert old.recording.disguise is None and new.recording.disguise.probability < 0.5
    assert get_search(after, old.id) == old

    choose_engine(after, "ge2e")
    assert Workspace(before.folder).model.name == "GE2E"


def test_an_adopted_calibration_decides_later_searches_only(enrolled, call):
    before = identify(enrolled, call)
    stripped = replace(load_calibration(enrolled.model), measured={}, lines={})
    info = adopt_calibration(enrolled, stripped, "Our telephones")
    during = identify(enrolled, call)
    assert (during.calibration, during.rates.miss_rate) == (info, None)
    assert during.candidates[0].ratio == NOT_VALIDATED != before.candidates[0].ratio

    assert restore_calibration(enrolled) == before.calibration
    assert identify(enrolled, call).candidates == before.candidates
    assert [get_search(enrolled, search.id) for search in (before, during)] == [before, during]
    with pytest.raises(CaseworkError, match="none to go back from"):
        restore_calibration(enrolled)


def test_another_models_calibration_or_another_file_is_refused(enrolled, call):
    foreign = replace(load_calibration(enrolled.model), model="0" * 64)
    with pytest.raises(CaseworkError, match="another model"):
        adopt_calibration(enrolled, foreign, "Theirs")
    with pytest.raises(ModelError, match=r"synthetic-b\.opus can't be read as a calibration"):
        adopt_calibration_file(enrolled, call)
