"""`trident report`."""

from functools import partial
from pathlib import Path

import click

from app.cli.options import checked_by, overwrite_option, workspace_option
from app.names import clean_name, printable


@click.command()
@click.argument("case", callback=checked_by(partial(clean_name, of="case")))
@click.option(
    "-o",
    "--output",
    metavar="FILE.pdf",
    required=True,
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Where to write it. An earlier report of this case there is replaced.",
)
@click.option(
    "--search",
    metavar="RECORD",
    type=int,
    help="Report only this search of the case, by its record number.",
)
@click.option(
    "--reviewer",
    metavar="NAME",
    default="",
    help="Who has reviewed it. Without one, it says that it is not reviewed.",
)
@click.option(
    "--amendment", metavar="WHY", default="", help="Why it replaces the case's earlier report."
)
@click.option("--include", metavar="NAME", multiple=True, help="Don't mask this suspect.")
@click.option("--draft", is_flag=True, help="Give it no number, and let the earlier report stand.")
@overwrite_option
@workspace_option
def command(
    case: str,
    output: Path,
    search: int | None,
    workspace: Path,
    reviewer: str = "",
    amendment: str = "",
    draft: bool = False,
    include: tuple[str, ...] = (),
    overwrite: bool = False,
) -> None:
    """Write the PDF report on a case. It replaces the one that was issued before."""
    from app.cases.issued_reports import ReportOptions
    from app.cli.progress import progress_bar
    from app.report import write_report
    from app.workspace import Workspace

    options = ReportOptions(reviewer, amendment, draft, include)
    with Workspace(workspace, create=False) as opened, progress_bar() as job:
        written = write_report(
            opened, case, output.expanduser(), job, search, options, overwrite=overwrite
        )
    click.echo(f"The report is saved as {printable(str(output))}")
    if issued := written.issued:
        replacing = f", and replaces report {issued.replaces}" if issued.replaces else ""
        click.echo(f"It is report {issued.number}{replacing}. SHA-256 {issued.sha256}", err=True)
    for warning in written.warnings:
        click.echo(f"Warning: {printable(warning)}", err=True)
