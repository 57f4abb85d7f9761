import hashlib
import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from app.cli import COMMANDS, trident
from app.workspace import DEMO_MARK


@pytest.fixture
def call(demo):
    return demo / "calls/synthetic-b.opus"


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def python(script, *arguments):
    return subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )


def test_the_real_program_prints_a_line_for_each_call_in_order(enrolled, call, demo, write_wav):
    silent = write_wav("silent.wav", "calls/synthetic-b.opus", gain=0)
    calls = [
        str(path) for path in ("gone.wav", call, demo / "calls/synthetic-stranger.opus", silent)
    ]
    (enrolled.folder / DEMO_MARK).touch()
    main = "from app.cli import main; main()"
    result = python(main, "--workspace", enrolled.folder, "identify", "--json", *calls)
    error, lead, _, unassessed = found = lines(result)
    assert (result.returncode, result.stderr) == (1, "")
    assert [line["file"] for line in found] == calls
    assert [line["outcome"] for line in found] == ["error", "lead", "no_match", "cannot_assess"]
    assert all(line.keys() == lead.keys() for line in found)
    assert lead["sha256"] == hashlib.sha256(call.read_bytes()).hexdigest()
    assert (lead["reason"], lead["warnings"]) == (None, [])
    assert lead["duration_s"] > lead["net_speech_s"] > 5
    best = lead["candidates"][0]
    assert (best["rank"], best["name"], best["score"] > lead["threshold"]) == (1, "B", True)
    assert error["candidates"] == unassessed["candidates"] == []
    assert "does not exist" in error["reason"]


@pytest.mark.parametrize(("top", "count"), [(1, 1), (0, 3), (99, 3)])
def test_top_limits_the_candidates(run, call, top, count):
    result = run("identify", call, "--json", "--top", top)
    assert (result.exit_code, len(lines(result)[0]["candidates"])) == (0, count)


def test_a_closed_set_has_no_threshold(run, call):
    (line,) = lines(run("identify", call, "--json", "--closed-set"))
    assert (line["outcome"], line["threshold"], line["false_lead_rate"]) == ("ranked", None, None)


@pytest.mark.parametrize("rate", ["0.001", "0.1%", "0.1 %"])
def test_a_rate_is_a_fraction_or_a_percentage(run, call, rate):
    (line,) = lines(run("identify", call, "--json", "--false-lead-rate", rate))
    assert line["false_lead_rate"] == 0.001


@pytest.mark.parametrize(
    "arguments",
    [
        ["identify"],
        ["identify", "call.wav", "--top", "-1"],
        ["identify", "call.wav", "--false-lead-rate", "1"],
        ["identify", "call.wav", "--false-lead-rate", "low"],
        ["identify", "call.wav", "--case", " "],
        ["enroll"],
        ["enroll", "A"],
        ["enroll", "", "clip.wav"],
        ["enroll", "A", "clip.wav", "--folder", "."],
        ["enroll", "--folder", "no such folder"],
        ["no-such-command"],
    ],
)
def test_a_wrong_call_exits_with_2_and_makes_nothing(run, tmp_path, arguments):
    assert run(*arguments, workspace=tmp_path / "new").exit_code == 2
    assert not (tmp_path / "new").exists()


def test_an_empty_gallery_is_an_answer_and_not_an_error(run, call, workspace):
    result = run("identify", call, "--json", workspace=workspace.folder)
    assert (result.exit_code, lines(result)[0]["outcome"]) == (0, "cannot_assess")


def test_a_workspace_that_is_missing_gives_each_call_its_line(run, call, tmp_path):
    result = run("identify", call, call, "--json", workspace=tmp_path / "typo")
    assert result.exit_code == 1
    assert ["no workspace" in line["reason"] for line in lines(result)] == [True, True]


def test_enrolment_keeps_the_good_clips_and_exits_with_1_for_a_bad_one(run, demo):
    result = run("enroll", "<b>李", "gone.wav", demo / "references/synthetic-d-1.opus")
    assert (result.exit_code, result.stdout) == (1, "<b>李: 1 reference added, 1 in all.\n")
    assert "gone.wav does not exist" in result.stderr


def test_a_folder_is_enrolled(run, demo, tmp_path):
    (tmp_path / "in/D").mkdir(parents=True)
    shutil.copy(demo / "references/synthetic-d-1.opus", tmp_path / "in/D")
    assert run("enroll", "--folder", tmp_path / "in").exit_code == 0
    assert [line["name"] for line in lines(run("suspects", "--json"))] == list("ABCD")


