"""`trident archive`."""

import json
from pathlib import Path

import click

from app.cli.options import json_option, workspace_option


@click.command()
@json_option
@workspace_option
def command(as_json: bool, workspace: Path) -> None:
    """List the calls that matched nobody."""
    from app.cases.archive import list_archive
    from app.cli import json_lines, text_lines
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        calls = list_archive(opened)
    items = map(json_lines.archived_call, calls)
    for line in map(json.dumps, items) if as_json else text_lines.archive(calls):
        click.echo(line)
