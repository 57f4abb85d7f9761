"""`trident backup` and `restore`."""

from pathlib import Path

import click

from app.cli.options import PATH, examiner_option, workspace_option
from app.cli.output import progress_bar
from app.names import printable


@click.command()
@click.argument("folder", metavar="NEW_FOLDER", type=click.Path(readable=False))
@click.option(
    "--despite-damage", is_flag=True, help="Copy a workspace that doesn't verify, as it is."
)
@examiner_option
@workspace_option
def backup_command(folder: str, despite_damage: bool, examiner: str, workspace: Path) -> None:
    """Copy the workspace and verify the copy. Others may go on working meanwhile."""
    if not folder.strip():
        raise click.UsageError("The backup's name is empty.")

    from app.backup import back_up
    from app.outcome.numbers import counted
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


@click.command()
@click.argument("backup", type=PATH)
@click.option(
    "--set-aside", is_flag=True, help="If a workspace is already there, rename it and keep it."
)
@click.option(
    "--erasures-from",
    metavar="FOLDER",
    multiple=True,
    type=PATH,
    help="The workspace that was backed up, if it has moved since.",
)
@examiner_option
@workspace_option
def restore_command(
    backup: Path, set_aside: bool, erasures_from: tuple[Path, ...], examiner: str, workspace: Path
) -> None:
    """Check a backup, and make it the workspace. Nothing is ever overwritten.

    Whoever has been erased since the backup stays erased.
    """
    from app.backup import restore
    from app.outcome.numbers import utc_to_second

    with progress_bar() as job:
        restored = restore(
            backup,
            workspace,
            job,
            set_aside=set_aside,
            examiner=examiner,
            erasures_from=erasures_from,
        )
    click.echo(
        f"The backup of {utc_to_second(restored.backup.made_at)} is restored as "
        f"{printable(str(restored.folder))}"
    )
    click.echo(f"SHA-256 of its backup.json: {restored.backup.sha256}")
    for note in restored.notes:
        click.echo(f"Note: {printable(note)}")
