"""The commands of docs/lab.md, at toy size."""

import os
import re
import shlex
import shutil
import sys
from itertools import pairwise
from pathlib import Path

import soundfile
from click.testing import CliRunner

from app.cli import trident
from app.engines import engine_info
from app.workspace import Workspace
from freezing import ROOT
from models.model import open_model
from models.signal.shifting import play_faster
from tests.models.training.conftest import write_list

RECIPE = """
extends = "paper"
network = { channels = 64, squeeze = 16, attention = 16 }
clips = { seconds = { "*" = [2, 20] }, hours = { natural_lines = 0.004, listed_phone = 0.002 } }
every_stage = { batch = 6, crop_frames = 100, auxiliary = 1.0, optimiser = "adam" }
stage = [{ steps = 2, mix = { "*:genuine" = 0.3, "brought:converted" = 0.7 } }]
[pronunciation]
directions = 48
sounds = 4
sound_directions = 8
contrasts = 4
variation = 32
offset = 8
"""
CONVERTER = """
import sys, wave
with wave.open(sys.argv[1]) as source, wave.open(sys.argv[3], "wb") as output:
    output.setparams(source.getparams()._replace(framerate=14_000))
    output.writeframes(source.readframes(source.getnframes()))
"""
SMALLER = {"--recipe": "toy.toml", "--workers": "0", "--jobs": "1"}


def commands():
    page = (ROOT / "docs" / "lab.md").read_text("utf-8")
    for line in "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines():
        words = shlex.split(line)
        yield [SMALLER.get(option, word) for option, word in pairwise(words)]


def download(speech_of, repository):
    """Stand-ins for the page's downloads. Each speaker is a demo voice at a speed of their own."""

    def save(path, speaker, part):
        voice = speech_of(f"references/synthetic-{'abcd'[speaker % 4]}-1.opus").samples
        samples = play_faster(voice, speaker // 4 * 1.5 - 4)[part * 36_000 :][:36_000]
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, samples, 16_000)
        return path

    for part in range(2):
        for speaker in range(4):
            name = f"{speaker}/{part}/{speaker}-{part}-0000.flac"
            save(f"LibriSpeech/train-clean-100/{name}", speaker, part)
        save(f"vox2/dev/aac/id00012/abcdefghij{part}/00001.wav", 4, part)
    for name, speakers in {"lab": range(5, 15), "test": range(15, 17)}.items():
        rows = [
            (save(f"{name}/{speaker}-{role}.wav", speaker, part), f"s{speaker}", role, "genuine")
            for speaker in speakers
            for part, role in enumerate(("reference", "probe"))
        ]
        write_list(Path(f"{name}.csv"), [("path", "speaker", "role", "condition"), *rows])
    shutil.copytree(repository, "ecapa")
    Path("knnvc.py").write_text(CONVERTER)
    Path("toy.toml").write_text(RECIPE)


def test_the_page_leads_from_downloads_to_an_adopted_model(
    speech_of, repository, workspace, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    download(speech_of, repository)
    for words in commands():
        done = CliRunner().invoke(trident, [*words, "--workspace", str(workspace.folder)])
        assert done.exit_code == 0, (words, done.output, done.exception)

    model = open_model(tmp_path / "model")
    assert model.hears_disguise and model.settings["converters_seen"] == ["kNN-VC"]
    assert "voxceleb2" in (model.folder / "MODEL_CARD.md").read_text("utf-8")
    with Workspace(workspace.folder) as reopened:
        adopted = engine_info(reopened)
    assert adopted.sha256 == model.sha256 and adopted.calibration
