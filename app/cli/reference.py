"""`trident reference`."""

from pathlib import Path

import click

from app.cli.options import examiner_option, row_number, workspace_option
from app.errors import CaseworkError


@click.command()
@click.argument("name")
@click.argument("clip", type=row_number)
@click.option("--accept", is_flag=True, help="Let a clip that was set aside into the template.")
@click.option(
    "--natural",
    is_flag=True,
    help="Overrule the disguise detector. It needs --examiner and --reason.",
)
@click.option("--detector", is_flag=True, help="Take --natural back.")
@click.option("--reason", metavar="TEXT", default="", help="What is known of the clip's origin.")
@examiner_option
@workspace_option
def command(
    name: str,
    clip: int,
    accept: bool,
    natural: bool,
    detector: bool,
    reason: str,
    examiner: str,
    workspace: Path,
) -> None:
    """Accept a clip that was set aside, or overrule the disguise detector on one.

    CLIP is its number in `trident suspects NAME`. The ruling is logged, and reports state it.
    """
    if accept + natural + detector != 1:
        raise click.UsageError("Give one of --accept, --natural and --detector.")

    from app.cli import archive_lines, text_lines
    from app.cli.progress import progress_bar, say
    from app.enrol.rulings import accept_reference, overrule_disguise, withdraw_overruling
    from app.gallery.suspects import find_suspect, list_references
    from app.workspace import Workspace

    rule = accept_reference if accept else overrule_disguise if natural else withdraw_overruling
    with Workspace(workspace, create=False) as opened, progress_bar() as job:
        suspect = find_suspect(opened, name)
        if clip not in [each.id for each in list_references(opened, suspect.id)]:
            raise CaseworkError(
                f"{suspect.name} has no clip {clip}. `trident suspects NAME` lists the clips."
            )
        ruled = rule(opened, clip, examiner, reason, job)
    for line in (*text_lines.references([ruled.reference]), *map(archive_lines.hit, ruled.hits)):
        say(line)
    for note in ruled.notes:
        say(f"Warning: {note}", err=True)
