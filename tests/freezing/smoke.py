"""The frozen application at work: `pytest tests/freezing/smoke.py`, after a build.

TRIDENT_FROZEN names another folder than dist/Trident, and TRIDENT_SCREENSHOTS one to keep pictures
of the window in. pytest doesn't collect this file unasked.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab
from pypdf import PdfReader

from app.cli import COMMANDS
from app.demo import claim_folder
from app.version import VERSION
from freezing import ROOT
from models.audio.decode import decode
from tests.freezing.clean_machine import PATIENCE_S, CleanMachine
from tests.models.audio.test_formats import SECONDS, WAYS, by_ffmpeg

AMR = "calls/synthetic-b-telephone.amr"
NAMES = {"a": "Voice A", "b": "Voice Ḃ صوت 声", "c": "Voice C"}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs a choice of display")


@pytest.fixture(scope="module")
def machine(tmp_path_factory, demo):
    built = Path(os.environ.get("TRIDENT_FROZEN", ROOT / "dist" / "Trident"))
    assert built.is_dir(), f"There is no {built}. Run `pyinstaller build.spec` first."
    machine = CleanMachine(built, tmp_path_factory.mktemp("frozen"))
    shutil.copytree(demo / "calls", machine.home / "calls")
    shutil.copytree(demo / "references", machine.home / "references")
    for voice, name in NAMES.items():
        (machine.home / "suspects" / name).mkdir(parents=True)
        for clip in demo.glob(f"references/synthetic-{voice}-[12].opus"):
            shutil.copy(clip, machine.home / "suspects" / name)
    with machine.read_only():
        yield machine
    shutil.rmtree(machine.folder)


@pytest.fixture(scope="module")
def searched(machine):
    """The workspace `Fälle 1`, with three suspects and a search for an AMR call. Gives its line."""
    claim_folder(machine.home / "Fälle 1")  # no other workspace takes these voices for people's
    machine.run("enrol", "--folder", "suspects", "--workspace", "Fälle 1")
    return identify(machine, "Fälle 1", AMR, "--case", "2031-007")[0]


@pytest.fixture(scope="module")
def ordinary(machine):
    """An empty workspace that isn't the demo's."""
    machine.run("laboratory", "--name", "Labor", "--workspace", "ordinary")
    return "ordinary"


def identify(machine, workspace, *arguments):
    done = machine.run("identify", *arguments, "--json", "--workspace", workspace)
    return [json.loads(line) for line in done.stdout.splitlines()]


def text_of(pdf):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(pdf).pages).split())


def test_it_states_its_version_and_has_every_command(machine):
    assert machine.run("--version").stdout.split()[-1] == VERSION
    listed = machine.run("--help").stdout.partition("Searching:")[2]
    assert set(COMMANDS) <= set(listed.split())


def test_it_carries_its_licences_and_its_manual(machine):
    index = (machine.folder / "licences" / "README.txt").read_text("utf-8")
    for name in ("FFmpeg", "PySide6_Essentials", "Python", "SQLCipher", "torch"):
        assert f"\n{name} " in index
        assert any((machine.folder / "licences" / name).iterdir())
    assert (machine.folder / "manual" / "docs" / "administration.md").is_file()


def test_its_own_folder_really_is_read_only(machine):
    done = machine.run("encrypt", "--new", *locked(machine, machine.folder / "inside"), status=1)
    assert "inside" in done.stderr
    assert not (machine.folder / "inside").exists()


@pytest.mark.parametrize("command", ["train", "convert"])
def test_a_training_command_says_that_it_is_left_out(machine, command):
    done = machine.run(command, "list.csv", "-o", "model", status=1)
    assert "has no training code" in done.stderr


@on_linux
def test_the_demo_prints_its_rankings_and_writes_its_report(machine):
    done = machine.run("demo", "--workspace", "démo")
    assert "Investigative lead: Synthetic voice A ranks first of 4" in done.stdout
    text = text_of(machine.home / "démo" / "demo-report.pdf")
    assert "Synthetic voice A" in text


def test_an_amr_call_ranks_its_speaker_first(searched):
    assert searched["quality"]["codec"] == "amr_nb"
    assert searched["candidates"][0]["name"] == NAMES["b"]


def test_an_ordinary_workspace_hears_that_the_call_is_synthetic(machine, ordinary):
    (line,) = identify(machine, ordinary, "calls/synthetic-a.opus")
    assert (line["outcome"], "is synthetic" in line["reason"]) == ("cannot_assess", True)


def test_the_report_is_written_and_the_workspace_verifies(machine, searched):
    machine.run("report", "2031-007", "-o", "Bericht ü.pdf", "--workspace", "Fälle 1")
    text = text_of(machine.home / "Bericht ü.pdf")
    assert "2031-007" in text
    assert searched["sha256"] in text.replace(" ", "")
    machine.run("verify", "--workspace", "Fälle 1")


def test_a_protected_copy_is_fitted_written_and_logged(machine):
    within = ("--workspace", "Schutz")
    machine.run("laboratory", "--name", "Labor", *within)
    line = json.loads(machine.run("protect", AMR, "-o", "Aufruf ü.mp3", "--json", *within).stdout)
    copy = decode(machine.home / "Aufruf ü.mp3")
    assert copy.source_rate == 8000
    assert copy.duration_s == pytest.approx(decode(machine.home / AMR).duration_s, abs=0.01)
    assert line["voices"][0]["clone_after"] != line["voices"][0]["clone_before"]
    assert line["output_sha256"] in machine.run("log", *within).stdout
    machine.run("verify", *within)


def locked(machine, workspace):
    (machine.home / "phrase.txt").write_text("fünf unrelated words in a row", "utf-8")
    return "--passphrase-file", "phrase.txt", "--workspace", workspace


def test_an_encrypted_workspace_needs_its_passphrase_and_gives_the_same_score(machine, searched):
    shutil.copytree(machine.home / "Fälle 1", machine.home / "secret")
    machine.run("encrypt", *locked(machine, "secret"))
    stored = [file for file in (machine.home / "secret").rglob("*") if file.is_file()]
    assert not any(b"Voice A" in file.read_bytes() for file in stored)
    assert "is encrypted" in machine.run("suspects", "--workspace", "secret", status=1).stderr

    unlock = locked(machine, "secret")[:2]
    again, new = identify(machine, "secret", AMR, "calls/synthetic-c.opus", *unlock)
    assert again["candidates"][0]["score"] == pytest.approx(searched["candidates"][0]["score"])
    assert new["candidates"][0]["name"] == NAMES["c"]
    machine.run("verify", *locked(machine, "secret"))


def test_every_format_keeps_its_length_and_its_speaker(machine, searched, demo):
    """With GE2E, whose weights never change, and which is thereby run too."""
    call = decode(demo / "calls/synthetic-b.opus").channels[0, : SECONDS * 16000]
    other_options = {"alaw", "s16le"}
    needs_sox = set() if shutil.which("sox") else {"amr", "3gp"}
    saved = {way: WAYS[way](call) for way in set(WAYS) - other_options - needs_sox}
    saved["avi"] = by_ffmpeg(call, "avi", "libmp3lame", video=True)
    saved["mpeg-ts"] = by_ffmpeg(call, "mpegts", "aac", video=True)
    saved["true audio"] = by_ffmpeg(call, "tta", "tta")
    saved["matroska"] = by_ffmpeg(call, "matroska", "flac")
    saved["flv"] = by_ffmpeg(call, "flv", "aac")
    saved["vob"] = by_ffmpeg(call, "vob", "mp2", video=True)
    saved["joined m4a"] = b"".join(map(WAYS["m4a"], np.split(call, 2)))
    noise = random.Random(0)  # nothing at hand encodes AMR-WB, but any bits make a frame
    frames = (b"\x14" + noise.randbytes(32) for _ in range(SECONDS * 50))
    saved["amr-wb"] = b"#!AMR-WB\n" + b"".join(frames)
    (machine.home / "formats").mkdir()
    for way, data in saved.items():
        (machine.home / "formats" / f"{way}.dat").write_bytes(data)

    shutil.copytree(machine.home / "Fälle 1", machine.home / "plain engine")
    machine.run("engine", "ge2e", "--workspace", "plain engine")
    lines = identify(machine, "plain engine", "formats", "--raw-format", "mulaw", "--one-voice")
    found = {Path(line["file"]).stem: line for line in lines}
    lengths = {way: line["duration_s"] for way, line in found.items()}
    assert lengths == pytest.approx(dict.fromkeys(saved, SECONDS), abs=0.3)
    assert found.pop("amr-wb")["quality"]["codec"] == "amr_wb"
    first = {way: line["candidates"][0]["name"] for way, line in found.items()}
    assert first == dict.fromkeys(found, NAMES["b"])


def test_headerless_g729_is_read(machine, ordinary):
    (machine.home / "call.bin").write_bytes(random.Random(0).randbytes(1000 * SECONDS))
    (line,) = identify(machine, ordinary, "call.bin", "--raw-format", "g729")
    assert (line["quality"]["codec"], line["duration_s"]) == ("g729", SECONDS)


def test_a_labs_own_onnx_model_runs(machine, write_onnx):
    write_onnx(machine.home / "lab" / "tiny.onnx")
    machine.run("engine", "lab", "--workspace", "own engine")
    call = "calls/synthetic-a.opus"
    done = machine.run("compare", call, call, "--one-voice", "--json", "--workspace", "own engine")
    assert json.loads(done.stdout)["score"] == pytest.approx(1, abs=1e-3)


def test_the_mp3_sweep_encodes_and_draws(machine):
    rows = [f"references/synthetic-{voice}-1.opus,{voice},reference" for voice in "ab"]
    rows += [f"calls/synthetic-{voice}.opus,{voice},probe" for voice in "ab"]
    (machine.home / "list.csv").write_text("\n".join(["path,speaker,role", *rows]))
    sweep = ("--sweep", "mp3", "--plots", "plots", "--model", "ge2e")
    assert "32 kbit/s" in machine.run("evaluate", "list.csv", *sweep).stdout
    assert (machine.home / "plots" / "sweep-mp3.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture
def display():
    if sys.platform != "linux":
        yield None
        return
    start = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp"]
    with subprocess.Popen(start, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


def wait_for(what, condition, window):
    deadline = time.monotonic() + PATIENCE_S / 5
    while not (answer := condition()):
        assert window.poll() is None, f"The window ended before {what}."
        assert time.monotonic() < deadline, f"Waited in vain for {what}."
        time.sleep(1)
    return answer


@pytest.fixture
def window(machine, searched, display):
    start = machine.command("trident-window", ["--workspace", "Fälle 1"], display)
    log = machine.home / "window.log"
    with log.open("w") as errors, subprocess.Popen(**start, stderr=errors) as window:
        yield window
        window.kill()
    assert "A fault in Trident" not in log.read_text("utf-8"), log.read_text("utf-8")


@pytest.mark.skipif(sys.platform == "linux", reason="there it is driven")
def test_the_window_stays_open(window):
    with pytest.raises(subprocess.TimeoutExpired):
        window.wait(30)


@on_linux
def test_the_window_shows_each_page_the_report_and_the_manual(window, display):
    def xdotool(*arguments):
        variables = os.environ | {"DISPLAY": display}
        done = subprocess.run(["xdotool", *arguments], env=variables, capture_output=True)
        return done.stdout.decode().split()

    def new_page(key):
        """The list of pages, at the top left, marks the one that is open."""
        xdotool("windowfocus", shown[0], "key", key)
        time.sleep(1)
        picture = ImageGrab.grab(xdisplay=display)
        corner = picture.crop((0, 0, 500, 500)).tobytes()
        return corner not in seen and (seen.add(corner) or picture)

    def report_page():
        """Until a page is drawn, the preview holds one line of text at most."""
        picture = ImageGrab.grab(xdisplay=display)
        inked = np.asarray(picture.convert("L").crop((700, 130, 1330, 720))) < 128
        return inked.any(axis=1).sum() > 60 and picture

    def keep(name, picture):
        if folder := os.environ.get("TRIDENT_SCREENSHOTS"):
            Path(folder).mkdir(parents=True, exist_ok=True)
            picture.save(Path(folder, f"{name}.png"))

    search = ("search", "--onlyvisible", "--name")
    shown = wait_for("it was shown", lambda: xdotool(*search, "^Trident$"), window)
    seen = set()
    for digit in "12345":
        page = wait_for(f"page {digit}", lambda key=f"ctrl+{digit}": new_page(key), window)
        keep(f"page-{digit}", page)
        if digit == "4":
            keep("preview", wait_for("the preview", report_page, window))
    xdotool("key", "F1")
    wait_for("the manual", lambda: xdotool(*search, "^Trident's manual$"), window)
    time.sleep(1)
    keep("manual", ImageGrab.grab(xdisplay=display))
    xdotool("windowfocus", shown[0], "key", "ctrl+q")
    assert window.wait(PATIENCE_S) == 0
