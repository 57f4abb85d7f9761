"""`trident verify`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from app.cli.options import checked_by, workspace_option


def _head(text: str) -> str:
    from app.audit.verify import clean_head

    return clean_head(text)


@click.command()
@click.option(
    "--head",
    metavar="HASH",
    callback=checked_by(_head),
    help="A head that a report printed, which the log must still hold.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the result as one line of JSON.")
@workspace_option
def command(head: str | None, as_json: bool, workspace: Path) -> None:
    """Check the database, the audit log and every evidence file.

    Names each damage, and then exits with 1. It changes nothing.
    """
    from app.audit.verify import verify_folder
    from app.cli.progress import progress_bar

    with progress_bar() as job:
        result = verify_folder(workspace, job, head=head)
    found = result.head
    if as_json:
        line = {"sound": result.sound, "summary": result.sentence, **asdict(result)}
        line["head"] = found and asdict(found) | {"at": found.at.isoformat()}
        click.echo(json.dumps(line))
    else:
        for damage in result.damages:
            click.echo(f"Damage: {damage.text}")
        for note in result.notes:
            click.echo(f"Note: {note}")
        click.echo(result.sentence)
        if found:
            click.echo(f"The log's head is entry {found.number}: {found.sha256}")
    if not result.sound:
        raise click.exceptions.Exit(1)
