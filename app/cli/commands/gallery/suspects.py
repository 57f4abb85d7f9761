"""`trident suspects`, `reference`, `remove`, `rename` and `merge`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from app.cli.commands.updating import update_findings
from app.cli.options import (
    examiner_option,
    json_option,
    row_number,
    signer_option,
    workspace_option,
    yes_option,
)
from app.cli.output import echo_listing, progress_bar, say, warn
from app.errors import CaseworkError

if TYPE_CHECKING:
    from app.records import Suspect
    from app.workspace import Workspace


@click.command()
@click.argument("name", required=False)
@click.option(
    "--removed", is_flag=True, help="List those who were removed or imported, and aren't erased."
)
@json_option
@workspace_option
def suspects_command(name: str | None, as_json: bool, workspace: Path, removed: bool) -> None:
    """List the suspects, or the reference clips of one."""
    if removed and name is not None:
        raise click.UsageError("Give a name or --removed, not both.")

    from app.cli.output import listings
    from app.gallery.confusion import easily_confused
    from app.gallery.suspects import find_suspect, former_names, list_references, list_suspects
    from app.outcome import json_lines
    from app.privacy.subjects import list_removed
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        if removed:
            people = list_removed(opened)
            items = [{"id": each.id, "name": each.name} for each in people]
            numbered = (f"{each.id}  {each.name}" for each in people)
            echo_listing(as_json, items, numbered, "Nobody has been removed.")
        elif name is None:
            suspects = list_suspects(opened)
            lines = [] if as_json else listings.suspects(suspects)  # slow for a large gallery
            echo_listing(as_json, map(json_lines.suspect, suspects), lines, "Nobody is enrolled.")
        else:
            suspect = find_suspect(opened, name)
            references = list_references(opened, suspect.id)
            confusion = easily_confused(opened, suspect.id)
            rivals = [each.name for each in confusion.rivals] if confusion else []
            items = [json_lines.reference(r) | {"easily_confused_with": rivals} for r in references]
            lines = [*listings.references(references), *([confusion.note] if confusion else [])]
            if former := former_names(opened, suspect.id):
                lines.append(f"Formerly: {', '.join(former)}.")
            echo_listing(as_json, items, lines)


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

    from app.cli.output import listings
    from app.enrol.rulings import accept_reference, overrule_disguise, withdraw_overruling
    from app.gallery.suspects import find_suspect
    from app.workspace import Workspace

    rule = accept_reference if accept else overrule_disguise if natural else withdraw_overruling
    with Workspace(workspace, create=False) as opened, progress_bar() as job:
        suspect = find_suspect(opened, name)
        _clip_name(opened, suspect, clip)
        ruled = rule(opened, clip, examiner, reason, job)
    say("\n".join([*listings.references([ruled.reference]), *map(listings.hit, ruled.hits)]))
    warn(ruled.notes)


@click.command()
@click.argument("name")
@click.option(
    "--clip", metavar="NUMBER", type=int, help="Only this clip, as `trident suspects` numbers it."
)
@yes_option
@signer_option
@workspace_option
def remove_command(name: str, clip: int | None, yes: bool, workspace: Path) -> None:
    """Take a suspect or one clip out of the gallery.

    Earlier searches read as before, and the evidence files are kept: `trident erase` deletes them.
    """
    from app.gallery.suspects import find_suspect, remove_reference, remove_suspect
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        suspect = find_suspect(opened, name)
        what = suspect.name
        if clip is not None:
            what = f"{_clip_name(opened, suspect, clip)} of {what}"
        if not yes:
            click.confirm(f"Remove {what} from the gallery?", abort=True, err=True)
        if clip is None:
            remove_suspect(opened, suspect.id)
        else:
            remove_reference(opened, clip)
        update_findings(opened, suspect_id=suspect.id)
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
@yes_option
@examiner_option
@workspace_option
def merge_command(name: str, into: str, yes: bool, examiner: str, workspace: Path) -> None:
    """Merge two suspects who are one person. It can't be undone."""
    from app.gallery.suspects import find_suspect, merge_caution, merge_suspects
    from app.outcome.numbers import counted
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        merged, kept = find_suspect(opened, name), find_suspect(opened, into)
        if caution := merge_caution(opened, merged.id, kept.id):
            click.echo(f"Warning: {caution}", err=True)
        if not yes and merged.id != kept.id:
            click.confirm(f"Merge {merged.name} into {kept.name} for good?", abort=True, err=True)
        kept = merge_suspects(opened, merged.id, kept.id, examiner)
        update_findings(opened, suspect_id=kept.id)
    references = counted(kept.reference_count, "reference")
    click.echo(f"Merged {merged.name} into {kept.name}, who now has {references}.")
    if kept.set_aside_count:
        aside = counted(kept.set_aside_count, "clip")
        click.echo(f"Set aside, as unlike the others: {aside}. `trident suspects NAME` lists them.")


def _clip_name(workspace: "Workspace", suspect: "Suspect", clip: int) -> str:
    """Raises `CaseworkError` if the clip is not this suspect's."""
    from app.gallery.suspects import list_references

    for reference in list_references(workspace, suspect.id):
        if reference.id == clip:
            return reference.recording.name
    raise CaseworkError(
        f"{suspect.name} has no clip {clip}. `trident suspects NAME` lists the clips."
    )
