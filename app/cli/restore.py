"""`trident restore`."""

from pathlib import Path

import click

from app.cli.options import examiner_option, workspace_option
from app.names import printable


@click.command()
@click.argument("backup", type=click.Path(readable=False, path_type=Path))
@click.option(
    "--set-aside", is_flag=True, help="If a workspace is already there, rename it and keep it."
)
@click.option(
    "--erasures-from",
    metavar="FOLDER",
    multiple=True,
    type=click.Path(readable=False, path_type=Path),
    help="The workspace that was backed up, if it has moved since.",
)
@examiner_option
@workspace_option
def command(
    backup: Path, set_aside: bool, erasures_from: tuple[Path, ...], examiner: str, workspace: Path
) -> None:
    """Check a backup, and make it the workspace. Nothing is ever overwritten.

    Whoever has been erased since the backup stays erased.
    """
    from app.backup import restore
    from app.cli.progress import progress_bar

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
        f"The backup of {restored.backup.made_at:%Y-%m-%d %H:%M:%S} UTC is restored as "
        f"{printable(str(restored.folder))}"
    )
    click.echo(f"SHA-256 of its backup.json: {restored.backup.sha256}")
    for note in restored.notes:
        click.echo(f"Note: {printable(note)}")
