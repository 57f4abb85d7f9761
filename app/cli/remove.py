"""`trident remove`."""

from pathlib import Path

import click

from app.cli.options import workspace_option
from app.cli.signing import signer_option
from app.errors import CaseworkError


@click.command()
@click.argument("name")
@click.option(
    "--clip",
    metavar="NUMBER",
    type=int,
    help="Remove only this reference, as `trident suspects NAME` numbers it.",
)
@click.option("--yes", "-y", is_flag=True, help="Don't ask for confirmation.")
@signer_option
@workspace_option
def command(name: str, clip: int | None, yes: bool, workspace: Path) -> None:
    """Take a suspect or one clip out of the gallery.

    Earlier searches read as before, and the evidence files are kept: `trident erase` deletes them.
    """
    from app.gallery.suspects import find_suspect, list_references, remove_reference, remove_suspect
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        suspect = find_suspect(opened, name)
        clips = {each.id: each.recording.name for each in list_references(opened, suspect.id)}
        if clip is not None and clip not in clips:
            raise CaseworkError(
                f"{suspect.name} has no clip {clip}. `trident suspects NAME` lists the clips."
            )
        what = suspect.name if clip is None else f"{clips[clip]} of {suspect.name}"
        if not yes:
            click.confirm(f"Remove {what} from the gallery?", abort=True, err=True)
        if clip is None:
            remove_suspect(opened, suspect.id)
        else:
            remove_reference(opened, clip)
    click.echo(f"Removed {what} from the gallery.")
