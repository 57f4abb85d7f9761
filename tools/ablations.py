"""Trains the ablation recipes, and prints their EER / top-1.

TRAINING are the lists of `trident train`. Each network is scored by its recovered voice alone.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import click
import torch
from accuracy_tables import FILE, FOLDER

from models.audio.channels import to_signal
from models.audio.decode import decode
from models.diarisation.vad import SpeechDetector
from models.evaluation.figures import evaluate
from models.evaluation.markdown import markdown_table
from models.evaluation.percentages import percent_cell, percent_with_interval
from models.network.precision import mixed_precision
from models.network.trident import Trident
from models.signal.speech import LEAST_SPEECH_S, LEVEL_DBFS, Speech, at_level
from models.training.data.dataset import Dataset
from models.training.processes import Process
from models.training.recipe import read_recipe
from models.training.run import learn
from models.training.speech.lists import family_of
from models.trials.corpus import embed_corpus
from models.trials.lists import PROBE, Entry, read_list
from models.trials.scores import Trials
from models.voiceprint import Voiceprint, unit

_LEFT_OUT = ("no-cosine", "no-converters", "no-family", "no-method", "no-target", "neither")
_CPU = Process(torch.device("cpu"))


@click.command(help=__doc__)
@click.argument("training", type=FILE, nargs=-1, required=True)
@click.option("--work", type=click.Path(path_type=Path), required=True)
@click.option("--lists", type=FOLDER, required=True, help="Holds libri.csv and vctk.csv.")
@click.option("--own", type=FILE, required=True, help="A list from `trident convert`.")
def main(training: tuple[Path, ...], work: Path, lists: Path, own: Path) -> None:
    libri, vctk, ours = map(read_list, (lists / "libri.csv", lists / "vctk.csv", own))
    without_family = read_recipe("ablation-no-family")
    (family,) = without_family.stages[0].without

    def probes(entries: list[Entry], keep: Callable[[Entry], bool]) -> list[Entry]:
        return [entry for entry in entries if entry.role != PROBE or keep(entry)]

    columns = {
        "libri genuine": probes(libri, lambda e: e.condition == "genuine"),
        "libri converted": probes(libri, lambda e: e.condition == "converted"),
        "vctk converted": probes(vctk, lambda e: e.condition == "converted"),
        f"vctk {family}": probes(
            vctk, lambda e: family_of(e.method, without_family.families) == family
        ),
        f"Our {family}": probes(ours, lambda e: e.method == family),
    }
    detector = SpeechDetector()
    speech_of = cache(lambda path: detector.find(to_signal(decode(path)).samples))
    rows = []
    for name in ("ablation", *(f"ablation-{part}" for part in _LEFT_OUT)):
        recipe = read_recipe(name)
        dataset = Dataset(training, recipe, work, _CPU)
        network = learn(recipe, dataset, work / "checkpoints", _CPU).network
        embed = cache(lambda path, network=network: _recovered(network, speech_of(path)))
        cells = (_cell(Trials.of(embed_corpus(*column, embed))) for column in columns.items())
        rows.append([recipe.name.partition(", ")[2].capitalize(), *cells])
        click.echo(" | ".join(rows[-1]), err=True)
    click.echo(markdown_table(["Trained", *columns], rows))


@torch.inference_mode()
def _recovered(network: Trident, speech: Speech) -> Voiceprint | None:
    if speech.seconds < LEAST_SPEECH_S:
        return None
    power = network.size.mel()(torch.from_numpy(at_level(speech.samples, LEVEL_DBFS)))
    with mixed_precision(_CPU.device):
        voice = unit(network.forward(power[None]).source[0].numpy())  # not the compiled pass
    return Voiceprint("", (voice,), voice[None], speech.seconds, speech.narrowband)


def _cell(trials: Trials) -> str:
    figures = evaluate(trials).overall
    eer = percent_with_interval(figures.eer.value, figures.eer.interval)
    return f"{eer} / {percent_cell(figures.top1.value)}"


if __name__ == "__main__":
    main()
