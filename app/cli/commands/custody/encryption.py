"""`trident encrypt` and `passphrase`."""

from pathlib import Path

import click

from app.cli.options import FILE, examiner_option, workspace_option
from app.cli.output import progress_bar


@click.command()
@click.option("--new", is_flag=True, help="Start a workspace that is encrypted from the first.")
@examiner_option
@workspace_option
@click.pass_context
def encrypt_command(context: click.Context, new: bool, examiner: str, workspace: Path) -> None:
    """Encrypt the workspace's database and evidence under a passphrase.

    It needs room for a second copy while it runs, and can be interrupted. Nothing can open the
    workspace without the passphrase.
    """
    from app.cli.options.passphrases import new_passphrase, passphrases_of
    from app.encryption import encrypt, is_encrypted
    from app.errors import CaseworkError
    from app.names import printable
    from app.outcome.numbers import counted
    from app.workspace import Workspace
    from database.store import DATABASE

    def chosen() -> str:
        return new_passphrase(passphrases_of(context).given(), "--passphrase-file")

    if is_encrypted(workspace):
        Workspace(workspace, create=False).close()  # finishes an encryption that was killed
        click.echo(
            f"{workspace} is already encrypted. `trident passphrase` changes the passphrase."
        )
        return
    if new:
        if (workspace.expanduser() / DATABASE).exists():
            raise CaseworkError(f"{workspace} is a workspace already. Leave out --new.")
        Workspace(workspace, passphrase=chosen()).close()
        click.echo(f"Started an encrypted workspace in {workspace}.")
    else:
        passphrases_of(context).expects_plain = True
        with Workspace(workspace, create=False) as opened:
            opened.store.check_writable()
            passphrase = chosen()
            with progress_bar() as job:
                done = encrypt(opened, passphrase, job, examiner)
        click.echo(f"Encrypted the database and {counted(done.files, 'evidence file')}.")
        for path in done.left_plain:
            click.echo(f"Left as it is, and not encrypted: {printable(str(path))}")
        click.echo("Earlier backups and exports, and the files that you imported, are still plain.")
    click.echo("Keep the passphrase safe: without it, nothing can open the workspace.")


@click.command()
@click.option(
    "--new-passphrase-file",
    "file",
    metavar="FILE",
    type=FILE,
    help="Read the new passphrase from this file, instead of asking.",
)
@examiner_option
@workspace_option
def passphrase_command(file: Path | None, examiner: str, workspace: Path) -> None:
    """Change the passphrase of an encrypted workspace."""
    from app.cli.options.passphrases import new_passphrase, read_passphrase
    from app.encryption import change_passphrase, check_encrypted
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        check_encrypted(opened)
        new = new_passphrase(read_passphrase(file) if file else None, "--new-passphrase-file")
        change_passphrase(opened, new, examiner)
    click.echo("The passphrase is changed. Earlier backups keep the old one.")
