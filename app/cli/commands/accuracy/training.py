"""`trident train`."""

from pathlib import Path

import click

from app.cli.commands.accuracy import measuring
from app.cli.options import workspace_option
from app.cli.options.wildcards import Files

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument(
    "listings", metavar="LIST...", nargs=-1, cls=Files, required=True, type=measuring.SOURCE
)
@click.option("--recipe", default="compact", show_default=True, help="A name or a TOML file.")
@click.option("-o", "--output", required=True, type=_FOLDER, help="The model folder to write.")
@click.option(
    "--work",
    type=_FOLDER,
    help="For prepared audio, checkpoints and curves; OUTPUT/work by default. Recipes that "
    "prepare the same audio can share it.",
)
@click.option(
    "--validate",
    "validation_lists",
    multiple=True,
    type=measuring.LIST,
    help="A list of other speakers, to calibrate on. May be repeated.",
)
@click.option("--cohort", type=measuring.LIST, help="As for `trident calibrate`.")
@click.option(
    "--ecapa",
    type=click.Path(exists=True, path_type=Path),
    help="Start from this SpeechBrain ECAPA-TDNN: its weights, or their folder.",
)
@click.option(
    "--from",
    "start",
    metavar="NAME_OR_FOLDER",
    help="Go on training this Trident model, such as the bundled 'trident'.",
)
@click.option(
    "--workers",
    default=0,
    type=click.IntRange(min=0),
    help="Processes that prepare audio and batches.",
)
@measuring.cache_option
@workspace_option
def train_command(
    listings: tuple[Path, ...],
    recipe: str,
    output: Path,
    work: Path | None,
    validation_lists: tuple[Path, ...],
    cohort: Path | None,
    ecapa: Path | None,
    start: str | None,
    workers: int,
    cache: Path | None,
    workspace: Path,
) -> None:
    """Train a Trident model. Run it again to resume.

    Each LIST is a CSV file with the columns path and speaker, and method and imitated for converted
    audio; or a folder of LibriSpeech or VoxCeleb, whose test parts are left out.
    For several GPUs, start it with `torchrun --no-python`. The workspace isn't touched.
    """
    if start is not None and ecapa:
        raise click.UsageError("Give either --from or --ecapa.")

    from models.training.export.validating import ValidationLists
    from models.training.recipe import read_recipe
    from models.training.run import train
    from models.trials.lists import read_cohort, read_list

    with measuring.plain_errors():
        validation = ValidationLists(
            [(path.name, read_list(path)) for path in validation_lists],
            read_cohort(cohort) if cohort else (),
            cache,
        )
        work = work or output / "work"
        base = None if start is None else measuring.chosen_model(start)
        model = train(listings, read_recipe(recipe), validation, output, work, ecapa, workers, base)
    if model:
        click.echo(f"Wrote {model.weights} ({model.sha256})")
        if not validation_lists:
            click.echo("Without --validate it ranks, but gives no leads and hears no disguise.")
        elif not model.hears_disguise:
            click.echo("It hears no disguise. That needs disguised and undisguised probes.")
