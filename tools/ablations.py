"""Trains the ablation recipes, and prints their EER / top-1.

TRAINING are the lists of `trident train`. Each network is scored by its recovered voice alone. The
last rows are the bundled recipe cut short, the bundled network, and the same trained on. A second
table shows what the cosine loss does.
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
from models.model import Model, bundled_model
from models.network.precision import mixed_precision
from models.network.trident import Trident
from models.signal.speech import LEAST_SPEECH_S, LEVEL_DBFS, Speech, at_level
from models.training.data.dataset import Dataset
from models.training.processes import process_group
from models.training.recipe import read_recipe
from models.training.run import learn
from models.training.speech.lists import family_of
from models.trials.corpus import Corpus, embed_corpus
from models.trials.lists import PROBE, Entry, read_list
from models.trials.scores import Trials
from models.voiceprint import Voiceprint, query, unit

_CHANGES = (
    *("no-cosine", "more-cosine", "no-converters", "fresh", "no-family"),
    *("no-method", "no-target", "neither", "fifth", "half"),
    *("longer-fifth", "longer-half", "longer"),
)
_COSINE_ROWS = 3  # the first so many differ in the cosine loss alone


@click.command(help=__doc__)
@click.argument("training", type=FILE, nargs=-1, required=True)
@click.option("--work", type=click.Path(path_type=Path), required=True)
@click.option("--lists", type=FOLDER, required=True, help="Holds libri.csv and vctk.csv.")
@click.option("--workers", default=0, help="As for `trident train`.")
def main(training: tuple[Path, ...], work: Path, lists: Path, workers: int) -> None:
    columns, detector, rows = _columns(lists), SpeechDetector(), []
    cosines: list[list[str]] = []
    speech_of = cache(lambda path: detector.find(read_samples(path)))
    for name, network in _networks(training, work, workers):
        embed = cache(partial(_embed, network, speech_of))
        corpora = [embed_corpus(*column, embed) for column in columns.items()]
        rows.append([name, *map(_figures, corpora)])
        if len(cosines) < _COSINE_ROWS:
            cosines.append([name, *map(_cosine, corpora)])
        click.echo(" | ".join(rows[-1]), err=True)
    for table in (rows, cosines):
        click.echo(markdown_table(["Trained", *columns], table) + "\n")


def _columns(lists: Path) -> dict[str, list[Entry]]:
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


def _figures(corpus: Corpus) -> str:
    found = evaluate(Trials.of(corpus)).overall
    eer = percent_with_interval(found.eer.value, found.eer.interval)
    return f"{eer} / {percent_cell(found.top1.value)}"


def _cosine(corpus: Corpus) -> str:
    """The mean cosine of a probe's recovered voice with its plain voice."""
    return f"{np.mean([np.dot(*each.parts) for _, each in corpus.probes]):.2f}"


def _networks(training: Sequence[Path], work: Path, workers: int) -> Iterator[tuple[str, Trident]]:
    with process_group() as process:

        def trained(name: str, start: Model | None = None) -> tuple[str, Trident]:
            recipe = read_recipe(name)
            dataset = Dataset(training, recipe, work, process, workers)
            learner = learn(recipe, dataset, work / "checkpoints", process, None, workers, start)
            return recipe.name.partition(", ")[2].capitalize(), learner.network.to(process.device)

        yield from map(trained, ("ablation", *(f"ablation-{change}" for change in _CHANGES)))
        yield trained("ablation-shorter")
        yield "Bundled", load_networks(bundled_model())[0].network.to(process.device)
        yield trained("ablation-continued", bundled_model())


@torch.inference_mode()
def _embed(network: Trident, speech_of: Callable[[Path], Speech], path: Path) -> Voiceprint | None:
    if (speech := speech_of(path)).seconds < LEAST_SPEECH_S:
        return None
    device = next(network.parameters()).device
    power = network.size.mel()(torch.from_numpy(at_level(speech.samples, LEVEL_DBFS)))
    with mixed_precision(device):
        outputs = network.forward(power[None].to(device))  # not the compiled pass
    voices = tuple(unit(voice[0].cpu().numpy()) for voice in outputs[:2] if voice is not None)
    asked = query(voices, (1, 0)[: len(voices)])
    return Voiceprint("", voices, asked[None], speech.seconds, speech.narrowband)


if __name__ == "__main__":
    main()
