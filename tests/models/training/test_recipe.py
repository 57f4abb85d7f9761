import pytest

from models.errors import TrainingError
from models.training.recipe import read_recipe

STAGE = '[[stage]]\nsteps = 5\nmix = { "speech:*" = 1 }\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STAGE + "learning_rat = 0.1", "stage 1 has no setting 'learning_rat'. Write 'learning_r"),
        (STAGE + "learning_rate = '1e-3'", "'learning_rate' in stage 1 is '1e-3', and must be a n"),
        (STAGE + "batch = 1e2", "must be a whole number"),
        (STAGE + "augmentation = { noice = 1 }", "Write 'noise'"),
        (STAGE.replace("= 1", "= -1"), "'speech:\\*' of 'mix' in stage 1 is -1"),
        (STAGE.replace("[[stage]]", "[stage]"), "under the heading"),
        (STAGE.replace("[[stage]]", "[[stages]]"), "under the heading"),
        ("[[stage]]\nsteps = 5", "stage 1 needs steps, and a mix"),
        ("families = { bottleneck = 'AutoVC*' }", "must be a list in brackets"),
        ("blend = { genuine = [0.5, 0.5] }", "three weights"),
        ("network = { channels = 130 }", "must divide by its scale"),
        ("checkpoint_steps = 0", "1 or more"),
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
