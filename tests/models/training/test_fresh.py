"""Crops that are converted as they are drawn."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from models.errors import TrainingError
from models.signal.mel import MelPower
from models.signal.speech import LEVEL_DBFS, at_level
from models.signal.vocoder import analyse, synthesise
from models.training.converters.harmonics import Harmonics, envelope
from models.training.data.dataset import Dataset
from models.training.learning import fresh, loop
from models.training.processes import Process
from models.training.recipe import read_recipe
from models.training.run import learn

CPU = Process(torch.device("cpu"))
MEL = MelPower(80)
RECIPE = """
name = "Tiny"
size = "compact"
checkpoint_steps = 2
network = { channels = 16, scale = 2, squeeze = 4, attention = 4 }
fresh_converter = { steps = 30, batch = 4, width = 32 }

[[stage]]
steps = 3
batch = 4
fresh = 0.5
mix = { "speech:*" = 1 }
"""


@pytest.fixture(scope="module", params=["compact", "paper"])
def run(lab, tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("fresh")
    (folder / "recipe.toml").write_text(RECIPE.replace("compact", request.param))
    recipe = read_recipe(str(folder / "recipe.toml"))
    dataset = Dataset([lab / "speech.csv"], recipe, folder, CPU)
    return recipe, dataset, folder, learn(recipe, dataset, folder, CPU)


@pytest.fixture(scope="module")
def converter(run):
    recipe, _, folder, _ = run
    return fresh.load_converter(recipe, *folder.glob("converter-*"), CPU.device)


def batches(run, **changes):
    recipe, dataset, *_ = run
    return dataset.batches(replace(recipe.stages[0], **changes), (0,))


def levels(power):
    return (power + 1e-7).log()


@pytest.mark.parametrize("hertz", [110, 160, 240])
def test_the_pitch_is_read_from_the_mel_spectrum(speech_of, hertz):
    own = analyse(speech_of("references/synthetic-a-1.opus").samples[:32_000])
    flat = replace(own, pitch=torch.full_like(own.pitch, hertz))
    samples = at_level(synthesise(flat, np.random.default_rng(0)), LEVEL_DBFS)
    *_, usual = Harmonics(MEL).track(levels(MEL(torch.from_numpy(samples)))[None])
    assert 70 * 2 ** usual.item() == pytest.approx(hertz, rel=0.04)


def test_a_converted_crop_is_labelled_as_another_speakers_genuine_crop_sounds(run):
    batch = batches(run, batch=40)[0]
    rows, lenders, _ = batch.fresh.T
    assert 10 < len(rows) < 30
    assert batch.method.nonzero()[:, 0].tolist() == rows.tolist()
    assert not batch.method[lenders].any()
    assert batch.target[rows].equal(batch.target[lenders])
    assert (batch.source[rows] != batch.source[lenders]).all()
    assert batch.shifts[rows].isnan().all()


def test_a_family_that_is_left_out_is_not_made_afresh(run):
    methods = run[1].classes.methods
    drawn = batches(run, batch=40, without=["resynthesis"])[0].method.tolist()
    assert {methods[k] for k in drawn} == {"genuine", "instance_norm/fresh"}


def test_a_speaker_without_emphasis_is_never_drawn_and_a_lone_one_is_not_converted(run):
    batch = batches(run, batch=20, emphasis={"[!c]": 0})[0]
    assert {run[1].classes.speakers[k] for k in batch.source} == {"c"}
    assert not batch.method.any()


def test_a_conversion_keeps_the_crops_rhythm_and_takes_the_lenders_colour(run, converter):
    batch = batches(run, batch=24)[0]
    rows, lenders, _ = batch.fresh.T
    torch.manual_seed(0)
    converted = fresh.converted(batch, converter).power
    assert converted[lenders].equal(batch.power[lenders])
    made, own, lent = (levels(x) for x in (converted[rows], *batch.power[batch.fresh.T[:2]]))

    def rhythm_like(other):
        pairs = zip(made.mean(dim=2), other.mean(dim=2), strict=True)
        return np.mean([np.corrcoef(*pair)[0, 1] for pair in pairs])

    def colour_unlike(other):
        return envelope(made - other).mean(dim=1).std(dim=1).mean()

    assert rhythm_like(own) > 0.5 > 0.2 > rhythm_like(lent)
    assert colour_unlike(lent) < 0.7 * colour_unlike(own)


def test_no_conversion_repeats(run, converter):
    batch = batches(run, batch=8)[0]
    once, again = (fresh.converted(batch, converter).power[batch.fresh[:, 0]] for _ in range(2))
    assert (levels(once) - levels(again)).abs().mean() > 0.1


def test_an_interrupted_run_makes_the_same_conversions(run, tmp_path, monkeypatch):
    recipe, dataset, folder, whole = run
    (kept,) = folder.glob("converter-*")
    (tmp_path / kept.name).write_bytes(kept.read_bytes())
    set_rates = loop.set_rates

    def interrupt(chosen, stage, step):
        if step == 2:
            raise KeyboardInterrupt
        set_rates(chosen, stage, step)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "set_rates", interrupt)
        learn(recipe, dataset, tmp_path, CPU)
    resumed = learn(recipe, dataset, tmp_path, CPU)
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())


def test_crops_that_the_converter_cannot_take_are_refused(tmp_path):
    (tmp_path / "odd.toml").write_text(RECIPE + "crop_frames = 201")
    with pytest.raises(TrainingError, match="an even number of crop_frames"):
        read_recipe(str(tmp_path / "odd.toml"))
