"""`trident passphrase`."""

from pathlib import Path

import click

from app.cli.options import examiner_option, workspace_option


@click.command("passphrase")
@click.option(
    "--new-passphrase-file",
    "file",
    metavar="FILE",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Read the new passphrase from this file, instead of asking.",
)
@examiner_option
@workspace_option
def command(file: Path | None, examiner: str, workspace: Path) -> None:
    """Change the passphrase of an encrypted workspace."""
    from app.cli.passphrases import new_passphrase, read_passphrase
    from app.encryption import change_passphrase, check_encrypted
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        check_encrypted(opened)
        new = new_passphrase(read_passphrase(file) if file else None, "--new-passphrase-file")
        change_passphrase(opened, new, examiner)
    click.echo("The passphrase is changed. Earlier backups keep the old one.")
