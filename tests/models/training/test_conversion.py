import numpy as np
import pytest
import torch
from click.testing import CliRunner

from app.cli import trident
from models.network.whisper import WhisperLayers
from models.signal import codecs
from models.signal.band import to_narrowband
from models.signal.vocoder import analyse
from models.training.converters import targets
from models.training.converters.converted_list import write_converted_list
from models.training.converters.families import CODED, FAMILIES, Converters, made_speech
from models.training.converters.piper_voices import NEURAL
from models.training.recipe import BUNDLED, read_recipe
from models.training.speech import lines
from models.training.speech.shard import Label, Shard
from models.trials.lists import Entry, ListError, read_list


@pytest.fixture(scope="module")
def speech(tmp_path_factory, speech_of):
    path = tmp_path_factory.mktemp("shards") / "speech"
    Shard.write(path, [(Label(v), speech_of(f"calls/synthetic-{v}.opus").samples) for v in "ab"])
    return Shard(path)


@pytest.fixture(scope="module")
def converters(tmp_path_factory, speech):
    """With untrained content features, which these converters need no better."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(targets, "whisper_weights", dict)
        patch.setattr(WhisperLayers, "load_pretrained", lambda *_: None)
        torch.manual_seed(0)
        yield Converters(lambda: speech, tmp_path_factory.mktemp("converters"), steps=15)


@pytest.mark.parametrize("family", sorted(set(FAMILIES) - {"changer", *NEURAL}))
def test_a_conversion_takes_the_targets_timbre_and_keeps_the_timing(converters, speech, family):
    source, target = (speech.read(take) for take in speech.takes)
    label, converted = converters.convert(family, (Label("a"), source), np.random.default_rng(0))

    def distance(one, other):
        return (analyse(one).envelope.mean(0) - analyse(other).envelope.mean(0)).std()

    assert label == Label("a", family, imitated="b")
    assert len(converted) == pytest.approx(len(source), abs=480)
    assert distance(converted, target) < 0.7 * distance(converted, source)


def test_every_speaker_is_converted_however_few_the_hours(converters, speech):
    made = list(made_speech("changer", 0, speech, converters, seed=0))
    assert sorted(label.speaker for label, _ in made) == ["a", "b"]


def test_coded_speech_stays_genuine(converters, speech):
    made = list(made_speech(CODED, 0, speech, converters, seed=0))
    assert {(label.family, len(samples)) for label, samples in made} == {("genuine", 67_200)}


@pytest.mark.parametrize("name", [path.stem for path in BUNDLED.glob("*.toml")])
def test_a_bundled_recipe_is_whole(name):
    recipe = read_recipe(name)
    assert set(recipe.hours) <= {CODED, *FAMILIES}
    assert all(sum(stage.mix.values()) == pytest.approx(1) for stage in recipe.stages)


def test_a_lab_with_telephone_speech_alone_has_targets(converters, speech, tmp_path):
    Shard.write(tmp_path / "line", [(t.label, to_narrowband(speech.read(t))) for t in speech.takes])
    found = Converters(lambda: Shard(tmp_path / "line"), tmp_path, steps=1).targets
    assert {target.speaker for target in found} == {"a", "b"}


def test_a_missing_sox_is_named(converters, speech, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(lines, "POOR", {"AMR 4.75": 1})
    with pytest.raises(codecs.MissingCodec, match="apt install sox"):
        list(made_speech(CODED, 0, speech, converters, seed=0))


def test_converting_replaces_its_own_list_and_no_other(converters, demo, tmp_path):
    entries = [
        Entry(demo / "references/synthetic-c-1.opus", "c", "reference", "genuine"),
        Entry(demo / "references/synthetic-c-2.opus", "c", "probe", "genuine"),
    ]
    listing = tmp_path / "list.csv"
    for method in ("changer", "source_filter"):
        write_converted_list(entries, [method, method], converters, tmp_path)
        assert [entry.method for entry in read_list(listing)] == ["", method]
    own = "path,speaker,role\n1.wav,c,reference\n2.wav,c,probe\n"
    listing.write_text(own)
    with pytest.raises(ListError, match="would be overwritten"):
        write_converted_list(entries, ["changer"], converters, tmp_path)
    assert listing.read_text() == own


def test_the_command_converts_with_a_runs_converters(converters, demo, tmp_path, monkeypatch):
    monkeypatch.setattr("models.training.data.dataset.converters_of", lambda _: converters)
    clip = demo / "references/synthetic-c-1.opus"
    (tmp_path / "in.csv").write_text(
        f"path,speaker,role,condition\n{clip},c,reference\n{clip},c,probe,genuine\n", "utf-8"
    )
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(trident, "convert in.csv --run . --method changer -o out")
    assert result.exit_code == 0 and "changer" in result.stdout
    assert read_list(tmp_path / "out/list.csv")[1].method == "changer"
