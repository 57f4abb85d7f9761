import pickle
from dataclasses import replace

import numpy as np
import pytest
import torch

from models.errors import TrainingError
from models.training.checks import named_among, require_disjoint_speakers
from models.training.data.dataset import Dataset
from models.training.processes import Process
from models.training.recipe import read_recipe
from models.training.speech.shard import Label, Shard
from models.trials.lists import Entry
from models.trials.rows import ListError

TWO = "path,speaker\n{a},a\n{b},b\n"


@pytest.fixture
def dataset(lab, demo, tmp_path):
    """Of one list with this text, and the tiny recipe with these settings in its stage."""
    clips = {name: demo / f"references/synthetic-{name}-1.opus" for name in "abc"}
    recipe = read_recipe(str(lab / "recipe.toml"))

    def make(text, **settings):
        (tmp_path / "list.csv").write_text(text.format(**clips), "utf-8")
        own = replace(recipe, stages=(replace(recipe.stages[0], **settings),))
        return Dataset(
            [tmp_path / "list.csv"], own, tmp_path / "work", Process(torch.device("cpu"))
        )

    return make


def test_a_spreadsheets_list_names_each_speaker_once(dataset):
    text = "\ufeffPath;Speaker\r\n{a};Ann\r\n{b};Bo\r\n{c};ann \r\n;\r\n"
    assert dataset(text).speakers == {"Ann", "Bo"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path,speaker\n{a},a\ngone.wav,b\n", "1 of its 2 files can't be found, such as .*gone"),
        ("path,speaker\n{a},a\n{b},A\n", "two or more speakers"),
        ("path,speaker,role\n{a},a,probe\n{b},b,probe\n", "no row to train on"),
        ("path,speaker,role\n{a},a,train\n{b},b,train.\n", "line 3: the role is 'train.'"),
        ("path,speaker,imitated\n{a},a,\n{b},b,a\n", "line 3: the clip imitates a, but has no me"),
    ],
)
def test_a_faulty_list_is_refused_at_once_and_can_be_mended(dataset, text, message):
    with pytest.raises((TrainingError, ListError), match=message):
        dataset(text)
    assert dataset(TWO).speakers == {"a", "b"}


def test_a_list_may_change_until_audio_has_been_prepared_from_it(dataset):
    dataset(TWO + "{c},c\n")
    assert dataset(TWO).classes.speakers == ("a", "b")
    with pytest.raises(TrainingError, match="prepared with other lists"):
        dataset(TWO + "{c},c\n")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mix": {"speech:* chnager:*": 1}}, "names 'chnager:\\*'. It can name"),
        ({"mix": {"bottleneck:*": 1}}, "its hours make none"),
        ({"mix": {"brought:*": 1}}, "The lists have no speech for"),
        ({"without": ["chnager"]}, "leaves out 'chnager'"),
    ],
)
def test_a_mistyped_stage_is_refused_before_any_work(dataset, tmp_path, settings, message):
    with pytest.raises(TrainingError, match=message):
        dataset(TWO, **settings)
    assert not (tmp_path / "work").exists()


def test_a_lab_without_converted_audio_trains_on_the_rest_of_the_mix(dataset, lab, capsys):
    stage = replace(read_recipe(str(lab / "recipe.toml")).stages[0], batch=30)
    assert set(dataset(TWO).batches(stage, (0,))[0].method.tolist()) == {0, 1}
    assert "no speech for brought:converted" in capsys.readouterr().out


def test_one_list_may_hold_all_the_audio_and_a_family_left_out_counts_as_unseen(dataset):
    text = "path,speaker,method\n{a},a,\n{b},b,\n{c},a,LabVC\n"
    whole = dataset(text)
    assert whole.classes.speakers == ("a", "b")
    assert whole.methods == ["LabVC", "changer"]
    assert dataset(text, without=["LabVC"]).methods == ["changer"]
    assert dataset(text, without=["changer"]).methods == ["LabVC"]


def test_a_speaker_is_recognised_with_or_without_a_corpus():
    names = ["P225", "vctk/p226", "libri/19", "p300"]
    assert named_among(names, ["vctk/p225", "p226", "an4/19"]) == ["P225", "vctk/p226"]


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("19", "a.wav"),
        ("LibriSpeech/19", "a.wav"),
        ("vox2/id00012", "a.wav"),
        ("Ann", "train-clean-100/19/227/19-227-0000.flac"),
        ("Ann", "aac/id00012/video/00001.m4a"),
    ],
)
def test_a_corpus_speaker_is_kept_out_of_validation_under_any_name(tmp_path, name, file):
    entries = [Entry(tmp_path / file, name, "probe")]
    require_disjoint_speakers(entries, {"libri/190", "voxceleb2/id00015"}, [])
    with pytest.raises(TrainingError, match="speaks in a training list"):
        require_disjoint_speakers(entries, {"libri/19", "voxceleb2/id00012"}, [])


def test_a_folders_speaker_is_not_learnt_again_under_a_lists_name(lab, tmp_path):
    clip = tmp_path / "corpus/19/198/19-198-0000.flac"
    clip.parent.mkdir(parents=True)
    clip.touch()

    def speakers(name):
        (tmp_path / "list.csv").write_text(f"path,speaker\n{clip},{name}\n{clip},Bo\n", "utf-8")
        lists, recipe = [tmp_path / "list.csv", tmp_path / "corpus"], str(lab / "recipe.toml")
        process = Process(torch.device("cpu"))
        return Dataset(lists, read_recipe(recipe), tmp_path / "work", process).speakers

    with pytest.raises(TrainingError, match="19 in a list may be libri/19"):
        speakers("19")
    assert speakers("libri/19") == {"libri/19", "Bo"}
    assert speakers("lab/19") == {"lab/19", "libri/19", "Bo"}


def test_a_shard_reaches_a_spawned_worker_without_its_audio(tmp_path):
    Shard.write(tmp_path / "shard", [(Label("a"), np.sin(np.arange(160_000, dtype=np.float32)))])
    shard = Shard(tmp_path / "shard")
    sent = pickle.dumps(shard)
    assert len(sent) < 1000
    assert np.array_equal(pickle.loads(sent).read(shard.takes[0]), shard.read(shard.takes[0]))
