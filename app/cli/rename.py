"""`trident rename`."""

from pathlib import Path

import click

from app.cli.options import examiner_option, workspace_option


@click.command()
@click.argument("name")
@click.argument("new_name")
@examiner_option
@workspace_option
def command(name: str, new_name: str, examiner: str, workspace: Path) -> None:
    """Give a suspect another name. Earlier searches keep the old one."""
    from app.gallery.suspects import find_suspect, rename_suspect
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        suspect = find_suspect(opened, name)
        renamed = rename_suspect(opened, suspect.id, new_name, examiner)
    click.echo(f"{suspect.name} is now called {renamed.name}.")
