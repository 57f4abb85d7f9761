"""Protects the genuine probes of an evaluation list, attacks them, and prints the tables."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
import numpy as np
from tqdm import tqdm

from benchmarks.peers import cam_encoder
from benchmarks.protection.cloners import attackers
from benchmarks.protection.judging import STRANGERS_PASSING, judges
from benchmarks.protection.material import Dataset
from benchmarks.protection.tables import defence_table, sound_table
from benchmarks.protection.worker import run, start
from models.errors import TrainingError
from models.trials.rows import ListError

_LIST = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("listing", metavar="LIST", type=_LIST)
@click.argument("training", metavar="TRAINING_LIST", type=_LIST)
@click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    default="runs/protection",
    show_default=True,
    help="Keeps CAM++ and the attackers, which are trained on TRAINING_LIST.",
)
@click.option("--speakers", "most", type=click.IntRange(1), help="Protect only the first so many.")
@click.option("--cloner-steps", type=click.IntRange(1), default=3000, show_default=True)
@click.option("--jobs", type=click.IntRange(1), default=2, show_default=True)
def main(
    listing: Path, training: Path, work: Path, most: int | None, cloner_steps: int, jobs: int
) -> None:
    work.mkdir(parents=True, exist_ok=True)
    cam = cam_encoder(work)
    try:
        material = Dataset(listing, judges(cam))
        attackers(training, cam, work, cloner_steps)
    except (ListError, TrainingError) as error:
        raise click.ClickException(str(error)) from None
    speakers = list(material.clips)[:most]
    setting = (material, training, work, cloner_steps)
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), start, setting) as pool:
        tallies = list(tqdm(pool.map(run, speakers), "Speakers", len(speakers)))
    seconds = np.mean([material.clips[speaker][0].speech.seconds for speaker in speakers])
    click.echo(f"{len(speakers)} speakers, with {seconds:.0f} s of speech on average.")
    for name, line in material.lines.items():
        share = f"{STRANGERS_PASSING:.1%} of strangers"
        click.echo(f"{name} accepts from {line.accepted_from:.3f}, which {share} reach.")
    click.echo(f"\n{defence_table(tallies)}\n\n{sound_table(tallies)}")


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.protection")
