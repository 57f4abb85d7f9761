"""`trident reports`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from app.cli.options import json_option, overwrite_option, row_number, workspace_option
from app.cli.signing import signer_option
from app.names import indented, printable


@click.command()
@click.argument("case")
@click.option(
    "--save", metavar="N", type=row_number, help="Write report N again, as it was issued."
)
@click.option(
    "-o",
    "--output",
    metavar="FILE.pdf",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Where to write it.",
)
@overwrite_option
@signer_option
@json_option
@workspace_option
def command(
    case: str,
    save: int | None,
    output: Path | None,
    overwrite: bool,
    as_json: bool,
    workspace: Path,
) -> None:
    """List the reports that were issued on a case, each with the SHA-256 of its PDF.

    The workspace keeps each PDF, and --save writes one again.
    """
    if (save is None) != (output is None):
        raise click.UsageError("Give --save N together with -o FILE.pdf.")

    from app.cases.issued_reports import list_reports, successors
    from app.output.kept_reports import kept_reports, save_report
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        if save and output:
            sha256 = save_report(opened, case, save, output.expanduser(), overwrite=overwrite)
            saved = {"number": save, "output": str(output), "sha256": sha256}
            words = f"Report {save} is saved as {printable(str(output))}\n  SHA-256 {sha256}"
            click.echo(json.dumps(saved) if as_json else words)
            return
        issued, kept = list_reports(opened, case), kept_reports(opened, case)
    replaced_by = successors(issued)
    if not issued and not as_json:
        click.echo("No report has been issued on this case.")
    for report in issued:
        later = replaced_by.get(report.number)
        if as_json:
            more = {"issued_at": report.issued_at.isoformat(), "replaced_by": later}
            click.echo(json.dumps(asdict(report) | more | {"kept": report.number in kept}))
            continue
        review = f"reviewed by {report.reviewer}" if report.reviewer else "not reviewed"
        status = f"replaced by report {later}" if later else "stands"
        click.echo(
            f"Report {report.number}, {report.issued_at:%Y-%m-%d %H:%M} UTC, on {report.scope}, "
            f"{review}: {status}\n  SHA-256 {report.sha256}"
        )
        if report.imported:
            click.echo("  It was issued from the workspace that the case came from.")
        if report.number not in kept:
            click.echo("  The workspace holds no copy of it.")
        if report.replaces:
            click.echo(f"  It replaces report {report.replaces}. {indented(report.reason)}")
