"""`trident encrypt`."""

from pathlib import Path

import click

from app.cli.options import examiner_option, workspace_option


@click.command("encrypt")
@click.option("--new", is_flag=True, help="Start a workspace that is encrypted from the first.")
@examiner_option
@workspace_option
@click.pass_context
def command(context: click.Context, new: bool, examiner: str, workspace: Path) -> None:
    """Encrypt the workspace's database and evidence under a passphrase.

    It needs room for a second copy while it runs, and can be interrupted. Nothing can open the
    workspace without the passphrase.
    """
    from app.cli.passphrases import new_passphrase, passphrases_of
    from app.cli.progress import progress_bar
    from app.encryption import encrypt, is_encrypted
    from app.errors import CaseworkError
    from app.names import printable
    from app.outcome import counted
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
