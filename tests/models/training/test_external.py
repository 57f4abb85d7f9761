import csv
import shutil
import sys
from itertools import count

import numpy as np
import pytest
import soundfile
import soxr
import torch
from click.testing import CliRunner

from app.cli import trident
from models.audio.channels import read_samples
from models.errors import TrainingError
from models.signal import codecs
from models.signal.band import is_narrowband
from models.training.converters.external import convert_list
from models.training.converters.sources import SAMPLE, Sources
from models.training.data.dataset import BROUGHT, Dataset
from models.training.processes import Process
from models.training.recipe import read_recipe
from models.trials.lists import read_list
from models.trials.rows import ListError

RATE = 16_000
TRAINING = "path,speaker\n" + "".join(f"{v} {n}.ogg,{v}\n" for v in "ab" for n in "12")
EVALUATION = """path;speaker;role;condition;sex
a 1.ogg;Ann;reference;;f
b 1.ogg;Bo;reference;;m
c 1.ogg;Cy;reference;;m
a 2.ogg;ann;probe;;f
b 2.ogg;Bo;probe;car;m
c 2.ogg;Cy;probe;changer;m
"""
# A faster playback raises the voice. It reads only WAV, and writes stereo at another rate.
TOOL = """
import sys, wave
source = wave.open(sys.argv[1])
frames = source.readframes(source.getnframes())
with wave.open(sys.argv[2], "w") as output:
    output.setparams((2, 2, 20000, 0, "NONE", ""))
    output.writeframes(b"".join(frames[i : i + 2] * 2 for i in range(0, len(frames), 2)))
"""


