import csv
import hashlib
import io
import json
import os
import shutil
from functools import partial

import pytest
import soundfile

from app.batches.export import export_batch, export_searches
from app.batches.queue import add_batch
from app.batches.running import run_batch
from app.batches.spreadsheet import to_csv
from app.errors import CaseworkError
from app.gallery.suspects import find_suspect, rename_suspect
from app.identify import SearchOptions, identify_voices
from app.records import Voice
from models.selection import Selection


def cells(content):
    """As a spreadsheet reads them: what isn't quoted is a number."""
    assert content.startswith(b"\xef\xbb\xbf")
    text = io.StringIO(content.decode("utf-8-sig"), newline="")
    return list(csv.reader(text, quoting=csv.QUOTE_NONNUMERIC))


@pytest.fixture
def run(run, searched):
    return partial(run, workspace=searched.folder)


@pytest.mark.parametrize("sign", "=+-@＝")
@pytest.mark.parametrize("before", ["", " ", "\t", "\r", "\n", "\u00a0 "])
def test_text_that_starts_like_a_formula_stays_text(sign, before):
    ((cell,),) = cells(to_csv([[f"{before}{sign}SUM(1)"]]))
    assert cell.startswith("'") and cell.replace("'", "") == f"{before}{sign}SUM(1)"


def test_negative_scores_stay_numbers_and_other_text_is_untouched():
    row = [-0.25, -1e-05, "S-014", 'José "Pepe", 李', "a@b"]
    assert cells(to_csv([[*row, "-0.25", "a;=1"]])) == [[*row, "'-0.25", "a;'=1"]]


def test_a_voice_on_two_channels_has_its_files_length_once(searched, seized, tmp_path):
    call, merged = seized / "two legs.wav", Voice("Both", (Selection(1), Selection(2)))
    identify_voices(searched, call, SearchOptions("Merged"), voices=[merged])
    export_searches(searched, "Merged", tmp_path / "out.csv")
    row = dict(zip(*cells((tmp_path / "out.csv").read_bytes()), strict=True))
    assert row["duration_s"] == pytest.approx(soundfile.info(call).duration, abs=0.001)


def test_the_csv_has_a_row_for_each_voice_and_each_bad_file(searched, seized, tmp_path):
    export_batch(searched, 1, tmp_path / "out.CSV")

    titles, *values = cells((tmp_path / "out.CSV").read_bytes())
    rows = [dict(zip(titles, each, strict=True)) for each in values]
    assert [(row["file"], row["outcome"], row["lead"]) for row in rows] == [
        ("'=1+1.opus", "lead", "A"),
        ("empty.wav", "error", ""),
        ("phone 2/копия.opus", "lead", "A"),
        ("silent.wav", "cannot_assess", ""),
        ("stranger.opus", "no_match", ""),
        ("switch.ul", "error", ""),
        ("two legs.wav", "lead", "B"),
        ("two legs.wav", "lead", "C"),
    ]
    first = rows[0]
    assert (first["case"], first["examiner"]) == ("'-Hafen", "'@ü")
    assert first["sha256"] == hashlib.sha256((seized / "=1+1.opus").read_bytes()).hexdigest()
    assert first["score"] > first["threshold"]
    assert [row["channel"] for row in rows[-2:]] == [1, 2]


def test_the_json_has_the_fields_of_identify(searched, seized, tmp_path, run):
    export_batch(searched, 1, tmp_path / "batch.json")
    export_searches(searched, "-Hafen", tmp_path / "case.json")
    printed = json.loads(run("identify", seized / "two legs.wav", "--json").stdout)

    batch, case = (json.loads((tmp_path / f"{n}.json").read_text()) for n in ("batch", "case"))
    assert (len(batch), len(case), batch[0]["file"]) == (7, 5, "=1+1.opus")
    assert batch[-1] == case[-1] and batch[-1].keys() == printed.keys()
    assert batch[-1]["candidates"] == printed["candidates"]
    assert len(batch[-1]["speakers"]) == 2


def test_an_unfinished_batch_exports_its_waiting_files_without_an_outcome(searched, seized):
    path = seized.parent / "unfinished.json"
    export_batch(searched, add_batch(searched, [seized]).id, path)
    assert [line["outcome"] for line in json.loads(path.read_text())] == [None] * 7


