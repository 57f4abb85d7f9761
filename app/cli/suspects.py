"""`trident suspects`."""

import json
from pathlib import Path

import click

from app.cli.options import json_option, workspace_option


@click.command()
@click.argument("name", required=False)
@click.option(
    "--removed", is_flag=True, help="List those who were removed or imported, and aren't erased."
)
@json_option
@workspace_option
def command(name: str | None, as_json: bool, workspace: Path, removed: bool = False) -> None:
    """List the suspects, or the reference clips of one."""
    if removed and name is not None:
        raise click.UsageError("Give a name or --removed, not both.")

    from app.cli import json_lines, text_lines
    from app.gallery.confusion import easily_confused
    from app.gallery.suspects import find_suspect, former_names, list_references, list_suspects
    from app.privacy.subjects import list_removed
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        if removed:
            items = [{"id": each.id, "name": each.name} for each in list_removed(opened)]
            text = [str(item["name"]) for item in items] or ["Nobody has been removed."]
        elif name is None:
            suspects = list_suspects(opened)
            items, text = [*map(json_lines.suspect, suspects)], [*text_lines.suspects(suspects)]
        else:
            suspect = find_suspect(opened, name)
            references = list_references(opened, suspect.id)
            confusion = easily_confused(opened, suspect.id)
            rivals = {
                "easily_confused_with": [r.name for r in confusion.rivals] if confusion else []
            }
            items = [json_lines.reference(each) | rivals for each in references]
            text = [*text_lines.references(references), *([confusion.note] if confusion else [])]
            if former := former_names(opened, suspect.id):
                text.append(f"Formerly: {', '.join(former)}.")
    for line in map(json.dumps, items) if as_json else text:
        click.echo(line)
