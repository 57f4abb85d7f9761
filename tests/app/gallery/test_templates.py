"""A workspace meets a new model."""

import pytest
import safetensors.numpy

from app.cases import get_search
from app.enrol import enrol
from app.errors import Cancelled
from app.gallery.suspects import find_suspect, list_references, remove_reference
from app.identify import identify
from app.job import Job
from app.records import Outcome
from app.workspace import Workspace
from models.model import WEIGHTS, bundled_model, for_synthetic_voices, metadata, open_model
from tests.remembering import RememberingEngine


@pytest.fixture(scope="module")
def new_engine(tmp_path_factory):
    """The bundled weights under another name, and so another hash, without a calibration."""
    old, folder = bundled_model(), tmp_path_factory.mktemp("model")
    facts = metadata("New", old.engine, old.dimension, old.hears_disguise, old.settings)
    safetensors.numpy.save_file(safetensors.numpy.load_file(old.weights), folder / WEIGHTS, facts)
    engine = RememberingEngine(for_synthetic_voices(open_model(folder)))
    yield engine
    engine.close()


@pytest.fixture
def updated(enrolled, new_engine):
    return Workspace(enrolled.folder, engine=new_engine)


@pytest.fixture
def call(demo):
    return demo / "calls/synthetic-b.opus"


def test_re_embedding_resumes_and_old_searches_stay(enrolled, updated, call, monkeypatch):
    old = identify(enrolled, call)
    analysed, analyse = [], updated.engine.analyse
    job = Job()

    def cancel_after_five(path, name, *rest):
        analysis = analyse(path, name, *rest)
        analysed.append(name)
        if len(analysed) == 5:
            job.cancel()
        return analysis

    monkeypatch.setattr(updated.engine, "analyse", cancel_after_five)
    with pytest.raises(Cancelled):
        identify(updated, call, job=job)
    progress = []
    new = identify(updated, call, job=Job(progress.append))

    references = [name for name in analysed if name != call.name]
    assert len(references) == len(set(references)) == 9
    assert any(each.text.startswith("Re-embedding suspect 2 of 2") for each in progress)
    assert new.model_sha256 != old.model_sha256
    assert {c.name: c.score for c in new.candidates} == pytest.approx(
        {c.name: c.score for c in old.candidates}, abs=1e-4
    )
    assert get_search(updated, old.id) == old

    assert (new.outcome, new.threshold) == (Outcome.RANKED, None)
    assert "isn't calibrated" in new.warnings[0]


def test_a_change_under_one_model_reaches_the_other(enrolled, updated, call, demo):
    identify(enrolled, call)
    enrol(updated, "B", [demo / "calls/synthetic-b-telephone.amr"])
    assert identify(enrolled, call).candidates[0].reference_count == 4


def test_lost_evidence_stops_the_search_until_its_reference_is_removed(updated, call):
    lost = list_references(updated, find_suspect(updated, "A").id)[0]
    updated.store.evidence.discard(lost.recording.sha256)
    reason = identify(updated, call).reason
    assert "A can't be re-embedded" in reason and "synthetic-a-1.opus" in reason
    remove_reference(updated, lost.id)
    assert identify(updated, call).gallery_size == 3
