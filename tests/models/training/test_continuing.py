from dataclasses import replace

import pytest
import torch
from click.testing import CliRunner
from safetensors.torch import load_file

from app.cli import trident
from models.model import bundled_model, open_model
from models.training.data.dataset import Dataset
from models.training.learning.continuing import place_centres, start_from_model
from models.training.learning.loop import Learner
from models.training.processes import Process
from models.training.recipe import read_recipe

CPU = torch.device("cpu")


def train(lab, output, *more, lists=("speech.csv",)):
    arguments = ["train", *(lab / name for name in lists), "-o", output, *more]
    return CliRunner().invoke(trident, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def first(lab, tmp_path_factory):
    output, lists = tmp_path_factory.mktemp("first"), ("speech.csv", "converted.csv")
    assert train(lab, output, "--recipe", lab / "recipe.toml", lists=lists).exit_code == 0
    return open_model(output)


def test_training_goes_on_from_a_models_network_and_keeps_its_credits(lab, first, tmp_path):
    recipe = tmp_path / "more.toml"
    recipe.write_text(
        f"extends = '{lab / 'recipe.toml'}'\nseed = 1\n"
        "[[stage]]\nsteps = 2\nbatch = 6\nlearning_rate = 1e-5\nmix = { 'speech:*' = 1 }"
    )
    models = []
    for name, start in (("afresh", ()), ("further", ("--from", first.folder))):
        result = train(lab, tmp_path / name, "--recipe", recipe, "--work", tmp_path / "w", *start)
        assert result.exit_code == 0, result.output
        models.append(open_model(tmp_path / name))

    before, afresh, further = (
        load_file(each.weights)["network.stem.linear.weight"] for each in (first, *models)
    )
    assert 0 < (further - before).abs().max() < 1e-3 < (afresh - before).abs().max()
    assert "LabVC" in models[1].settings["converters_seen"]
    card, earlier = ((m.folder / "MODEL_CARD.md").read_text("utf-8") for m in (models[1], first))
    assert card.endswith(earlier)


def test_placed_centres_let_the_bundled_network_name_new_speakers_at_once(lab, tmp_path):
    recipe = replace(read_recipe(str(lab / "recipe.toml")), size=read_recipe("compact").size)
    stage = replace(recipe.stages[0], mix={"speech:*": 1.0}, batch=4, crop_frames=100)
    dataset = Dataset([lab / "speech.csv"], recipe, tmp_path, Process(CPU))
    torch.manual_seed(0)
    learner = Learner(recipe.size, dataset.classes).eval()
    start_from_model(learner, bundled_model())
    unheard = dataset.batches(replace(stage, batch=12), (1,))[0]

    with torch.no_grad():
        before = learner(unheard, stage, 0.0)["source"]
        place_centres(learner, dataset.batches(stage, (0,)), stage.batch, CPU)
        assert learner(unheard, stage, 0.0)["source"] < before / 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--from", "ge2e"), "has no three-branch network"),
        (("--from", "trident"), "channels is 256, and the recipe's is 16"),
        (("--from", "trident", "--ecapa", "."), "either --from or --ecapa"),
        (("--from", "nowhere"), "is not a model folder"),
    ],
)
def test_a_model_that_cannot_be_continued_is_refused_at_once(lab, tmp_path, options, message):
    result = train(lab, tmp_path / "model", "--recipe", lab / "recipe.toml", *options)
    assert result.exit_code and message in result.output
    assert not (tmp_path / "model").exists()


def test_the_model_to_start_from_is_never_replaced(lab, first):
    result = train(lab, first.folder, "--recipe", lab / "recipe.toml", "--from", first.folder)
    assert "holds the model to start from" in result.output
