"""Memory of training's data path on a huge list: `python -m benchmarks.training_list`. For Linux.

The list has 500 rows a speaker: 125 recordings, each with three conversions to random targets.
Every row has its own path, and links lead them all to five short files.

One run reads and checks the list, starts preparing it with two workers, and is killed. A second
reads it again, resumes, and is interrupted a few parts later. That run then writes the indexes that
a whole preparation would give, with a take for each row that points at those five files' speech.
From them it draws the paper's batches through two DataLoader workers, chooses the listed whole
clips and writes the model card.

It doesn't prepare the rest of the audio, run our converters, build the network or fit the heads.
The figures are each process's peak resident memory so far, with torch and all training code
imported. The goal is under 1,000 MB. Four million rows need 1.5 GB of temporary disk.
"""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import click
import soundfile
import torch
from torch.utils.data import DataLoader

import models.training.run  # noqa: F401 (a real run's imports count)
import resources
from models.audio.decode import decode
from models.evaluation.markdown import markdown_table
from models.model import bundled_model
from models.training.checks import require_disjoint_speakers
from models.training.data.clips import LISTED
from models.training.data.dataset import BROUGHT, SPEECH, Dataset
from models.training.export.card import model_card
from models.training.processes import Process
from models.training.recipe import ClipAmounts, read_recipe
from models.training.speech.shard import GENUINE, Label, Shard, ShardWriter, Take
from models.trials.lists import PROBE, Entry
from models.units import SAMPLE_RATE

_VIDEOS, _FILES, _METHODS = 25, 5, ("", "kNN-VC", "FreeVC", "RVC")
_SPEAKER_ROWS = _VIDEOS * _FILES * len(_METHODS)
_LENGTH = 2 * SAMPLE_RATE
_WORKERS, _BATCHES, _GOAL_MB = 2, 20, 1000
_STOP_BYTES = 15_000_000  # of prepared speech in each run, which is about three parts
_MARK = b"not redone"
_STARTED, _RESUMED = "Preparing, until killed", "Resuming"
_VOICE = resources.FOLDER / "demo" / "references" / "synthetic-a-1.opus"

_Begin = Callable[[str], None]  # announces a step


@click.command(help=__doc__)
@click.option("--rows", default=4_000_000, type=click.IntRange(min=20_000), show_default=True)
def main(rows: int) -> None:
    speakers = rows // _SPEAKER_ROWS
    with TemporaryDirectory() as name:
        folder = Path(name)
        _write_list(folder, speakers)
        size_mb = (folder / "list.csv").stat().st_size / 1e6
        peaks = _watch(_first_run, folder, speakers)
        with _samples(folder).open("r+b") as samples:
            samples.write(_MARK)
        peaks |= _watch(_second_run, folder, speakers)
    click.echo(f"{speakers * _SPEAKER_ROWS:,} rows, {size_mb:,.0f} MB, {speakers:,} speakers")
    cells = [[step, *(f"{mb:,.0f}" if mb else "-" for mb in own)] for step, own in peaks.items()]
    click.echo(markdown_table(["Step", "Main process, MB", "Largest worker, MB"], cells))
    if max(map(max, peaks.values())) >= _GOAL_MB:
        raise click.ClickException(f"A process reached {_GOAL_MB:,} MB.")


def _rows(speakers: int) -> Iterator[tuple[str, str, str, str, str, int]]:
    """The path, speaker, video, method, imitated speaker and file's number of each row."""
    random = Random(0)
    names, videos = [f"id{k:05}" for k in range(speakers)], [f"v{k:010}" for k in range(_VIDEOS)]
    for name, video, file, method in product(names, videos, range(_FILES), _METHODS):
        path = f"{method or GENUINE}/{name}/{video}/{file}.wav"
        yield path, f"vox/{name}", video, method, method and f"vox/{random.choice(names)}", file


def _write_list(folder: Path, speakers: int) -> None:
    for name in ("video", "speaker", "corpus"):
        (folder / name).mkdir()
    voice = decode(_VOICE).channels[0]
    for k in range(_FILES):
        soundfile.write(folder / f"video/{k}.wav", voice[k * SAMPLE_RATE :][:_LENGTH], SAMPLE_RATE)
    for k in range(_VIDEOS):
        (folder / f"speaker/v{k:010}").symlink_to("../video")
    for k in range(speakers):
        (folder / f"corpus/id{k:05}").symlink_to("../speaker")
    for method in _METHODS:
        (folder / (method or GENUINE)).symlink_to("corpus")
    with (folder / "list.csv").open("w", encoding="utf-8") as listing:
        listing.write("path,speaker,session,method,imitated,utterance\n")
        listing.writelines(
            f"{path},{speaker},{video},{method},{imitated},{video}/{file}\n"
            for path, speaker, video, method, imitated, file in _rows(speakers)
        )


def _samples(folder: Path) -> Path:
    return folder / "work" / "shards" / f"{SPEECH}.s16"