def test_removal_asks_first_and_takes_only_the_suspects_own_clip(run):
    clip = lines(run("suspects", "A", "--json"))[0]["clip"]
    assert run("remove", "B", typed="n\n").exit_code == 1
    assert "B has no clip" in run("remove", "B", "--clip", clip, "--yes").stderr
    assert run("remove", "A", "--clip", clip, "--yes").exit_code == 0
    assert run("remove", "C", typed="y\n").exit_code == 0
    left = [(line["name"], line["references"]) for line in lines(run("suspects", "--json"))]
    assert left == [("A", 2), ("B", 3)]


def test_cases_and_the_archive_list_what_was_searched(run, demo):
    stranger = demo / "calls/synthetic-stranger.opus"
    (made,) = lines(run("identify", stranger, "--case", "K-1", "--examiner", "E-7", "--json"))
    assert lines(run("cases", "K-1", "--json")) == [made | {"file": stranger.name}]
    assert lines(run("cases", "--json"))[0].items() >= {"name": "K-1", "searches": 1}.items()
    assert lines(run("archive", "--json"))[0]["sha256"] == made["sha256"]
    assert "K-1 (examiner: E-7)" in run("cases").stdout
    assert made["summary"] in run("cases", "K-1").stdout
    assert f"{stranger.name} (case: K-1)" in run("archive").stdout
    assert "synthetic-a-1.opus" in run("suspects", "A").stdout


def test_help_lists_every_command_without_importing_anything_slow():
    result = python(
        "import sys; from app.cli import COMMANDS, trident\n"
        "trident(['--help'], standalone_mode=False)\n"
        "print(sys.modules.get('app.cli.commands.gallery.enroll'))\n"
        "[trident([name, '--help'], standalone_mode=False) for name in COMMANDS]\n"
        "slow = {'numpy', 'sqlalchemy', 'PySide6', 'matplotlib', 'scipy', 'torch'}\n"
        "print(slow & set(sys.modules))"
    )
    assert result.stdout.endswith("set()\n"), result.stderr
    listing, _ = result.stdout.split("\nNone\n")  # it loaded no command's module
    assert all(f"\n  {name} " in listing for name in COMMANDS)
    assert (
        listing.index("\nSearching:") < listing.index("  identify ") < listing.index("\nCustody:")
    )


def test_a_number_past_sqlites_is_a_wrong_call_and_the_help_doesnt_show_that_bound():
    done = CliRunner().invoke(trident, ["hits", "--confirm", str(2**63)])
    assert done.exit_code == 2
    assert "Invalid value for '--confirm'" in done.stderr
    assert not [
        name
        for name in COMMANDS
        if re.search(r"<=\d{9}", CliRunner().invoke(trident, [name, "-h"]).stdout)
    ]


def test_the_version_is_the_packages():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text("utf-8"))
    shown = CliRunner().invoke(trident, ["--version"]).stdout
    assert shown.split()[-1] == project["project"]["version"]


def test_an_archived_call_is_hit_reviewed_linked_and_enrolled(run, demo):
    first, second, third = sorted(demo.glob("references/synthetic-d-*"))
    run("identify", demo / "calls/synthetic-d.opus", first)
    (linking,) = lines(run("links", "--json"))
    assert linking["groups"][0]["links"][0]["calls"] == [1, 2]
    assert "shared converter" in run("links").stdout

    (enrolment,) = lines(run("enroll", "D", second, third, "--archived", 2, "--json"))
    (hit,) = enrolment["hits"]
    assert (enrolment["references"], hit["call"]["call"], hit["review"]) == (3, 1, "waiting")
    assert "now a reference of D" in run("archive").stdout
    assert "Confirmed by E-7" in run("hits", "--confirm", hit["hit"], "--examiner", "E-7").stdout
    assert run("hits").stdout == "There are no waiting hits.\n"
    assert [each["review"] for each in lines(run("hits", "--all", "--json"))] == ["confirmed"]
    assert run("hits", "--confirm", 1, "--dismiss", 1).exit_code == 2


def test_a_comparison_is_printed_and_listed_with_its_case(run, call):
    (found,) = lines(run("compare", call, "--suspect", "B", "--case", "K-1", "--json"))
    assert (found["outcome"], found["suspect"], len(found["against"])) == ("lead", "B", 3)
    assert lines(run("cases", "K-1", "--comparisons", "--json")) == [found | {"file": call.name}]
    assert "Likelihood ratio: " in run("cases", "K-1", "--comparisons").stdout
    failed = run("compare", call, "gone.wav", "--json")
    assert (failed.exit_code, lines(failed)[0].keys()) == (1, found.keys())
    assert run("compare", call).exit_code == 2


def test_a_calibration_is_adopted_and_restored(run, enrolled):
    adopt = run("engine", "--adopt-calibration", enrolled.model.calibration, "--json")
    assert lines(adopt)[0]["calibration"]["name"] == "calibration.json"
    assert "Supplied with the model" in run("engine", "--restore-calibration").stdout
    assert run("engine", "no-such-folder").exit_code == 1