@pytest.fixture(scope="module")
def audio(tmp_path_factory, demo):
    folder = tmp_path_factory.mktemp("голоса $1")
    for name in (f"{voice} {number}" for voice in "abc" for number in "12"):
        samples = read_samples(demo / f"references/synthetic-{name.replace(' ', '-')}.opus")
        soundfile.write(folder / f"{name}.ogg", samples[: 5 * RATE // 2], RATE)
    return folder


@pytest.fixture
def listing(audio, tmp_path):
    return shutil.copytree(audio, tmp_path / audio.name) / "mine.csv"


@pytest.fixture
def convert(listing, tmp_path):
    def run(tool, text=TRAINING, name="Lab", folder=tmp_path / "out", **options):
        listing.write_text(text, "utf-8")
        return convert_list(listing, tool, name, folder, **{"takes_target": True} | options)

    return run


def tool(change, rate=RATE):
    """A converter that applies `change` to the samples of the source and the target."""

    def run(source, target, output):
        run.calls += 1
        given = [soundfile.read(path, dtype="float32")[0] for path in (source, target) if path]
        soundfile.write(output, soxr.resample(change(*given), RATE, rate), rate)

    run.calls = 0
    return run


def shift(source, target=(0,)):
    """Each target gives another pitch."""
    return soxr.resample(source, 1.2 + float(np.std(target)), 1)


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def trained_on(listing, lab, folder):
    recipe = read_recipe(str(lab / "recipe.toml"))
    takes = Dataset([listing], recipe, folder, Process(torch.device("cpu"))).shard(BROUGHT).takes
    return {(take.label.speaker, take.label.family, take.label.imitated) for take in takes}


def test_an_evaluation_list_keeps_its_references_and_gains_conversions(convert, listing, lab):
    done = convert(tool(shift), EVALUATION, each=2, jobs=2)
    entries = read_list(done.listing)
    assert [e.path for e in entries[:3]] == [listing.with_name(f"{v} 1.ogg") for v in "abc"]
    assert sorted((e.speaker, e.condition, e.imitated, e.imitated_sex) for e in entries[3:]) == [
        *(("Ann", "converted", "Bo", "male"), ("Ann", "converted", "Cy", "male")),
        *(("Ann", "genuine", "", ""), ("Bo", "car", "", "")),
        *(("Bo", "converted", "Ann", "female"), ("Bo", "converted", "Cy", "male")),
    ]
    assert len({(e.speaker, e.utterance) for e in entries[3:]}) == 2
    assert ("Bo", "Lab", "Cy") in trained_on(done.training_list, lab, listing.parent / "work")
    with pytest.raises(TrainingError, match="no row to train on"):
        trained_on(done.listing, lab, listing.parent / "held out")


def test_the_command_makes_a_list_that_train_and_evaluate_read(listing, tmp_path, lab):
    def run(*arguments):
        return CliRunner().invoke(trident, list(map(str, arguments)), catch_exceptions=False)

    listing.write_text(TRAINING + "gone.wav,a\n")
    (tmp_path / "tool.py").write_text(TOOL)
    template = f'"{sys.executable}" -I -S "{tmp_path / "tool.py"}" {{source}} {{output}}'
    out = tmp_path / "it's {output}"
    result = run("convert", listing, "--command", template, "--name", "Up", "--jobs", 2, "-o", out)
    assert (result.exit_code, "1 of 5 sources were left out" in result.stderr) == (1, True)
    assert [row["line"] for row in rows(out / "left-out.csv")] == ["6"]
    formats = {(i.samplerate, i.channels) for i in map(soundfile.info, out.rglob("*.flac"))}
    assert formats == {(RATE, 1)}
    expected = {(speaker, family, "") for speaker in "ab" for family in ("genuine", "Up")}
    assert trained_on(out / "list.csv", lab, tmp_path / "work") == expected
    result = run("evaluate", out / "list.csv", "--model", "ge2e")
    assert result.exit_code == 0 and "converted" in result.stdout
    assert "Left out as conversions of a reference: 0/2-1.flac, 0/4-1.flac." in result.output
    result = run("convert", listing, "--command", f"{template} -x", "--name", "Up", "-o", out)
    assert "made with another command" in result.stderr
    assert (
        "--jobs goes with" in run("convert", listing, "--run", out, "--jobs", 2, "-o", out).stderr
    )


@pytest.mark.parametrize("narrow", ["source", "output"])
def test_both_classes_get_the_same_band_and_level(convert, listing, narrow):
    if narrow == "source":
        call = codecs.telephone(read_samples(listing.with_name("a 1.ogg")), "ULAW")
        soundfile.write(listing.with_name("a 1.ogg"), call, RATE)
    wide = shift(read_samples(listing.with_name("b 1.ogg"))) / 9
    assert not is_narrowband(wide)
    converter = tool(lambda _: wide, 8000 if narrow == "output" else 48_000)
    done = convert(converter, "path,speaker\na 1.ogg,a\n", takes_target=False)
    genuine, converted = (
        read_samples(done.listing.parent / row["path"]) for row in rows(done.listing)
    )
    assert is_narrowband(genuine) and is_narrowband(converted)
    assert converted.std() == pytest.approx(genuine.std(), rel=0.2)


def cut_off(source, target, output):
    tool(shift)(source, target, output)
    output.write_bytes(output.read_bytes()[:-4000])


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        (lambda source, _, output: shutil.copy(source, output), "returned its input"),
        (tool(lambda s, _: np.pad(-codecs.mp3(s) / 3, 900), 44_100), "returned its input"),
        (tool(lambda s, t: t[RATE : RATE + len(s)]), "returned the target's recording"),
        (tool(lambda s, _: s * 0), "wrote silence"),
        (tool(lambda s, _: shift(s)[:RATE]), r"wrote 1\.0 s for a source of 2\.5 s"),
        (cut_off, "cut short or damaged"),
        (lambda *files: files[2].write_text("Traceback"), "no usable audio"),
    ],
)
def test_a_broken_converter_stops_the_run_at_its_third_file(convert, tmp_path, broken, message):
    with pytest.raises(TrainingError, match=f"after 3 failures.*line 4: .*{message}"):
        convert(broken)
    assert not list((tmp_path / "out").rglob("*.flac")) + list((tmp_path / "out").glob("*.csv"))


def test_one_sound_for_all_and_noise_are_refused_and_never_resumed(convert, audio):
    phrase, random = read_samples(audio / "c 1.ogg"), np.random.default_rng(0)
    with pytest.raises(TrainingError, match="the same sound for different sources"):
        convert(tool(lambda *_: phrase))
    with pytest.raises(TrainingError, match="little or no speech"):
        convert(tool(lambda s, _: random.normal(0, 0.1, len(s))))
    convert(mended := tool(shift))
    assert mended.calls == 4


