"""Distinct calls of any length, cut from the demo's synthetic voices, and a gallery for them."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

import resources
from app.demo import claim_folder
from app.enrol import enrol
from app.identify import SearchOptions, identify_voices
from app.records import Failure, SearchGroup
from app.worker.process import EngineProcess
from app.workspace import Workspace
from benchmarks.figures import Setup
from models.audio.decode import decode
from models.drafts import replacing
from models.model import bundled_model, for_synthetic_voices
from models.units import SAMPLE_RATE, Floats

VOICES = "abcd"
REFERENCES = [resources.FOLDER / f"demo/references/synthetic-{voice}-1.opus" for voice in VOICES]

_CALL_S, _TURN_S = 20, (3, 12)


def write_calls(folder: Path, voices: Sequence[str], count: int) -> list[Path]:
    """20 s each. Each starts at another place, so no analysis can be reused."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{number:05}.wav" for number in range(count)]
    for number, path in enumerate(paths):
        if not path.exists():
            samples = _speech(voices[number % len(voices)], 7919 * number, _CALL_S)
            with replacing(path) as draft:
                soundfile.write(draft, samples, SAMPLE_RATE, format="WAV")
    return paths


def write_conversation(path: Path, minutes: float) -> Path:
    """Two voices that take turns on one channel."""
    random, left, voices = np.random.default_rng(0), 60.0 * minutes, "ab"
    with soundfile.SoundFile(path, "w", SAMPLE_RATE, 1) as file:
        while left > 0:
            seconds = min(random.uniform(*_TURN_S), left)
            file.write(_speech(voices[0], int(random.integers(2**20)), seconds))
            left, voices = left - seconds, voices[::-1]
    return path


@contextmanager
def enrolled(setup: Setup, voices: str = VOICES) -> Iterator[Workspace]:
    """A new demo workspace with these voices, whose engine is running on one thread."""
    engine = EngineProcess(for_synthetic_voices(bundled_model()), threads=1)
    with TemporaryDirectory(dir=setup.work) as folder:
        try:
            workspace = Workspace(claim_folder(Path(folder)), engine=engine)
            for voice, reference in zip(VOICES, REFERENCES, strict=True):
                if voice in voices:
                    enrol(workspace, voice, [reference])
            yield workspace
        finally:
            engine.close()


@contextmanager
def copy_of(workspace: Path) -> Iterator[Path]:
    with TemporaryDirectory(dir=workspace.parent) as parent:
        yield shutil.copytree(workspace, Path(parent) / "workspace")


def searched(workspace: Workspace, call: Path, closed_set: bool = False) -> SearchGroup:
    """Raises if it fails, since a refusal would pass for speed."""
    found = identify_voices(workspace, call, SearchOptions(closed_set=closed_set))
    if isinstance(found, Failure):
        raise RuntimeError(found.reason)
    return found


def keep_to_one_core() -> None:
    """This process, and those that it starts from now on. They see no graphics card."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", CUDA_VISIBLE_DEVICES="")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def _speech(voice: str, start: int, seconds: float) -> Floats:
    return _demo_call(voice).take(start + np.arange(round(seconds * SAMPLE_RATE)), mode="wrap")


@cache
def _demo_call(voice: str) -> Floats:
    return decode(resources.FOLDER / f"demo/calls/synthetic-{voice}.opus").channels[0]
