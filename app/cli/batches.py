"""`trident batches`."""

from pathlib import Path

import click

from app.cli.options import json_option, top_option, workspace_option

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
def command(batch: int | None, sort: str | None, top: int, as_json: bool, workspace: Path) -> None:
    """List the batches, or show the summary of one."""
    if sort and batch is None:
        raise click.UsageError("--sort needs the number of a batch.")

    from app.cli.batch_lines import show_batches, show_summary
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        if batch is None:
            show_batches(opened, as_json)
        else:
            show_summary(opened, batch, top, as_json, sort)
