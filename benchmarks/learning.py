"""Whether the paper's size learns, in minutes on a CPU: `python -m benchmarks.learning LIST`.

The `paper` recipe's network and optimiser train from random weights, on small batches of short
crops with no augmentation. LIST is a training list of genuine speech. Pairs of 2 s clips that
training didn't hear are then compared by the recovered voice. "Before" is the same network with
only its batch normalisation fitted, which is already much better than chance.
"""

import csv
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import torch
from torch.nn import functional as F

from models.audio.channels import to_signal
from models.audio.decode import decode
from models.diarisation.vad import SpeechDetector
from models.evaluation.markdown import markdown_table
from models.network.precision import mixed_precision
from models.network.trident import Trident
from models.signal.speech import LEVEL_DBFS, at_level
from models.training.data.dataset import Dataset
from models.training.processes import process_group
from models.training.recipe import ClipAmounts, Recipe, read_recipe
from models.training.run import learn
from models.training.speech.augment import Augmentation
from models.trials.metrics import Roc
from models.trials.rows import cell_path, read_rows
from models.units import SAMPLE_RATE

_TRAINED, _OTHERS = 32, 32  # speakers
_HEARD, _HELD_OUT = 6, 3  # recordings of each
_CLIP = 2 * SAMPLE_RATE
_BATCH, _CROP_FRAMES = 16, 80
_NORMALISING_STEPS = 25  # after these, 7% of batch normalisation's starting values is left

_Recordings = Mapping[str, Sequence[Path]]  # by speaker


@click.command()
@click.argument("listing", metavar="LIST", type=click.Path(exists=True, path_type=Path))
@click.option("--speakers", default="*", help="A pattern of the speakers to choose from.")
@click.option("--steps", type=click.IntRange(min=1), default=100, show_default=True)
def main(listing: Path, speakers: str, steps: int) -> None:
    """Train the paper's size briefly, and print its loss and held-out EER before and after."""
    chosen = list(_recordings(listing, speakers).items())
    trained, others = dict(chosen[:_TRAINED]), dict(chosen[_TRAINED:])
    held_out = _clips(trained), _clips(others)
    recipes = {"Before": _short(_NORMALISING_STEPS, learning=False), "After": _short(steps)}
    rows = []
    with TemporaryDirectory() as temporary, process_group() as process:
        work = Path(temporary)
        lists = [_write_list(trained, work / "speech.csv")]
        for name, recipe in recipes.items():
            network = learn(
                recipe, Dataset(lists, recipe, work, process), work / name, process
            ).network
            (checkpoint,) = (work / name).glob("*.pt")
            _, loss = torch.load(checkpoint, "cpu", mmap=True)["curves"]["source"][-1]
            rows.append([name, f"{loss:.2f}", *(f"{_eer(network, c):.1%}" for c in held_out)])
    heads = ["", "Source loss", "EER, training speakers' other recordings", "EER, other speakers"]
    click.echo(markdown_table(heads, rows))


def _short(steps: int, learning: bool = True) -> Recipe:
    paper = read_recipe("paper")
    (stage,) = paper.stages
    stage = replace(
        stage,
        steps=steps,
        batch=_BATCH,
        crop_frames=_CROP_FRAMES,
        learning_rate=stage.learning_rate * learning,
        warm_up=0.1,
        mix={"speech:genuine": 1},
        augmentation=Augmentation(*(0 for _ in astuple(stage.augmentation))),
    )
    return replace(paper, stages=(stage,), clips=ClipAmounts())


def _recordings(listing: Path, pattern: str) -> _Recordings:
    """Of speakers who are drawn at random from those with enough recordings."""
    found = defaultdict(list)
    for _, row in read_rows(listing, ("path", "speaker"), ("role",)):
        if row["role"] in ("", "train") and fnmatchcase(row["speaker"], pattern):
            found[row["speaker"]].append(cell_path(listing, row["path"]))
    enough = sorted(name for name, paths in found.items() if len(paths) >= _HEARD + _HELD_OUT)
    if len(enough) < _TRAINED + _OTHERS:
        raise click.ClickException(
            f"It needs {_TRAINED + _OTHERS} speakers with {_HEARD + _HELD_OUT} recordings each, "
            f"and {listing} has {len(enough)}."
        )
    drawn = np.random.default_rng(0).permutation(enough)[: _TRAINED + _OTHERS]
    return {name: found[name] for name in drawn.tolist()}


def _write_list(recordings: _Recordings, path: Path) -> Path:
    rows = [(each.resolve(), name) for name, own in recordings.items() for each in own[:_HEARD]]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("path", "speaker"), *rows])
    return path


def _clips(recordings: _Recordings) -> torch.Tensor:
    """(clip, time): speech from the last recordings of each speaker in turn."""
    detector = SpeechDetector()
    paths = (path for own in recordings.values() for path in own[-_HELD_OUT:])
    speech = (detector.find(to_signal(decode(path)).samples).samples for path in paths)
    return torch.from_numpy(np.stack([at_level(np.resize(s, _CLIP), LEVEL_DBFS) for s in speech]))


@torch.inference_mode()
def _eer(network: Trident, clips: torch.Tensor) -> float | None:
    with mixed_precision(clips.device):
        voices = torch.cat([network(power).source for power in network.size.mel()(clips).split(8)])
    cosines = (F.normalize(voices) @ F.normalize(voices).T).numpy()
    one, other = np.triu_indices(len(voices), 1)
    return Roc(cosines[one, other], one // _HELD_OUT == other // _HELD_OUT).eer()


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.learning")
