"""`trident reports`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from app.cli.options import json_option, workspace_option
from app.names import indented


@click.command()
@click.argument("case")
@json_option
@workspace_option
def command(case: str, as_json: bool, workspace: Path) -> None:
    """List the reports that were issued on a case, each with the SHA-256 of its PDF."""
    from app.issued_reports import list_reports, successors
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        issued = list_reports(opened, case)
    replaced_by = successors(issued)
    if not issued and not as_json:
        click.echo("No report has been issued on this case.")
    for report in issued:
        later = replaced_by.get(report.number)
        if as_json:
            more = {"issued_at": report.issued_at.isoformat(), "replaced_by": later}
            click.echo(json.dumps(asdict(report) | more))
            continue
        review = f"reviewed by {report.reviewer}" if report.reviewer else "not reviewed"
        status = f"replaced by report {later}" if later else "stands"
        click.echo(
            f"Report {report.number}, {report.issued_at:%Y-%m-%d %H:%M} UTC, on {report.scope}, "
            f"{review}: {status}\n  SHA-256 {report.sha256}"
        )
        if report.imported:
            click.echo("  It was issued from the workspace that the case came from.")
        if report.replaces:
            click.echo(f"  It replaces report {report.replaces}. {indented(report.reason)}")
