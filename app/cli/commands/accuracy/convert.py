"""`trident convert`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from app.cli.commands.accuracy import measuring
from app.cli.options import workspace_option
from app.cli.output.tables import figures

if TYPE_CHECKING:
    from models.training.converters.likeness import Likeness

_FOR_COMMAND = ("name", "jobs", "each", "per_speaker", "target_s", "timeout")
_MOST_LEFT_OUT = 0.1  # the share of the sources
_BARELY_MOVED = 0.85  # GE2E's cosine of a conversion with its source


@click.command()
@click.argument("listing", metavar="LIST", type=measuring.SOURCE)
@measuring.command_option
@click.option("--name", help="What the new list calls that converter.")
@measuring.jobs_option
@click.option(
    "--each", default=1, type=measuring.COUNT, help="Conversions of a source, to other targets."
)
@click.option(
    "--per-speaker", type=measuring.COUNT, metavar="N", help="Only each speaker's first N sources."
)
@click.option(
    "--target-seconds",
    "target_s",
    default=30,
    show_default=True,
    type=measuring.COUNT,
    help="The most of a target's speech that it is given.",
)
@measuring.timeout_option
@click.option(
    "--run",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Use Trident's own converters instead, from this --work folder of `trident train`.",
)
@click.option(
    "--method",
    "methods",
    multiple=True,
    help="With --run: a family, or two joined by +. May be repeated. The default is each family "
    "alone.",
)
@click.option(
    "--transcribe",
    default=0,
    type=click.IntRange(min=0),
    metavar="N",
    help="Check with Whisper that the English of N conversions is still understood.",
)
@click.option("-o", "--output", required=True, type=click.Path(file_okay=False, path_type=Path))
@workspace_option
def convert_command(
    listing: Path,
    template: str | None,
    run: Path | None,
    methods: tuple[str, ...],
    transcribe: int,
    output: Path,
    workspace: Path,
    **options: Any,
) -> None:
    """Convert the voices of a list, to train or test a model.

    --command converts an evaluation list's genuine probes, or a training list's genuine rows, to
    other speakers of that list. LIST may also be a folder of LibriSpeech or VoxCeleb. Run it again
    to resume. --run converts 20 s of each speaker's genuine probes to random training speakers.

    Both write OUTPUT/list.csv, and print how far a plain engine thinks that the voices moved. The
    workspace isn't touched.
    """
    if (template is None) == (run is None):
        raise click.UsageError("Give either --command or --run.")
    context = click.get_current_context()
    for option in context.command.params:
        given = context.get_parameter_source(option.name or "") != ParameterSource.DEFAULT
        if given and option.name in (_FOR_COMMAND if run else ("methods",)):
            raise click.UsageError(f"{option.opts[0]} goes with {'--command' if run else '--run'}.")
    with measuring.plain_errors():
        if run:
            _by_our_converters(listing, run, methods, transcribe, output)
        else:
            _by_command(listing, template or "", transcribe, output, **options)


def _by_command(
    listing: Path,
    template: str,
    transcribe: int,
    output: Path,
    name: str | None,
    timeout: int,
    **options: Any,
) -> None:
    from models.training.converters.command import Command

    if name is None:
        raise click.UsageError("--command needs a --name for the converter.")
    command = Command(template, timeout)  # before the slow imports, to refuse a mistake at once

    from models.training.converters.external import convert_list
    from models.training.converters.output_folder import LEFT_OUT

    options |= {"takes_target": command.takes_target, "transcribed": transcribe}
    done = convert_list(listing, command, name, output, **options)
    _show([done.likeness])
    notes = [f"Wrote {done.listing}, with {done.sources:,} sources and their conversions."]
    if done.training_list != done.listing:
        notes.append(f"`trident train` holds its speakers out, but reads {done.training_list}.")
    if done.likeness.to_source > _BARELY_MOVED:
        notes.append("The voices barely changed. Listen to some before you use them.")
    elif done.likeness.prefers_target is not None and done.likeness.prefers_target < 0.5:
        notes.append("Most conversions are nearer to their source than to their target.")
    measuring.say_notes(notes)
    if done.left_out:
        message = (
            f"{done.left_out:,} of {done.sources + done.left_out:,} sources were left out: see "
            f"{output / LEFT_OUT}. A rerun tries them again."
        )
        if done.left_out > _MOST_LEFT_OUT * (done.sources + done.left_out):
            raise click.ClickException(message)
        measuring.say_notes([message])


def _by_our_converters(
    listing: Path, run: Path, methods: Sequence[str], transcribe: int, output: Path
) -> None:
    from models.training.converters.converted_list import write_converted_list
    from models.training.converters.families import FAMILIES
    from models.training.converters.output_folder import LIST
    from models.training.data.dataset import converters_of
    from models.trials.lists import read_list

    if unknown := {family for method in methods for family in method.split("+")} - set(FAMILIES):
        message = f"'{min(unknown)}' isn't one of {', '.join(FAMILIES)}."
        raise click.BadParameter(message, param_hint="--method")
    entries = read_list(listing)
    _show(
        write_converted_list(entries, methods or FAMILIES, converters_of(run), output, transcribe)
    )
    click.echo(f"Wrote {output / LIST}", err=True)


def _show(checks: Sequence["Likeness"]) -> None:
    from models.evaluation.percentages import percent_cell

    header = "Method", "Cosine to source", "To target", "Target preferred, %", "Word errors, %"
    rows = []
    for check in checks:
        to_target = "-" if check.to_target is None else f"{check.to_target:.2f}"
        rates = map(percent_cell, (check.prefers_target, check.word_error_rate))
        rows.append([check.method, f"{check.to_source:.2f}", to_target, *rates])
    click.echo(figures(header, rows))
