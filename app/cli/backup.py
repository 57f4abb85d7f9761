"""`trident backup`."""

from pathlib import Path

import click

from app.cli.options import examiner_option, workspace_option
from app.names import printable


@click.command()
@click.argument("folder", metavar="NEW_FOLDER", type=click.Path(readable=False))
@click.option(
    "--despite-damage", is_flag=True, help="Copy a workspace that doesn't verify, as it is."
)
@examiner_option
@workspace_option
def command(folder: str, despite_damage: bool, examiner: str, workspace: Path) -> None:
    """Copy the workspace and verify the copy. Others may go on working meanwhile."""
    if not folder.strip():
        raise click.UsageError("The backup's name is empty.")

    from app.backup import back_up
    from app.cli.progress import progress_bar
    from app.outcome import counted
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened, progress_bar() as job:
        made = back_up(opened, Path(folder), job, examiner=examiner, despite_damage=despite_damage)
    state = f"has {counted(made.damages, 'damage')}" if made.damages else "verifies"
    click.echo(f"The backup is saved as {printable(str(made.folder))}, and {state}.")
    click.echo(
        f"It holds the database and {counted(made.evidence_files, 'evidence file')}, "
        f"{made.size_bytes / 1024**2:,.1f} MB, {'' if made.encrypted else 'not '}encrypted."
    )
    click.echo(f"SHA-256 of its backup.json: {made.sha256}")
