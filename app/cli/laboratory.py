"""`trident laboratory`."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import click

from app.cli.options import examiner_option, json_option, workspace_option


@click.command()
@click.option("--name", metavar="TEXT", help="The laboratory's name.")
@click.option("--address", metavar="TEXT", help="Its postal address.")
@click.option("--contact", metavar="TEXT", help="A telephone number or e-mail address.")
@examiner_option
@json_option
@workspace_option
def command(examiner: str, as_json: bool, workspace: Path, **given: str | None) -> None:
    """Show or set the laboratory that reports name. An empty TEXT clears a detail."""
    from app.workspace import Workspace
    from app.workspace.laboratory import laboratory, set_laboratory

    changes = {detail: text for detail, text in given.items() if text is not None}
    with Workspace(workspace, create=bool(changes)) as opened:
        details = laboratory(opened)
        if changes:
            details = set_laboratory(opened, replace(details, **changes), examiner)
    lines = (
        f"{name.capitalize()}: {text or 'not recorded'}" for name, text in asdict(details).items()
    )
    click.echo(json.dumps(asdict(details)) if as_json else "\n".join(lines))
