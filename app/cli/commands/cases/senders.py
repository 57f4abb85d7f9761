"""`trident bundle key`, `senders`, `trust` and `forget`."""

from pathlib import Path

import click

from app.cli.options import examiner_option, json_option, workspace_option
from app.cli.output import echo_listing


@click.command()
@click.option("--renew", is_flag=True, help="Replace the key, if someone else may have it.")
@examiner_option
@workspace_option
def key(renew: bool, examiner: str, workspace: Path) -> None:
    """Print the fingerprint of the key that signs this workspace's bundles."""
    from app.bundles import own_fingerprint, renew_key
    from app.errors import CaseworkError
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        fingerprint = renew_key(opened, examiner) if renew else own_fingerprint(opened)
    if fingerprint is None:
        raise CaseworkError("The workspace has no signing key. Make it writable, and use --renew.")
    click.echo(fingerprint)


@click.command()
@json_option
@workspace_option
def senders(as_json: bool, workspace: Path) -> None:
    """List the senders whose fingerprints this workspace knows."""
    from app.bundles import list_senders
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        known = list_senders(opened)
    items = ({"fingerprint": each.fingerprint, "name": each.name} for each in known)
    lines = (f"{each.fingerprint}  {each.name}" for each in known)
    echo_listing(as_json, items, lines, "No sender is known.")


@click.command()
@click.argument("fingerprint", nargs=-1, required=True)
@click.option("--name", metavar="NAME", required=True, help="Whose key it is.")
@examiner_option
@workspace_option
def trust(fingerprint: tuple[str, ...], name: str, examiner: str, workspace: Path) -> None:
    """Know a sender by the fingerprint that they told you, apart from any bundle."""
    from app.bundles import trust_sender
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        sender = trust_sender(opened, " ".join(fingerprint), name, examiner)
    click.echo(f"{sender.fingerprint} is now known as {sender.name}.")


@click.command()
@click.argument("fingerprint", nargs=-1, required=True)
@examiner_option
@workspace_option
def forget(fingerprint: tuple[str, ...], examiner: str, workspace: Path) -> None:
    """Make a sender unknown again, also in the cases that came from them."""
    from app.bundles import forget_sender
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        forget_sender(opened, " ".join(fingerprint), examiner)
    click.echo("That sender is now unknown.")


COMMANDS = (key, senders, trust, forget)
