from dataclasses import replace

import pytest

from models.errors import TrainingError
from models.training.recipe import read_recipe

STAGE = '[[stage]]\nsteps = 5\nmix = { "speech:*" = 1 }\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STAGE + "learning_rat = 0.1", "stage 1 learning_rat: Unexpected"),
        (STAGE + "learning_rate = '1e-3'", "stage 1 learning_rate: .* valid number"),
        (STAGE + "batch = 1.5", "stage 1 batch: .* valid integer"),
        (STAGE + "augmentation = { noice = 1 }", "stage 1 augmentation noice: Unexpected"),
        (STAGE.replace("= 1", "= -1"), "stage 1 mix speech:.*equal to 0"),
        (STAGE.replace("[[stage]]", "[stage]"), "under the heading"),
        (STAGE.replace("[[stage]]", "[[stages]]"), "stages: Unexpected"),
        ("[[stage]]\nsteps = 5", "stage 1 mix: Field required"),
        ("families = { bottleneck = 'AutoVC*' }", "families bottleneck: .* valid array"),
        ("blend = { genuine = [0.5, 0.5] }", "three weights"),
        ("network = { channels = 130 }", "must divide by its scale"),
        ("checkpoint_steps = 0", "checkpoint_steps: .* greater than 0"),
        ("steps = [10, 20]", "one number for each of 4 stages"),
        ("steps = 10", "one number for each of 4 stages"),
        ("size = 'small'", "'paper' or 'compact'"),
    ],
)
def test_a_mistyped_recipe_is_refused_with_its_cause(tmp_path, text, message):
    path = tmp_path / "own.toml"
    path.write_text(f"extends = 'compact'\n{text}")
    with pytest.raises(TrainingError, match=message):
        read_recipe(str(path))


def test_a_recipe_extends_the_one_beside_it_but_not_itself(tmp_path):
    (tmp_path / "base.toml").write_text("extends = 'compact'\nseed = 7", "utf-8-sig")
    (tmp_path / "own.toml").write_text("extends = 'base.toml'")
    assert read_recipe(str(tmp_path / "own.toml")).seed == 7
    (tmp_path / "base.toml").write_text("extends = 'own.toml'")
    with pytest.raises(TrainingError, match="extends itself"):
        read_recipe(str(tmp_path / "own.toml"))


def test_steps_change_the_length_of_each_stage_and_nothing_else():
    first, second, third, last = read_recipe("compact").stages
    shorter = first, second, replace(third, steps=800), last
    assert read_recipe("ablation-shorter").stages == shorter


def test_the_paper_recipe_has_the_papers_settings_and_nothing_of_our_corpora():
    recipe = read_recipe("paper")
    (stage,) = recipe.stages
    genuine, converted = stage.mix.values()
    examples = stage.batch / (genuine + converted * (1 + stage.auxiliary))
    assert examples == pytest.approx(24)
    assert stage.steps * examples == pytest.approx(4 * 8 * 598_660, rel=0.01)  # its Table 6
    assert not (recipe.leave_out or recipe.hours or recipe.families or stage.emphasis)
