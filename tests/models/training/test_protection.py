import torch
from click.testing import CliRunner
from safetensors.torch import load_file

from models.protection.cloning.cloner import Cloner
from models.protection.generator import Generator
from models.training.protection.__main__ import main


def train(folder, rows, *options):
    (folder / "list.csv").write_text("path,speaker,role\n" + "".join(f"{row}\n" for row in rows))
    places = [folder / "list.csv", "--work", folder / "work", "-o", folder / "out.safetensors"]
    return CliRunner().invoke(main, [*map(str, places), "--cloner-steps", "2", *options])


def test_stage_two_trains_the_generator_and_leaves_the_cloner_frozen(demo, tmp_path):
    rows = [f"{demo}/calls/synthetic-{name}.opus,{name},train" for name in "ab"]

    result = train(tmp_path, [*rows, "absent.wav,c,cohort"], "--generator-steps", "1")

    assert result.exit_code == 0, result.exception
    torch.manual_seed(0)
    generator = Generator(Cloner())
    generator.load_state_dict(load_file(tmp_path / "out.safetensors"))
    stage_one = load_file(tmp_path / "work" / "cloner-2.safetensors")
    assert all(torch.equal(stage_one[k], v) for k, v in generator.cloner.state_dict().items())
    torch.manual_seed(0)
    untrained = Generator(generator.cloner).perturb[0].weight
    assert 0 < (generator.perturb[0].weight - untrained).abs().max() < 1e-3


def test_one_speaker_is_too_few(demo, tmp_path):
    result = train(tmp_path, [f"{demo}/calls/synthetic-a.opus,a,train"])

    assert "needs two or more speakers" in result.output
    assert not (tmp_path / "out.safetensors").exists()
