"""`trident batch` and `batches`."""

import sys
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from app.cli.options import (
    case_option,
    closed_set_option,
    examiner_option,
    json_option,
    rate_option,
    top_option,
    workspace_option,
)
from app.cli.options.parts import raw_options, to_raw
from app.cli.options.wildcards import Files
from app.cli.output import progress_bar, say


@click.command()
@click.argument(
    "paths", metavar="[FOLDER|CALL]...", nargs=-1, cls=Files, type=click.Path(readable=False)
)
@click.option("--resume", type=int, metavar="N", help="Search what still waits in batch N.")
@click.option("--retry", type=int, metavar="N", help="Resume batch N, with its failed files too.")
@case_option
@examiner_option
@closed_set_option
@rate_option("--false-lead-rate", "How often a call with nobody enrolled may give a lead")
@raw_options
@top_option
@json_option
@workspace_option
@click.pass_context
def batch_command(
    context: click.Context,
    paths: tuple[str, ...],
    resume: int | None,
    retry: int | None,
    raw_format: str | None,
    raw_rate: int | None,
    raw_channels: int | None,
    top: int,
    as_json: bool,
    workspace: Path,
    **settings: Any,
) -> None:
    """Search many calls in a queue that survives an interruption."""
    raw = to_raw(raw_format, raw_rate, raw_channels)
    if bool(paths) + (resume is not None) + (retry is not None) != 1:
        raise click.UsageError("Give calls or folders, or --resume N, or --retry N.")
    if not all(path.strip() for path in paths):  # an unset variable; Path("") is the current folder
        raise click.UsageError("A folder's name is empty.")
    if not paths and set(map(context.get_parameter_source, settings)) != {ParameterSource.DEFAULT}:
        raise click.UsageError("A batch keeps its case, examiner and kind of search.")
    if raw and resume is not None:
        raise click.UsageError("A raw format goes with new files, or with --retry.")

    from app.batches.queue import add_batch, get_batch, retry_failed
    from app.batches.running import run_batch
    from app.cli.output.batches import show_summary
    from app.identify import SearchOptions
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        if resume is not None:
            batch = get_batch(opened, resume)
        elif retry is not None:
            batch = retry_failed(opened, retry, raw)
        else:
            options = SearchOptions(**settings, keep=top or None)
            batch = add_batch(opened, [Path(path) for path in paths], options, raw)
        if batch.waiting:
            say(
                f"Batch {batch.id}: {batch.waiting:,} of {batch.size:,} to search. "
                f"After an interruption, run: trident batch --resume {batch.id}",
                err=True,
            )
        with progress_bar() as job:
            for _ in run_batch(opened, batch.id, job):
                pass
        show_summary(opened, batch.id, top, as_json)
        sys.exit(1 if get_batch(opened, batch.id).failed else 0)


_ORDERS = ("file", "outcome", "suspect", "score", "threshold", "voices", "speech", "disguise")


@click.command()
@click.argument("batch", metavar="[N]", type=int, required=False)
@click.option(
    "--sort",
    type=click.Choice(_ORDERS, case_sensitive=False),
    help="Sort the summary by this column, a figure's highest first.",
)
@top_option
@json_option
@workspace_option
def batches_command(
    batch: int | None, sort: str | None, top: int, as_json: bool, workspace: Path
) -> None:
    """List the batches, or show the summary of one."""
    if sort and batch is None:
        raise click.UsageError("--sort needs the number of a batch.")

    from app.cli.output.batches import show_batches, show_summary
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        if batch is None:
            show_batches(opened, as_json)
        else:
            show_summary(opened, batch, top, as_json, sort)
