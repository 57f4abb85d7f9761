import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from app.added_voice.adding import add_speaker_model
from app.added_voice.folder import write_weights
from app.added_voice.record import Addition
from app.added_voice.speaker_model import read_speaker_model
from app.added_voice.tabulation import summary
from app.cli import trident
from app.errors import Cancelled, CaseworkError
from app.job import Job
from models.audio.decode import decode
from models.calibration import load_calibration
from models.engines.added_voice import AddedVoice
from models.engines.loading import load_engine
from models.model import bundled_model, for_synthetic_voices, open_model
from models.signal.speech import Speech
from tests.remembering import RememberingEngine


@pytest.fixture
def tiny(tmp_path, write_onnx):
    """As WeSpeaker's repositories are: the export lies beside other files."""
    folder = write_onnx(tmp_path / "tiny" / "tiny.onnx")
    (folder / "avg_model.pt").touch()
    (folder / "config.yaml").touch()
    return folder


@pytest.fixture(autouse=True)
def remembered(monkeypatch):
    monkeypatch.setattr("app.added_voice.adding.EngineProcess", RememberingEngine)


def test_the_command_writes_a_whole_model_and_adopts_it_only_when_asked(
    workspace, small_lab, tiny, tmp_path, monkeypatch, demo
):
    chosen, folder = [], tmp_path / "new"
    may_start = []
    monkeypatch.setattr(
        "app.workspace.Workspace", lambda folder, create: may_start.append(create) or workspace
    )
    monkeypatch.setattr("app.engines.choose_engine", lambda _, choice, job: chosen.append(choice))

    def run(*more):
        arguments = map(
            str, ["engine", "--add", tiny, "--fit", small_lab, "--workspace", tmp_path / "w", *more]
        )
        return CliRunner().invoke(trident, list(arguments), catch_exceptions=False)

    assert "give all of" in run().stderr
    shown = run("-o", tmp_path / "first")
    assert (shown.exit_code, chosen) == (0, []) and "Leads, before and after" in shown.stdout
    found = json.loads(run("-o", folder, "--adopt", "--json").stdout)
    assert found["adopted"] and chosen == [str(folder)] and may_start == [False, True]
    assert found["conditions"]["unspecified"]["after"]["probes"] == 12

    shutil.rmtree(tiny)
    model, base = open_model(folder), bundled_model()
    assert model.sha256 == found["model"]["sha256"] == open_model(tmp_path / "first").sha256
    assert model.sha256 in (folder / "MODEL_CARD.md").read_text("utf-8")
    assert (model.dimension, model.hears_disguise) == (base.dimension + 80, True)
    assert load_calibration(model).guard == load_calibration(base).guard

    made = Addition(model, model, AddedVoice("next", "", ""), "lab", 12, (), (), ())
    assert "It replaces tiny" in summary(made) and "replaces" not in shown.stdout


def test_the_engine_adds_the_voice_but_scores_a_disguised_call_as_before(tiny, tmp_path, demo):
    added = read_speaker_model(str(tiny), Job())
    added = replace(added, voice=replace(added.voice, weights=(0, 0.5, 0.7)))
    model = write_weights(bundled_model(), added, 80, tmp_path / "new")
    new, old = (load_engine(for_synthetic_voices(each)) for each in (model, bundled_model()))
    for name, weight in (("c", 0.7), ("c-pitch-shifted", 0)):
        speech = Speech(decode(demo / f"calls/synthetic-{name}.opus").channels[0][:48_000])
        call, before = new.embed(speech), old.embed(speech)
        alone = load_engine(open_model(tiny)).embed(speech).parts[0]
        assert call.queries[0, -80:] == pytest.approx(weight * alone, abs=1e-5)
        assert np.allclose(call.queries[:, :-80], before.queries, atol=1e-5) == (weight == 0)
    again = write_weights(model, added, 80, tmp_path / "again")
    assert again.sha256 == model.sha256  # a second speaker model replaces the first
    adapted = replace(model, name=f"{model.name}, adapted to RVC")
    renamed = write_weights(adapted, added, 80, tmp_path / "adapted")
    assert renamed.name == f"{bundled_model().name}, adapted to RVC with tiny"


def test_a_refusal_or_a_cancel_leaves_nothing_behind(workspace, small_lab, tiny, tmp_path):
    (tmp_path / "few.csv").write_text("path,speaker\na.wav,A\nb.wav,B\n")
    before = sorted(tmp_path.iterdir())
    for model, recordings, folder, cause in [
        (tiny, small_lab, tiny, "isn't empty"),
        (tiny, tmp_path / "few.csv", tmp_path / "new", "at least 10 speakers"),
        (small_lab, small_lab, tmp_path / "new", "has no .onnx file"),
    ]:
        with pytest.raises(CaseworkError, match=cause):
            add_speaker_model(workspace, str(model), recordings, folder)
    job = Job(lambda progress: "recording 1 " in progress.text and job.cancel())
    with pytest.raises(Cancelled):
        add_speaker_model(workspace, str(tiny), small_lab, tmp_path / "new", job)
    assert sorted(tmp_path.iterdir()) == before


def test_only_a_hub_name_is_downloaded(tiny, monkeypatch):
    asked = []

    def download(name, allow_patterns):
        asked.append((name, allow_patterns))
        return tiny

    monkeypatch.setattr("os.environ", {})
    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    monkeypatch.setattr("app.added_voice.speaker_model.run_once", lambda task, *_: task(print))
    with pytest.raises(CaseworkError, match="write hf:OWNER/NAME"):
        read_speaker_model("maker/model", Job())
    assert not asked
    for typed in ("hf:maker/model", " https://huggingface.co/maker/model/tree/main"):
        assert read_speaker_model(typed, Job()).content == (tiny / "tiny.onnx").read_bytes()
    assert asked == [("maker/model", ["*.onnx", "embedding_model.ckpt"])] * 2


def test_of_several_models_one_must_be_named(tiny):
    shutil.copy(tiny / "tiny.onnx", tiny / "other.onnx")
    with pytest.raises(CaseworkError, match=r"other\.onnx, tiny\.onnx"):
        read_speaker_model(str(tiny), Job())
    assert read_speaker_model(str(tiny / "other.onnx"), Job()).voice.name == "other"
