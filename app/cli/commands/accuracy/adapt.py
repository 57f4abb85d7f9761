"""`trident adapt`."""

from pathlib import Path

import click

from app.cli.commands.accuracy import measuring
from app.cli.options import workspace_option
from app.cli.output.tables import figures
from app.names import printable

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("listing", metavar="LIST.csv", type=measuring.LIST)
@measuring.command_option
@click.option("--name", required=True, help="What the lists and the model call the converter.")
@click.option("-o", "--output", required=True, type=_FOLDER, help="The model folder to write.")
@click.option(
    "--validate",
    "validation_lists",
    multiple=True,
    type=measuring.LIST,
    help="References and probes of other speakers, to measure and calibrate on. May be repeated. "
    "Without it, up to 40 speakers of LIST.csv are held out.",
)
@measuring.cohort_option
@click.option(
    "--hours",
    default=2.0,
    show_default=True,
    type=click.FloatRange(min=0.05, max=10),
    help="The most speech that is converted and fitted on.",
)
@measuring.jobs_option
@measuring.timeout_option
@click.option("--work", type=_FOLDER, help="For conversions and features; OUTPUT/work by default.")
@measuring.model_option
@measuring.cache_option
@workspace_option
def adapt_command(
    listing: Path,
    template: str | None,
    name: str,
    output: Path,
    validation_lists: tuple[Path, ...],
    cohort: Path | None,
    hours: float,
    jobs: int,
    timeout: int,
    work: Path | None,
    model: str | None,
    cache: Path | None,
    workspace: Path,
) -> None:
    """Adapt a model to a converter that you can run. Run it again to resume.

    LIST.csv has the columns path and speaker, and genuine speech of as many speakers as you have.
    Leave out --command if `trident convert` wrote the lists. The new model is calibrated on
    held-out speakers, and their figures before and after are printed. The workspace isn't touched.
    """
    from models.training.converters.command import Command

    with measuring.plain_errors():
        command = Command(template, timeout) if template is not None else None

        from models.training.adapting.converting import Converter
        from models.training.adapting.measuring import HEADER
        from models.training.adapting.run import Lists, adapt

        work, name = work or output / "work", name.strip()
        converter = Converter(command, name, command.takes_target, work, jobs) if command else None
        lists, base = Lists(listing, validation_lists, cohort), measuring.chosen_model(model)
        adapted = adapt(base, lists, name, converter, hours, output, work, cache)
    for source, changes in adapted.changes:
        rows = [row for change in changes for row in change.rows]
        click.echo(f"Held-out speakers of {printable(source)}\n{figures(HEADER, rows)}\n")
    measuring.say_notes(adapted.notes)
    click.echo(f"Wrote {adapted.model.weights} ({adapted.model.sha256})")
