"""`trident bundle`."""

from pathlib import Path

import click

from app.cli.commands.cases.senders import COMMANDS
from app.cli.commands.starting import open_or_start
from app.cli.options import (
    FILE,
    PATH,
    case_name,
    examiner_option,
    include_option,
    output_option,
    overwrite_option,
    workspace_option,
)
from app.cli.output import progress_bar
from app.names import printable

_passphrase_option = click.option(
    "--bundle-passphrase-file",
    "file",
    metavar="FILE",
    type=FILE,
    help="Read the bundle's own passphrase from this file, instead of asking.",
)


@click.group("bundle", commands=COMMANDS)
@workspace_option
def bundle_command(workspace: Path) -> None:
    """Hand a case to another workspace, as one file."""


@bundle_command.command("export")
@click.argument("case", callback=case_name)
@output_option(
    "FILE.tridentcase", "Where to write it. An earlier bundle of this case there is replaced."
)
@overwrite_option
@include_option
@click.option("--encrypt", is_flag=True, help="Encrypt it under a passphrase of its own.")
@_passphrase_option
@click.option("--plain", is_flag=True, help="Leave it readable, though the workspace is encrypted.")
@examiner_option
@workspace_option
def export_(
    case: str,
    output: Path,
    overwrite: bool,
    include: tuple[str, ...],
    encrypt: bool,
    file: Path | None,
    plain: bool,
    examiner: str,
    workspace: Path,
) -> None:
    """Write a case's recordings and results. Suspects who aren't involved are masked."""
    if plain and (encrypt or file):
        raise click.UsageError("A bundle can't be both --plain and encrypted.")

    from app.bundles import export_case
    from app.cli.options.passphrases import new_passphrase, read_passphrase
    from app.outcome.numbers import counted
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        passphrase = read_passphrase(file) if file else None
        if encrypt:
            passphrase = new_passphrase(passphrase, "--bundle-passphrase-file")
        with progress_bar() as job:
            made = export_case(
                opened,
                case,
                output.expanduser(),
                job,
                passphrase=passphrase,
                plain=plain,
                examiner=examiner,
                include=include,
                overwrite=overwrite,
            )
    state = "encrypted" if made.encrypted else "not encrypted"
    click.echo(f"The bundle is saved as {printable(str(output))}, {state}.")
    click.echo(f"SHA-256: {made.sha256}")
    if made.fingerprint:
        click.echo(f"Signed with the fingerprint {made.fingerprint}")
    click.echo(f"Involved, with their references: {', '.join(made.involved) or 'nobody'}")
    click.echo(f"Masked: {counted(made.masked, 'suspect')}")
    for note in made.notes:
        click.echo(f"Note: {note}")


@bundle_command.command("import")
@click.argument("bundle", type=PATH)
@click.option("--as", "name", metavar="NAME", callback=case_name, help="The case's name here.")
@_passphrase_option
@examiner_option
@workspace_option
def import_(
    bundle: Path, name: str | None, file: Path | None, examiner: str, workspace: Path
) -> None:
    """Check a bundle, say who signed it, and store its case. Nobody joins the gallery."""
    from app.bundles import BundleLocked, check_bundle, import_case
    from app.cli.options.passphrases import read_passphrase, typed
    from app.outcome.numbers import counted
    from database.store import DATABASE

    path, passphrase = bundle.expanduser(), read_passphrase(file) if file else None
    new = not (workspace.expanduser() / DATABASE).exists()
    try:
        check_bundle(path, passphrase, whole=new)  # a refused bundle leaves no new workspace
    except BundleLocked as error:
        if file or not (passphrase := typed(f"Passphrase of {printable(path.name)}")):
            raise BundleLocked(f"{error} It goes in --bundle-passphrase-file.") from None
        check_bundle(path, passphrase, whole=new)
    with open_or_start(workspace) as opened, progress_bar() as job:
        taken = import_case(opened, path, job, name=name, passphrase=passphrase, examiner=examiner)
    click.echo(
        f"Imported as the case {taken.case}: "
        f"{counted(taken.searches, 'search')}, "
        f"{counted(taken.comparisons, 'comparison')} and "
        f"{counted(taken.evidence_files, 'evidence file')}."
    )
    click.echo(taken.origin.sender.sentence)
    click.echo(f"SHA-256: {taken.origin.bundle_sha256}")
    if taken.involved:
        click.echo(f"Kept with the case, and not in the gallery: {', '.join(taken.involved)}")
    for note in taken.notes:
        click.echo(f"Note: {note}")