def test_an_export_replaces_only_an_earlier_one_and_never_enters_evidence(searched, tmp_path):
    for name in ("out.csv", "out.json") * 2:
        export_batch(searched, 1, tmp_path / name)
    (tmp_path / "log.csv").write_text("caller,callee")
    (tmp_path / "link").symlink_to(next((searched.folder / "evidence").iterdir()))
    refusals = {
        "log.csv": "isn't an earlier, unedited export",
        "link/out.csv": "lies in the workspace",
        "searched/evidence/out.json": "lies in the workspace",
        "searched/trident.db": "neither .csv nor .json",
        "nowhere/out.csv": "no folder",
    }
    for name, cause in refusals.items():
        with pytest.raises(CaseworkError, match=cause):
            export_batch(searched, 1, tmp_path / name)
    assert (tmp_path / "log.csv").read_text() == "caller,callee"


def test_a_full_disk_leaves_the_earlier_export_whole(searched, tmp_path, monkeypatch, snapshot):
    export_searches(searched, "-Hafen", tmp_path / "out.csv")
    before = snapshot(tmp_path)

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(CaseworkError, match="No space left"):
        export_batch(searched, 1, tmp_path / "out.csv")
    assert snapshot(tmp_path) == before


def test_the_command_line_queues_lists_sorts_and_exports(seized, tmp_path, run):
    calls = [seized / name for name in ("stranger.opus", "empty.wav", "=1+1.opus")]

    ran = run("batch", *calls, "--json")

    assert ran.exit_code == 1
    outcomes = [json.loads(line)["outcome"] for line in ran.stdout.splitlines()]
    assert outcomes == ["no_match", "error", "lead"]
    assert "trident batch --resume 2" in ran.stderr and "false leads by chance" in ran.stderr
    assert "=1+1.opus (A)" in run("batches", 2, "--sort", "score").stdout.splitlines()[1]
    newest = json.loads(run("batches", "--json").stdout.splitlines()[0])
    assert (newest["batch"], newest["searched"], newest["errors"]) == (2, 2, 1)
    assert "--retry 1 --raw-format" in run("batch", "--resume", 1).stdout
    exported = run("export", "--batch", 2, "-o", tmp_path / "2.csv")
    assert exported.exit_code == 0
    assert len(cells((tmp_path / "2.csv").read_bytes())) == 4
    assert "no batch 9" in run("batch", "--resume", 9).stderr
    for wrong in (["batch"], ["batch", ""], ["batch", "--resume", 1, "--closed-set"]):
        assert run(*wrong).exit_code == 2


def test_an_export_names_only_the_involved_and_the_included(searched, demo, tmp_path, run):
    for old, new in (("A", "Alma Lead"), ("B", "Bruno"), ("C", "Cleo Other")):
        rename_suspect(searched, find_suspect(searched, old).id, new)
    folder = tmp_path / "taps" / "cleo_other"
    folder.mkdir(parents=True)
    shutil.copy(demo / "calls/synthetic-a.opus", folder / "alma lead to bruno.opus")
    shutil.copy(demo / "calls/synthetic-stranger.opus", folder / "stranger.opus")
    shutil.copy(demo / "references/synthetic-b-1.opus", folder / "reference.opus")
    (folder / "Bruno at home").touch()
    batch = add_batch(searched, [folder.parent], SearchOptions("Taps")).id
    list(run_batch(searched, batch))
    stored = run("batches", batch, "--json").stdout
    assert "of Bruno." in stored and "Bruno at home is" in stored  # in a reason and in an error

    for subject in (["Taps"], ["--batch", batch]):
        for path in (tmp_path / "out.csv", tmp_path / "out.json"):
            assert run("export", *subject, "-o", path).exit_code == 0
            text = path.read_text("utf-8")
            assert [word for word in ("bruno", "cleo") if word in text.lower()] == []
            assert "Alma Lead" in text and "alma lead to masked.opus" in text
            run("export", *subject, "-o", path, "--include", "Bruno")
            text = path.read_text("utf-8")
            assert "of Bruno." in text and "cleo" not in text.lower()
        names = {each["name"] for line in json.loads(text) for each in line["candidates"]}
        assert names == {"Alma Lead", "Bruno", "Masked suspect"}
