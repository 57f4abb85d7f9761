"""`trident convert`: put a list's speakers through a training run's converters."""

from pathlib import Path

import click

from app.cli import measuring
from app.cli.options import workspace_option


@click.command("convert")
@click.argument("listing", metavar="LIST.csv", type=measuring.LIST)
@click.option(
    "--run",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The --work folder of `trident train`, which holds the converters and their targets.",
)
@click.option(
    "--method",
    "methods",
    multiple=True,
    help="A family, or two joined by +. May be repeated. The default is each family alone.",
)
@click.option(
    "--transcribe",
    default=0,
    type=click.IntRange(min=0),
    metavar="N",
    help="Check with Whisper that the first N speakers' English is still understood.",
)
@click.option("-o", "--output", required=True, type=click.Path(file_okay=False, path_type=Path))
@workspace_option
def command(
    listing: Path,
    run: Path,
    methods: tuple[str, ...],
    transcribe: int,
    output: Path,
    workspace: Path,
) -> None:
    """Make an evaluation list of converted voices, to test a model.

    Converts 20 s of each speaker's genuine probes to random training speakers, and prints how
    far a plain engine thinks that each converter moved them. The workspace isn't touched.
    """
    from models.training.converters.converted_list import LIST, write_converted_list
    from models.training.converters.families import FAMILIES
    from models.training.data.dataset import converters_of
    from models.trials.lists import read_list

    if unknown := {family for method in methods for family in method.split("+")} - set(FAMILIES):
        message = f"'{min(unknown)}' isn't one of {', '.join(FAMILIES)}."
        raise click.BadParameter(message, param_hint="--method")
    with measuring.plain_errors():
        entries = read_list(listing)
        checks = write_converted_list(
            entries, methods or FAMILIES, converters_of(run), output, transcribe
        )
    rows = [["Method", "Cosine to source", "To target", "Target preferred, %", "Word errors, %"]]
    for check in checks:
        to_target = "-" if check.to_target is None else f"{check.to_target:.2f}"
        rates = map(measuring.percent, (check.prefers_target, check.word_error_rate))
        rows.append([check.method, f"{check.to_source:.2f}", to_target, *rates])
    measuring.echo_table(rows)
    click.echo(f"Wrote {output / LIST}", err=True)