def test_an_interrupted_run_resumes_to_the_same_files(convert, tmp_path):
    def interrupted(source, target, output, calls=count(1)):  # noqa: B008
        tool(shift)(source, target, output)
        if next(calls) == 3:
            raise KeyboardInterrupt

    def contents(folder):
        files = (path for path in folder.rglob("*") if path.is_file())
        return {path.relative_to(folder): path.read_bytes() for path in files}

    text = TRAINING + "c 1.ogg,c\n"
    with pytest.raises(KeyboardInterrupt):
        convert(interrupted, text)
    for half in ("4-0.flac", "4-1.flac"):  # as a kill would leave them
        (tmp_path / "out/audio/0" / half).write_bytes(b"fLaC")
    with pytest.raises(TrainingError, match="another name"):
        convert(tool(shift), text, name="Other")
    with pytest.raises(TrainingError, match="another list"):
        convert(tool(shift), TRAINING)
    convert(resumed := tool(shift), text)
    convert(tool(shift), text, folder=tmp_path / "whole", jobs=3)
    assert resumed.calls == 3
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_hard_files_in_a_row_are_left_out_while_the_converter_still_works(convert, listing):
    def short_only(source, target, output):
        if soundfile.info(source).duration > 2:
            raise TrainingError("Out of memory.")
        tool(shift)(source, target, output)

    soundfile.write(
        listing.with_name("a 1.ogg"), read_samples(listing.with_name("a 1.ogg"))[:RATE], RATE
    )
    done = convert(short_only)
    assert (done.sources, done.left_out, len(rows(done.listing))) == (1, 3, 2)
    assert convert(tool(shift)).left_out == 0
    assert not done.listing.with_name("left-out.csv").exists()
    done.listing.write_text(edited := done.listing.read_text() + "more.wav,d\n")
    with pytest.raises(TrainingError, match=r"list\.csv would be overwritten"):
        convert(tool(shift))
    assert done.listing.read_text() == edited


@pytest.mark.parametrize("name", ["list.csv", "convert.json", "audio/0/2-0.flac", "scratch/notes"])
def test_a_users_file_is_never_overwritten(convert, tmp_path, name):
    (own := tmp_path / "out" / name).parent.mkdir(parents=True)
    own.write_text("mine")
    with pytest.raises(TrainingError, match="would be overwritten"):
        convert(tool(shift))
    assert own.read_text() == "mine"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (TRAINING, {"name": "Genuine"}, "can't be called"),
        (TRAINING, {"each": 2}, "needs 3 with an undisguised recording, and has 2"),
        (EVALUATION + "x.wav;Bo\n", {}, "line 8: this row is for training"),
        ("path,speaker,method\na 1.ogg,a,RVC\n", {}, "no undisguised probe or training row"),
        ("path,speaker\nx.wav,a\ny.wav,b\n", {}, r"Nothing was converted.*x\.wav"),
    ],
)
def test_what_cannot_be_converted_is_refused(convert, text, options, message):
    with pytest.raises((TrainingError, ListError), match=message):
        convert(tool(shift), text, **options)


def test_the_sample_is_bounded_and_drawn_from_the_whole_list(listing):
    listing.write_text("path,speaker\n" + "".join(f"{n}.wav,{n // 100}\n" for n in range(1000)))
    sources = Sources(listing, per_speaker=50)
    assert (sources.count, len(sources.sample)) == (500, SAMPLE)
    assert len({row.speaker for row in sources.sample}) > 5


def test_a_corpus_is_converted_from_its_folder(audio, tmp_path):
    def add(voice, speaker):
        (chapter := tmp_path / f"corpus/{speaker}/7").mkdir(parents=True)
        soundfile.write(
            chapter / f"{speaker}-7-0000.flac", read_samples(audio / f"{voice} 1.ogg"), RATE
        )

    def convert():
        return convert_list(tmp_path / "corpus", tool(shift), "Lab", out, takes_target=True)

    out = tmp_path / "out"
    add("a", 19)
    add("b", 26)
    assert [(r["speaker"], r["imitated"], r["utterance"]) for r in rows(convert().listing)] == [
        *(("libri/19", "", "19-7-0000"), ("libri/19", "libri/26", "19-7-0000")),
        *(("libri/26", "", "26-7-0000"), ("libri/26", "libri/19", "26-7-0000")),
    ]
    add("c", 11)
    with pytest.raises(TrainingError, match="another list"):
        convert()
