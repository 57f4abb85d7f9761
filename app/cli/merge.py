"""`trident merge`."""

from pathlib import Path

import click

from app.cli.options import examiner_option, workspace_option


@click.command()
@click.argument("name")
@click.option("--into", metavar="NAME", required=True, help="The suspect who remains.")
@click.option("--yes", "-y", is_flag=True, help="Don't ask for confirmation.")
@examiner_option
@workspace_option
def command(name: str, into: str, yes: bool, examiner: str, workspace: Path) -> None:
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
