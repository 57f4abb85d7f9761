"""`trident export`."""

from pathlib import Path

import click

from app.cli.options import overwrite_option, top_option, workspace_option
from app.cli.signing import signer_option
from app.names import printable


@click.command()
@click.argument("case", required=False)
@click.option("--batch", type=int, metavar="N", help="Export this batch instead of a case.")
@click.option(
    "-o",
    "--output",
    metavar="FILE.csv|FILE.json",
    required=True,
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Where to write it. An earlier export of this case there is replaced.",
)
@overwrite_option
@top_option
@signer_option
@workspace_option
def command(
    case: str | None, batch: int | None, output: Path, overwrite: bool, top: int, workspace: Path
) -> None:
    """Write the searches of a case or a batch as CSV or JSON."""
    if (case is None) == (batch is None):
        raise click.UsageError("Give either a CASE or --batch N.")

    from app.batches.export import export_batch, export_case
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        if batch is not None:
            export_batch(opened, batch, output.expanduser(), top, overwrite=overwrite)
        if case is not None:
            export_case(opened, case, output.expanduser(), top, overwrite=overwrite)
    click.echo(f"The export is saved as {printable(str(output))}")