_RECIPE = replace(read_recipe("paper"), hours={}, clips=ClipAmounts(listed_rows=100))


def _dataset(folder: Path) -> Dataset:
    cpu = Process(torch.device("cpu"))
    return Dataset([folder / "list.csv"], _RECIPE, folder / "work", cpu, _WORKERS)


def _first_run(folder: Path, _speakers: int, begin: _Begin) -> None:
    begin("Reading the list, checking files and speakers")
    dataset = _dataset(folder)
    require_disjoint_speakers([Entry(_VOICE, "other", PROBE)], dataset.speakers, dataset.paths)
    begin(_STARTED)
    dataset.shard(SPEECH)


def _second_run(folder: Path, speakers: int, begin: _Begin) -> None:
    begin("Reading it again")
    dataset = _dataset(folder)
    with suppress(KeyboardInterrupt):
        begin(_RESUMED)
        dataset.shard(SPEECH)
    begin("Writing whole indexes")
    _check_resumed(folder, speakers)
    _write_indexes(folder, speakers)
    begin("Drawing batches")
    batches = dataset.batches(_RECIPE.stages[0], (0,))
    for _ in DataLoader(batches, None, sampler=range(_BATCHES), num_workers=_WORKERS):
        begin("Drawing batches")  # so that the workers are measured while they live
    del batches
    begin("Listed whole clips, and the model card")
    dataset.clips.shard(LISTED)
    model_card(bundled_model("trident"), _RECIPE, dataset, [], {})


def _check_resumed(folder: Path, speakers: int) -> None:
    """The first run's speech was kept, and every session so far has one take, in order."""
    path = _samples(folder).with_suffix("")
    with ShardWriter(path) as writer:
        writer.finish()
    found = [(take.label.speaker, take.label.session) for take in Shard(path).takes]
    sessions = islice(_rows(speakers), 0, None, _FILES * len(_METHODS))
    wanted = [(speaker, video) for _, speaker, video, *_ in islice(sessions, len(found))]
    if found != wanted or not _samples(folder).read_bytes().startswith(_MARK):
        raise click.ClickException("The second run didn't go on where the first had stopped.")
    path.with_suffix(".done").unlink()


def _write_indexes(folder: Path, speakers: int) -> None:
    shards = folder / "work" / "shards"
    with ShardWriter(shards / SPEECH) as speech, ShardWriter(shards / BROUGHT) as brought:
        for k, writer in product(range(_FILES), (speech, brought)):
            writer.add((Label("vox/id00000"), decode(folder / f"video/{k}.wav").channels[0]))
        for _, speaker, video, method, imitated, file in _rows(speakers):
            label = Label(speaker, method or GENUINE, imitated, method or video)
            brought.index(Take(label, file * _LENGTH, _LENGTH))
            if not (method or file):
                speech.index(Take(label, 0, _FILES * _LENGTH))
        speech.finish()
        brought.finish()


def _child(run: Callable, folder: Path, speakers: int, pipe: Connection) -> None:
    def begin(step: str) -> None:
        pipe.send(step)
        pipe.recv()  # the last step has been measured

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    run(folder, speakers, begin)
    begin("")


def _watch(run: Callable, folder: Path, speakers: int) -> dict[str, tuple[float, float]]:
    """Each step's peaks, of the run's process and of its workers. It stops the preparation."""
    context = multiprocessing.get_context("spawn")
    pipe, theirs = context.Pipe()
    process = context.Process(target=_child, args=(run, folder, speakers, theirs))
    process.start()
    theirs.close()
    assert process.pid
    peaks: dict[str, tuple[float, float]] = {}
    stops = {_STARTED: (_STOP_BYTES, signal.SIGKILL), _RESUMED: (2 * _STOP_BYTES, signal.SIGINT)}
    with suppress(EOFError):
        step = pipe.recv()
        pipe.send(None)
        while step:
            announced = pipe.poll(0.2)
            own, worker = peaks.get(step, (0, 0))
            workers = map(_peak_mb, _children(process.pid))
            peaks[step] = max(own, _peak_mb(process.pid)), max(worker, 0, *workers)
            if announced:
                step = pipe.recv()
                pipe.send(None)
                if step and step not in peaks:
                    click.echo(f"{step}, after a peak of {own:,.0f} MB", err=True)
            elif step in stops and _size(_samples(folder)) > stops[step][0]:
                os.kill(process.pid, stops.pop(step)[1])
    process.join()
    if process.exitcode != (-signal.SIGKILL if run is _first_run else 0):
        raise click.ClickException(f"A run ended with status {process.exitcode}.")
    return peaks


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _children(pid: int) -> list[int]:
    with suppress(OSError):
        return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
    return []


def _peak_mb(pid: int) -> float:
    """0 for a process that has ended."""
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024e-6
    return 0


if __name__ == "__main__":
    main()
