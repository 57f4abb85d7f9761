"""Protects the genuine probes of an evaluation list, attacks them, and prints the tables."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
import numpy as np
from tqdm import tqdm

from benchmarks.peers import cam_encoder
from benchmarks.protection.cloners import CLONERS, TRAINED, attackers
from benchmarks.protection.judging import STRANGERS_PASSING, judges
from benchmarks.protection.material import Dataset
from benchmarks.protection.plan import LINES, Plan
from benchmarks.protection.tables import defence_table, sound_table
from benchmarks.protection.trials import REPLAY
from benchmarks.protection.worker import run, start
from models.errors import AudioError, TrainingError
from models.protection.strength import STRENGTHS
from models.trials.rows import ListError

_LIST = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("listing", metavar="LIST", type=_LIST)
@click.argument("training", metavar="[TRAINING_LIST]", type=_LIST, required=False)
@click.option(
    "--command",
    metavar="'TOOL {source} {target} {output}'",
    help="A converter to attack with, in place of our cloners. The stolen clip is its target.",
)
@click.option("--name", default="command", help="The command's name in the table.")
@click.option(
    "--cloner",
    "cloners",
    type=click.Choice(CLONERS),
    multiple=True,
    help=f"Run only these. {' and '.join(TRAINED)} are first trained on TRAINING_LIST.",
)
@click.option(
    "--strength", "strengths", type=click.Choice(STRENGTHS), multiple=True, help="Try only these."
)
@click.option(
    "--line",
    "lines",
    type=click.Choice(LINES),
    multiple=True,
    help="Measure only these lines of the tables, beside the strengths' own.",
)
@click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    default="runs/protection",
    show_default=True,
    help="Keeps CAM++, the trained cloners, wav2vec2's features and the protected copies.",
)
@click.option("--speakers", "most", type=click.IntRange(1), help="Protect only the first so many.")
@click.option("--cloner-steps", type=click.IntRange(1), default=3000, show_default=True)
@click.option("--jobs", type=click.IntRange(1), default=2, show_default=True)
def main(
    listing: Path,
    training: Path | None,
    command: str | None,
    name: str,
    cloners: tuple[str, ...],
    strengths: tuple[str, ...],
    lines: tuple[str, ...],
    work: Path,
    most: int | None,
    cloner_steps: int,
    jobs: int,
) -> None:
    if name in (*CLONERS, REPLAY):
        raise click.UsageError(f"One of our cloners is called {name}. Choose another --name.")
    commands = {} if command is None else {name: command}
    if not (cloners or commands):
        cloners = tuple(each for each in CLONERS if training or each not in TRAINED)
    chosen = tuple(each for key, each in STRENGTHS.items() if key in (strengths or STRENGTHS))
    plan = Plan(work, cloners, commands, chosen, lines or LINES, training, cloner_steps)
    try:
        _measure(listing, plan, most, jobs)
    except (AudioError, ListError, TrainingError) as error:
        raise click.ClickException(str(error)) from None


def _measure(listing: Path, plan: Plan, most: int | None, jobs: int) -> None:
    plan.work.mkdir(parents=True, exist_ok=True)
    cam = cam_encoder(plan.work)
    attackers(plan, cam)  # trains them once, and refuses a bad command before the slow part
    material = Dataset(listing, judges(cam))
    speakers, spawn = list(material.clips)[:most], multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(jobs, spawn, start, (material, plan)) as pool:
        tallies = list(tqdm(pool.map(run, speakers), "Speakers", len(speakers)))
    seconds = np.mean([material.clips[speaker][0].speech.seconds for speaker in speakers])
    click.echo(f"{len(speakers)} speakers, with {seconds:.0f} s of speech on average.")
    for name, line in material.lines.items():
        share = f"{STRANGERS_PASSING:.1%} of strangers"
        click.echo(f"{name} accepts from {line.accepted_from:.3f}, which {share} reach.")
    click.echo(f"\n{defence_table(tallies)}\n\n{sound_table(tallies)}")


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.protection")
