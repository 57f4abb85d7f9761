"""`trident suspects`, `reference`, `remove`, `rename` and `merge`."""

import json
from pathlib import Path

import click

from app.cli.options import (
    examiner_option,
    json_option,
    row_number,
    signer_option,
    workspace_option,
)
from app.errors import CaseworkError


@click.command()
@click.argument("name", required=False)
@click.option(
    "--removed", is_flag=True, help="List those who were removed or imported, and aren't erased."
)
@json_option
@workspace_option
def suspects_command(
    name: str | None, as_json: bool, workspace: Path, removed: bool = False
) -> None:
    """List the suspects, or the reference clips of one."""
    if removed and name is not None:
        raise click.UsageError("Give a name or --removed, not both.")

    from app.cli.output import text_lines
    from app.gallery.confusion import easily_confused
    from app.gallery.suspects import find_suspect, former_names, list_references, list_suspects
    from app.outcome import json_lines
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
def reference_command(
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

    from app.cli.output import archive_lines, text_lines
    from app.cli.output.progress import progress_bar, say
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
def remove_command(name: str, clip: int | None, yes: bool, workspace: Path) -> None:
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


@click.command()
@click.argument("name")
@click.argument("new_name")
@examiner_option
@workspace_option
def rename_command(name: str, new_name: str, examiner: str, workspace: Path) -> None:
    """Give a suspect another name. Earlier searches keep the old one."""
    from app.gallery.suspects import find_suspect, rename_suspect
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        suspect = find_suspect(opened, name)
        renamed = rename_suspect(opened, suspect.id, new_name, examiner)
    click.echo(f"{suspect.name} is now called {renamed.name}.")


@click.command()
@click.argument("name")
@click.option("--into", metavar="NAME", required=True, help="The suspect who remains.")
@click.option("--yes", "-y", is_flag=True, help="Don't ask for confirmation.")
@examiner_option
@workspace_option
def merge_command(name: str, into: str, yes: bool, examiner: str, workspace: Path) -> None:
    """Merge two suspects who are one person. It can't be undone."""
    from app.gallery.suspects import find_suspect, merge_caution, merge_suspects
    from app.outcome import counted
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        merged, kept = find_suspect(opened, name), find_suspect(opened, into)
        if caution := merge_caution(opened, merged.id, kept.id):
            click.echo(f"Warning: {caution}", err=True)
        if not yes and merged.id != kept.id:
            click.confirm(f"Merge {merged.name} into {kept.name} for good?", abort=True, err=True)
        kept = merge_suspects(opened, merged.id, kept.id, examiner)
    references = counted(kept.reference_count, "reference")
    click.echo(f"Merged {merged.name} into {kept.name}, who now has {references}.")
    if kept.set_aside_count:
        aside = counted(kept.set_aside_count, "clip")
        click.echo(f"Set aside, as unlike the others: {aside}. `trident suspects NAME` lists them.")
