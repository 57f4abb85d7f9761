"""Trains the ablation recipes, and prints their EER / top-1.

TRAINING are the lists of `trident train`. Each network is scored by its recovered voice alone. The
last row is the bundled network.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import click
import numpy as np
import torch
from accuracy_tables import FILE, FOLDER

from models.audio.channels import read_samples
from models.diarisation.vad import SpeechDetector
from models.engines.trident import load_networks
from models.evaluation.figures import evaluate
from models.evaluation.markdown import markdown_table
from models.evaluation.percentages import percent_cell, percent_with_interval
from models.model import bundled_model
from models.network.precision import mixed_precision
from models.network.trident import Trident
from models.signal.speech import LEAST_SPEECH_S, LEVEL_DBFS, Speech, at_level
from models.training.data.dataset import Dataset
from models.training.processes import process_group
from models.training.recipe import read_recipe
from models.training.run import learn
from models.training.speech.lists import family_of
from models.trials.corpus import embed_corpus
from models.trials.lists import PROBE, Entry, read_list
from models.trials.scores import Trials
from models.voiceprint import Voiceprint, query, unit

_CHANGES = (
    *("no-cosine", "no-fresh", "no-converters", "no-family", "no-method", "no-target", "neither"),
    *("fifth", "half", "longer"),
)
Columns = dict[str, list[Entry]]


@click.command(help=__doc__)
@click.argument("training", type=FILE, nargs=-1, required=True)
@click.option("--work", type=click.Path(path_type=Path), required=True)
@click.option("--lists", type=FOLDER, required=True, help="Holds libri.csv and vctk.csv.")
@click.option("--workers", default=0, help="As for `trident train`.")
def main(training: tuple[Path, ...], work: Path, lists: Path, workers: int) -> None:
    columns, detector, rows = columns_of(lists), SpeechDetector(), []
    speech_of = cache(lambda path: detector.find(read_samples(path)))
    for name, network in _networks(training, work, workers):
        embed = partial(_embed, network, speech_of)
        rows.append([name, *cells(columns, cache(embed))])
        click.echo(" | ".join(rows[-1]), err=True)
    click.echo(markdown_table(["Trained", *columns, "Cosine"], rows))


def columns_of(lists: Path) -> Columns:
    libri, vctk = (read_list(lists / name) for name in ("libri.csv", "vctk.csv"))
    recipe = read_recipe("ablation-no-family")
    (family,) = recipe.stages[0].without

    def probes(entries: list[Entry], keep: Callable[[Entry], bool]) -> list[Entry]:
        return [entry for entry in entries if entry.role != PROBE or keep(entry)]

    return {
        "libri genuine": probes(libri, lambda e: e.condition == "genuine"),
        "libri converted": probes(libri, lambda e: e.condition == "converted"),
        "vctk converted": probes(vctk, lambda e: e.condition == "converted"),
        f"vctk {family}": probes(vctk, lambda e: family_of(e.method, recipe.families) == family),
    }


def cells(columns: Columns, embed: Callable[[Path], Voiceprint | None]) -> list[str]:
    """Each column's figures, and the two voices' mean cosine in libri's genuine probes."""
    corpora = [embed_corpus(name, entries, embed) for name, entries in columns.items()]
    found = [evaluate(Trials.of(corpus)).overall for corpus in corpora]
    cosines = [np.dot(*each.parts) for _, each in corpora[0].probes if len(each.parts) == 2]
    return [
        *(
            f"{percent_with_interval(f.eer.value, f.eer.interval)} / {percent_cell(f.top1.value)}"
            for f in found
        ),
        f"{np.mean(cosines):.2f}" if cosines else "-",
    ]


def voiceprint_of(voices: Sequence[np.ndarray], speech: Speech) -> Voiceprint:
    """From the recovered voice, which alone is scored, and any plain voice."""
    parts = tuple(map(unit, voices))
    asked = query(parts, (1, 0)[: len(parts)])
    return Voiceprint("", parts, asked[None], speech.seconds, speech.narrowband)


def _networks(training: Sequence[Path], work: Path, workers: int) -> Iterator[tuple[str, Trident]]:
    with process_group() as process:
        for name in ("ablation", *(f"ablation-{change}" for change in _CHANGES)):
            recipe = read_recipe(name)
            dataset = Dataset(training, recipe, work, process, workers)
            learner = learn(recipe, dataset, work / "checkpoints", process, workers=workers)
            yield recipe.name.partition(", ")[2].capitalize(), learner.network.to(process.device)
        yield "Bundled", load_networks(bundled_model())[0].network.to(process.device)


@torch.inference_mode()
def _embed(network: Trident, speech_of: Callable[[Path], Speech], path: Path) -> Voiceprint | None:
    if (speech := speech_of(path)).seconds < LEAST_SPEECH_S:
        return None
    device = next(network.parameters()).device
    power = network.size.mel()(torch.from_numpy(at_level(speech.samples, LEVEL_DBFS)))
    with mixed_precision(device):
        outputs = network.forward(power[None].to(device))  # not the compiled pass
    return voiceprint_of([v[0].cpu().numpy() for v in outputs[:2] if v is not None], speech)


if __name__ == "__main__":
    main()
