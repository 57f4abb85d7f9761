"""Trains the cloner and the generator on a list's genuine training speech, and saves both."""

from functools import partial
from pathlib import Path

import click
import torch
from safetensors.torch import load_file, save_file

from models.engines.ge2e import bundled_ge2e
from models.errors import TrainingError
from models.protection.cloning.cloner import Cloner, embedding_of
from models.protection.generator import WEIGHTS, Generator
from models.training.protection.clips import TrainingVoices
from models.training.protection.cloner_stage import train_cloner
from models.training.protection.generator_stage import train_generator
from models.trials.rows import ListError

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("listing", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("-o", "--output", type=_FILE, default=WEIGHTS, help="By default the bundled weights.")
@click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    default="runs/protection",
    show_default=True,
    help="Keeps the prepared voices and stage 1 for a rerun. Use another for another list.",
)
@click.option("--cloner-steps", type=click.IntRange(1), default=6000, show_default=True)
@click.option("--generator-steps", type=click.IntRange(1), default=600, show_default=True)
def main(listing: Path, output: Path, work: Path, cloner_steps: int, generator_steps: int) -> None:
    try:
        voices = TrainingVoices(listing, work)
    except (ListError, TrainingError) as error:
        raise click.ClickException(str(error)) from None
    encoder = bundled_ge2e()
    embeddings = voices.embeddings("ge2e", partial(embedding_of, encoder))
    torch.manual_seed(0)
    cloner, checkpoint = Cloner(), work / f"cloner-{cloner_steps}.safetensors"
    if not checkpoint.exists():
        train_cloner(cloner, voices, embeddings, cloner_steps)
        save_file(cloner.state_dict(), checkpoint)
    cloner.load_state_dict(load_file(checkpoint))
    torch.manual_seed(0)
    generator = Generator(cloner.eval())
    train_generator(generator, encoder, voices, embeddings, generator_steps)
    output.parent.mkdir(parents=True, exist_ok=True)
    save_file(generator.state_dict(), output)


if __name__ == "__main__":
    main()
