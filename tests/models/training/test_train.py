import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from click.testing import CliRunner
from safetensors.torch import load_file

from app.cli import trident
from models.analyser import Analyser
from models.calibration import load_calibration
from models.model import open_model
from models.training.data.dataset import Dataset
from models.training.export import model_folder as export
from models.training.learning import loop
from models.training.processes import Process
from models.training.recipe import read_recipe


def arguments(lab, output, *more):
    lists = [lab / "speech.csv", lab / "converted.csv"]
    return list(map(str, ["train", *lists, "--recipe", lab / "recipe.toml", "-o", output, *more]))


def train(lab, output, *more):
    return CliRunner().invoke(trident, arguments(lab, output, *more), catch_exceptions=False)


@pytest.fixture(scope="module")
def trained(lab, tmp_path_factory):
    output = tmp_path_factory.mktemp("model")
    result = train(lab, output, "--validate", lab / "validation.csv")
    assert result.exit_code == 0, result.output
    return open_model(output)


def test_training_writes_a_model_that_the_application_loads(trained, demo):
    voiceprint = Analyser(trained).analyse(demo / "calls/synthetic-a.opus").voiceprint
    assert voiceprint.queries.shape[1] == trained.dimension
    assert voiceprint.disguise.family in ("changer", "LabVC", "unknown")
    assert load_calibration(trained).model == trained.sha256
    assert trained.settings["converters_seen"] == ["LabVC", "changer"]
    card = (trained.folder / "MODEL_CARD.md").read_text("utf-8")
    assert trained.sha256 in card
    assert "| Genuine | 4 |" in card
    assert "| validation.csv | changer | 10 |" in card
    assert len(list(trained.folder.glob("work/checkpoints/*.png"))) == 1


def test_an_interrupted_run_resumes_to_the_same_weights(lab, trained, tmp_path, monkeypatch):
    steps, set_rates = [], loop.set_rates

    def interrupt_once(chosen, stage, step):
        steps.append(step)
        if steps == [0, 1, 2, 3]:
            raise KeyboardInterrupt
        set_rates(chosen, stage, step)

    monkeypatch.setattr(loop, "set_rates", interrupt_once)
    assert train(lab, tmp_path).exit_code == 1
    assert train(lab, tmp_path).exit_code == 0
    assert steps == [0, 1, 2, 3, 2, 3, 4, 5]
    torch.testing.assert_close(
        load_file(tmp_path / "model.safetensors"), load_file(trained.weights)
    )


def test_two_processes_train_one_model_on_both_their_batches(lab, trained, tmp_path):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    launch += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    program = ["--no-python", sys.executable, "-c", "from app.cli import main; main()"]
    done = subprocess.run(
        [*launch, *program, *arguments(lab, tmp_path)], capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Wrote ") == 1
    together, alone = load_file(tmp_path / "model.safetensors"), load_file(trained.weights)
    # Rank 0 draws the batches of a lone run, so only shared gradients can set the two apart.
    name = "network.stem.linear.weight"
    assert (together[name] - alone[name]).abs().max() > 1e-3


def test_validating_on_a_training_speaker_is_refused(lab, tmp_path):
    listing = tmp_path / "list.csv"
    listing.write_text("path,speaker,role\n1.wav,A,reference\n2.wav,A,probe\n")
    result = train(lab, tmp_path, "--validate", listing)
    assert result.exit_code == 1
    assert "A speaks in a training list and in a validation list" in result.output


def test_audio_prepared_for_another_run_is_not_reused(lab, trained, tmp_path):
    recipe = tmp_path / "other.toml"
    recipe.write_text(f"extends = '{lab / 'recipe.toml'}'\nhours = {{ changer = 1 }}")
    result = train(lab, tmp_path, "--work", trained.folder / "work", "--recipe", recipe)
    assert result.exit_code == 1
    assert "prepared with other hours of changer" in result.output


@pytest.mark.parametrize(("without", "heard"), [([], {0, 1, 2}), (["changer"], {0, 1})])
def test_a_family_left_out_reaches_no_batch(lab, trained, without, heard):
    recipe = read_recipe(str(lab / "recipe.toml"))
    lists = [lab / "speech.csv", lab / "converted.csv"]
    dataset = Dataset(lists, recipe, trained.folder / "work", Process(torch.device("cpu")))
    stage = replace(recipe.stages[0], mix={"*": 1.0}, batch=80, without=without)
    assert dataset.classes.methods == ("genuine", "LabVC/brought", "changer")
    assert set(dataset.batches(stage, (0,))[0].method.tolist()) == heard


def test_a_model_that_is_replaced_is_kept_whole_and_its_calibration_goes(lab, trained, tmp_path):
    output = shutil.copytree(trained.folder, tmp_path / "model")
    recipe = tmp_path / "other.toml"
    bundled_text = read_recipe("compact").card
    recipe.write_text(f"extends = '{lab / 'recipe.toml'}'\ncard = '''{bundled_text}'''", "utf-8")
    result = train(lab, output, "--recipe", recipe)
    (kept,) = output.glob("replaced-*")
    assert str(kept) in result.output
    assert load_calibration(open_model(kept)).model == trained.sha256
    assert open_model(output).sha256 != trained.sha256
    assert not open_model(output).calibration.exists()
    assert "LibriSpeech" not in (output / "MODEL_CARD.md").read_text("utf-8")


def test_a_failed_export_leaves_the_earlier_model(lab, trained, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    output = shutil.copytree(trained.folder, tmp_path / "model")
    monkeypatch.setattr(export, "model_card", interrupt)
    assert train(lab, output).exit_code == 1
    assert open_model(output).sha256 == trained.sha256


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("gone.wav,x,reference\nlost.wav,x,probe", "2 of its 2 files can't be found"),
        ("{demo}/references/synthetic-a-1.opus,x,reference\n2.wav,x,probe", "is in a training"),
        ("{lab}/0-probe-genuine.wav,x,reference\n{lab}/1-probe-genuine.wav,x,probe", "have 1."),
    ],
)
def test_a_useless_validation_list_is_refused_before_training(lab, demo, tmp_path, rows, message):
    listing = tmp_path / "list.csv"
    listing.write_text("path,speaker,role\n" + rows.format(lab=lab, demo=demo))
    result = train(lab, tmp_path, "--validate", listing)
    assert result.exit_code == 1
    assert message in result.output
    assert not (tmp_path / "work/shards").exists()


def test_a_folder_with_an_onnx_model_is_refused_before_training(lab, tmp_path):
    (tmp_path / "resnet.onnx").touch()
    assert "already holds resnet.onnx" in train(lab, tmp_path).output
    assert not (tmp_path / "work/shards").exists()
