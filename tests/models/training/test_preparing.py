"""Preparing a run's shards: all speech, in any number of processes, and resumably."""

from collections import Counter
from dataclasses import replace

import pytest
import soundfile
import torch

from models.errors import TrainingError
from models.training import run
from models.training.converters import families
from models.training.data.clips import whole_pairs
from models.training.data.dataset import Dataset
from models.training.processes import Process
from models.training.recipe import read_recipe
from models.training.speech import lines, preparing, reading
from models.training.speech.lists import read_training_list
from models.training.speech.shard import seconds_of
from models.units import SAMPLE_RATE
from tests.models.training.conftest import write_list

CPU = Process(torch.device("cpu"))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, speech_of):
    """LibriSpeech's layout: two speakers, each with a chapter of six files of 2 s."""
    folder = tmp_path_factory.mktemp("train-clean-100")
    for speaker, voice in enumerate("ab", 1):
        samples = speech_of(f"references/synthetic-{voice}-1.opus").samples
        (folder / f"{speaker}/7").mkdir(parents=True)
        for k in range(6):
            clip = samples[k * SAMPLE_RATE // 2 :][: 2 * SAMPLE_RATE]
            soundfile.write(folder / f"{speaker}/7/{speaker}-7-{k:04}.flac", clip, SAMPLE_RATE)
    return folder


@pytest.fixture
def dataset(lab, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(preparing, "_PART_ROWS", 3)
    recipe = read_recipe(str(lab / "recipe.toml"))

    def make(work, workers=0, **settings):
        own = replace(recipe, **settings)
        return Dataset([corpus], own, tmp_path / work, CPU, workers)

    return make


@pytest.fixture
def quick_lines(monkeypatch):
    monkeypatch.setattr(lines, "USUAL", {"": 1})
    monkeypatch.setattr(lines, "POOR", {"G.711": 1})


def contents(shard):
    return [(take, shard.read(take).tobytes()) for take in shard.takes]


def counted(monkeypatch, owner, name, interrupt_at=None):
    """The arguments of each call from now on. The call with this number is interrupted."""
    calls, real = [], getattr(owner, name)

    def call(*arguments):
        calls.append(arguments)
        if len(calls) == interrupt_at:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(owner, name, call)
    return calls


def test_all_speech_is_read_unless_a_limit_says_what_it_leaves_out(dataset, monkeypatch, capsys):
    monkeypatch.setattr(reading, "_TAKE", 3 * SAMPLE_RATE)
    whole = dataset("whole")
    assert whole.classes.speakers == ("libri/1", "libri/2")
    assert seconds_of(whole.takes("speech")) == pytest.approx(24, abs=2)
    assert max(take.seconds for take in whole.takes("speech")) <= 4
    assert not whole.left_out
    limited = dataset("limited", longest_take_s=3)
    assert limited.classes == whole.classes
    assert "leaves out 8 of 12 files" in capsys.readouterr().out
    assert limited.shard("speech").notes[reading.LEFT_SECONDS] == 16
    assert seconds_of(limited.takes("speech")) == pytest.approx(8, abs=1)


def test_only_the_compact_recipe_and_its_ablations_have_a_limit():
    assert read_recipe("compact").longest_take_s == 240
    assert read_recipe("paper").longest_take_s == float("inf")


def test_workers_give_the_same_shards(dataset, lab):
    (stage,) = read_recipe(str(lab / "recipe.toml")).stages
    alone, shared = (dataset(str(n), n, hours={"changer": 0, "coded": 0}) for n in (0, 2))
    shared.batches(replace(stage, mix={"*": 1}), (0,))
    for name in ("speech", "changer", "coded"):
        assert contents(shared.shard(name)) == contents(alone.shard(name))


def test_an_interrupted_preparation_redoes_only_its_unfinished_part(dataset, tmp_path, monkeypatch):
    wanted = contents(dataset("whole").shard("speech"))
    decoded = counted(monkeypatch, reading, "decode", interrupt_at=8)
    with pytest.raises(KeyboardInterrupt):
        dataset("work").shard("speech")
    for suffix in (".s16", ".takes", ".index", ".names"):  # as after a kill while appending
        with (tmp_path / "work/shards/speech").with_suffix(suffix).open("ab") as file:
            file.write(b"torn")
    with pytest.raises(TrainingError, match="prepared with other longest_take_s"):
        dataset("work", longest_take_s=3)
    assert contents(dataset("work").shard("speech")) == wanted
    again = [path.stem for (path, _), count in Counter(decoded).items() if count > 1]
    assert again == ["2-7-0000", "2-7-0001"]


@pytest.mark.usefixtures("quick_lines")
def test_interrupted_conversions_resume_to_the_same_shard(dataset, monkeypatch):
    monkeypatch.setattr(families, "_SAVED_PIECES", 2)
    hours = {"changer": 0.005, "coded": 0.006}  # five pieces
    wanted = contents(dataset("whole", hours=hours).shard("coded"))
    sent = counted(monkeypatch, lines, "send", interrupt_at=4)
    with pytest.raises(KeyboardInterrupt):
        dataset("work", hours=hours).shard("coded")
    assert contents(dataset("work", hours=hours).shard("coded")) == wanted
    assert len(sent) == 4 + 3


@pytest.mark.usefixtures("quick_lines")
def test_each_number_of_conversions_has_its_own_draw(dataset, lab):
    (stage,) = read_recipe(str(lab / "recipe.toml")).stages
    stages = [replace(stage, mix={"coded:*": 1}, conversions=number) for number in (0, 1, 1)]
    own = dataset("work", hours={"coded": 0}, stages=tuple(stages))
    first, second, third = (own.batches(each, (0,))[0].power for each in stages)
    assert second.equal(third)
    assert not first.equal(second)
    assert own.draws("coded") == ["coded", "coded-1"]


def test_another_number_of_conversions_has_another_checkpoint(dataset, lab, tmp_path, monkeypatch):
    names = set()
    monkeypatch.setattr(run, "train_stage", lambda *arguments: names.add(arguments[4]))
    recipe = read_recipe(str(lab / "recipe.toml"))
    for number in (0, 1, 1):
        stage = replace(recipe.stages[0], mix={"speech:*": 1}, conversions=number)
        run.learn(replace(recipe, stages=(stage,)), dataset("work"), tmp_path, CPU)
    assert len(names) == 2


def test_listed_clips_are_bounded_and_keep_their_pairs_across_lists(tmp_path):
    def listing(*methods):
        rows = [("x.wav", f"s{k % 7}", method, k) for method in methods for k in range(100)]
        path = write_list(
            tmp_path / "list.csv", [("path", "speaker", "method", "utterance"), *rows]
        )
        return read_training_list(path, {})

    lists = [listing("", "A"), listing("B")]
    chosen = Counter(row.utterance for rows in whole_pairs(lists, 62) for row in rows)
    assert list(chosen.values()) == [3] * 20
    assert sum(map(len, whole_pairs(lists, 300))) == 300


def test_a_sessions_rows_come_together_in_the_lists_order(tmp_path):
    rows = [(1, "b", ""), (2, "a", "x"), (3, "B", ""), (4, "a", "y"), (5, "a", "x"), (6, "b", "")]
    path = write_list(tmp_path / "list.csv", [("path", "speaker", "session"), *rows])
    ordered = read_training_list(path, {}).sorted_by("session", "recording")
    assert [row.path[-1] for row in ordered] == list("136254")


def test_a_list_may_be_larger_than_an_evaluation_list(tmp_path):
    rows = [(f"{k}.wav", "a", "x" * 100_000) for k in range(510)]
    path = write_list(tmp_path / "list.csv", [("path", "speaker", "transcript"), *rows])
    assert path.stat().st_size > 50_000_000
    assert len(read_training_list(path, {})) == 510
