import json
import shutil

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

import resources
from app.cli import trident

pytestmark = pytest.mark.usefixtures("as_people")

DEMO = resources.FOLDER / "demo"
LIST = """Path;Speaker;Role;Condition;Method;Imitated
references\\synthetic-a-1.opus;A;reference;genuine
references\\synthetic-b-1.opus;B;reference;genuine
calls\\synthetic-a.opus;A;probe;genuine
calls\\synthetic-b.opus;B;probe;genuine
calls\\synthetic-stranger.opus;S;probe;genuine
references\\synthetic-b-2.opus;A;probe;converted;perfect;B
silence.wav;A;probe;broken
missing.wav;B;probe;broken
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = shutil.copytree(DEMO, tmp_path_factory.mktemp("lists") / "audio")
    soundfile.write(folder / "silence.wav", np.zeros(16_000), 16_000)
    (folder / "list.csv").write_text(LIST, encoding="utf-8-sig")
    return folder


def run(folder, name, *options):
    arguments = ["evaluate", str(folder / name), "--cache", str(folder / "cache"), *options]
    return CliRunner().invoke(trident, arguments, catch_exceptions=False)


@pytest.fixture(scope="module")
def first_run(folder):
    return run(folder, "list.csv", "--json")


def test_real_clips_are_rated_by_condition_and_method(first_run):
    result = json.loads(first_run.stdout)
    genuine, perfect = result["conditions"]["genuine"], result["methods"]["perfect"]
    assert (genuine["eer"], genuine["top1"], genuine["top1_interval"]) == (0, 1, [1, 1])
    assert (genuine["probes"], genuine["unenrolled"]) == (3, 1)
    assert (perfect["top1"], perfect["top3"], perfect["imitated_first"]) == (0, 1, 1)
    assert (result["suspects"], result["unenrolled_speakers"]) == (2, ["S"])


def test_recordings_without_a_voiceprint_are_counted_and_named(first_run):
    result = json.loads(first_run.stdout)
    left_out = [(problem["line"], problem["outcome"]) for problem in result["left_out"]]
    assert left_out == [(8, "cannot_assess"), (9, "error")]
    assert (result["overall"]["cannot_assess"], result["overall"]["errors"]) == (1, 1)
    assert "silence.wav" in first_run.stderr and "missing.wav" in first_run.stderr
    assert first_run.exit_code == 1


def test_a_rerun_gives_the_same_figures_without_the_engine(folder, first_run, monkeypatch):
    monkeypatch.delattr("models.analyser.Analyser")
    (folder / "readable.csv").write_text(LIST.partition("missing.wav")[0])
    rerun = run(folder, "readable.csv", "--json")
    assert json.loads(rerun.stdout)["methods"] == json.loads(first_run.stdout)["methods"]
    assert rerun.exit_code == 0


def test_the_table_gives_percentages_with_intervals(folder, first_run):
    lines = run(folder, "list.csv").stdout.splitlines()
    row = next(line.split() for line in lines if line.startswith("genuine"))
    assert row[1:9] == ["3", "0", "0", "1", "0.0", "(0.0-0.0)", "100.0", "(100.0-100.0)"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (LIST.replace("Speaker", "Who"), [], "no column called 'speaker'"),
        (LIST.replace("references", "gone"), [], "No reference of faulty.csv can be used"),
        (LIST, ["--model", "nowhere"], "nowhere is not a model folder"),
    ],
)
def test_what_cannot_be_evaluated_gets_a_message(folder, text, options, message):
    (folder / "faulty.csv").write_text(text)
    result = run(folder, "faulty.csv", *options)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


@pytest.fixture(scope="module")
def small(folder):
    rows = [row for row in LIST.splitlines() if "broken" not in row and "stranger" not in row]
    (folder / "small.csv").write_text("\n".join(rows))
    return "small.csv"


def test_a_folder_gives_the_figures_of_a_list_without_roles(folder):
    rows = ["path,speaker"]
    for clip in sorted(folder.glob("references/synthetic-[ab]-[12].opus"), reverse=True):
        speaker = clip.stem.split("-")[1]
        (folder / "lab" / speaker).mkdir(parents=True, exist_ok=True)
        shutil.copy(clip, folder / "lab" / speaker)
        rows.append(f"references/{clip.name},{speaker}")
    (folder / "lab/a/a.txt").write_text("A transcript")
    (folder / "plain.csv").write_text("\n".join(rows))
    by_folder, by_list = (run(folder, name, "--json") for name in ("lab", "plain.csv"))
    overall = json.loads(by_folder.stdout)["overall"]
    assert overall == json.loads(by_list.stdout)["overall"]
    assert (overall["probes"], overall["top1"], overall["cllr_min"]) == (2, 1, 0)
    assert (by_folder.exit_code, "a/a.txt" in by_folder.stderr) == (0, True)


def test_without_sox_only_amr_is_skipped(folder, small, monkeypatch):
    monkeypatch.setenv("PATH", "")
    options = "--sweep", "codecs", "sex", "--max-probes", "1", "--condition", "Genuine", "--json"
    result = run(folder, small, *options)
    sweeps = json.loads(result.stdout)["sweeps"]
    levels = [(point["level"], point["probes"]) for point in sweeps["codecs"]["points"]]
    assert levels == [("as listed", 1), ("G.711 mu-law", 1), ("G.711 A-law", 1), ("GSM-FR", 1)]
    assert "AMR-NB 12.2 was skipped. This codec needs sox" in result.stderr
    assert "needs a 'sex' column" in result.stderr
    assert result.exit_code == 0


def test_a_sweep_is_drawn_and_its_rerun_needs_no_engine(folder, small, monkeypatch, tmp_path):
    options = "--sweep", "twice", "--plots", str(tmp_path)
    first = run(folder, small, *options)
    monkeypatch.delattr("models.analyser.Analyser")
    assert run(folder, small, *options).stdout == first.stdout
    row = next(line for line in first.stdout.splitlines() if line.startswith("then a changer"))
    assert row.split()[3:6] == ["converted", "1", "2"]
    assert (tmp_path / "sweep-twice.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("options", [["--sweep", "echo"], ["--condition", "loud"]])
def test_an_unknown_sweep_or_condition_is_a_wrong_call(folder, small, options):
    result = run(folder, small, *options)
    assert (result.exit_code, options[1] in result.stderr) == (2, True)


def test_linkability_finds_the_mislabelled_speaker_hard(folder, tmp_path):
    rows = [f"references/synthetic-{s}-1.opus,{s},reference" for s in "abcd"]
    rows += [f"calls/synthetic-{s}.opus,{s},probe" for s in "abc"]
    rows += ["references/synthetic-b-2.opus,d,probe"]
    (folder / "four.csv").write_text("\n".join(["path,speaker,role", *rows]))
    options = "--cache", str(folder / "cache"), "--plots", str(tmp_path), "--json"
    result = CliRunner().invoke(trident, ["linkability", str(folder / "four.csv"), *options])
    (scenario,) = json.loads(result.stdout)["scenarios"]
    assert (scenario["rates"], scenario["hard"]) == ({"a": 1, "b": 1, "c": 1, "d": 0}, ["d"])
    assert len(list(tmp_path.glob("linkability-*.png"))) == 2
