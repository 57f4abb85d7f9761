"""`trident links`."""

import json
from pathlib import Path

import click

from app.cli.options import json_option, rate_option, workspace_option


@click.command()
@rate_option("--false-link-rate", "How often a call may be linked with someone else's")
@json_option
@workspace_option
def command(false_link_rate: float, as_json: bool, workspace: Path) -> None:
    """Group the archived calls that seem to share a speaker."""
    from app.cases.links import link_calls
    from app.cli import archive_lines
    from app.cli.progress import progress_bar
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened, progress_bar() as job:
        linking = link_calls(opened, false_link_rate, job)
    if as_json:
        click.echo(json.dumps(archive_lines.linking_json(linking)))
    else:
        click.echo("\n".join(archive_lines.linking(linking)))
