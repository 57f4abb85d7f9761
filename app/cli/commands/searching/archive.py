"""`trident archive`, `hits` and `links`."""

import json
from pathlib import Path

import click

from app.cli.options import (
    checked_by,
    examiner_option,
    json_option,
    rate_option,
    row_number,
    workspace_option,
)
from app.names import clean_note


@click.command()
@json_option
@workspace_option
def archive_command(as_json: bool, workspace: Path) -> None:
    """List the calls that matched nobody."""
    from app.cases.archive import list_archive
    from app.cli.output import text_lines
    from app.outcome import json_lines
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        calls = list_archive(opened)
    items = map(json_lines.archived_call, calls)
    for line in map(json.dumps, items) if as_json else text_lines.archive(calls):
        click.echo(line)


@click.command()
@click.option("--all", "everything", is_flag=True, help="List reviewed hits too.")
@click.option("--confirm", metavar="HIT", type=row_number, help="Confirm this hit.")
@click.option("--dismiss", metavar="HIT", type=row_number, help="Dismiss this hit.")
@click.option("--note", default="", callback=checked_by(clean_note), help="Keep with the review.")
@examiner_option
@click.option("--search", metavar="NAME", help="Search the archive for this suspect again.")
@json_option
@workspace_option
def hits_command(
    everything: bool,
    confirm: int | None,
    dismiss: int | None,
    note: str,
    examiner: str,
    search: str | None,
    as_json: bool,
    workspace: Path,
) -> None:
    """List or review the archived calls that sound like a suspect."""
    if everything + sum(given is not None for given in (confirm, dismiss, search)) > 1:
        raise click.UsageError("Give only one of --all, --confirm, --dismiss and --search.")
    reviewed = confirm or dismiss
    if (note or examiner) and not reviewed:
        raise click.UsageError("--note and --examiner go with --confirm or --dismiss.")

    from app.cases.hits import list_hits, review_hit, search_archive_for
    from app.cli.output import archive_lines
    from app.cli.output.progress import progress_bar, say
    from app.gallery.suspects import find_suspect
    from app.records import Review
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened, progress_bar() as job:
        if reviewed:
            review = Review.CONFIRMED if confirm else Review.DISMISSED
            hits = [review_hit(opened, reviewed, review, examiner, note)]
        elif search is not None:
            hits, notes = search_archive_for(opened, find_suspect(opened, search).id, job)
            for text in notes:
                say(f"Warning: {text}", err=True)
        else:
            hits = list_hits(opened, None if everything else Review.WAITING)
    if not hits and not as_json:
        kind = "" if everything else "new " if search else "waiting "
        click.echo(f"There are no {kind}hits.")
    for hit in hits:
        click.echo(json.dumps(archive_lines.hit_json(hit)) if as_json else archive_lines.hit(hit))


@click.command()
@rate_option("--false-link-rate", "How often a call may be linked with someone else's")
@json_option
@workspace_option
def links_command(false_link_rate: float, as_json: bool, workspace: Path) -> None:
    """Group the archived calls that seem to share a speaker."""
    from app.cases.links import link_calls
    from app.cli.output import archive_lines
    from app.cli.output.progress import progress_bar
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened, progress_bar() as job:
        linking = link_calls(opened, false_link_rate, job)
    if as_json:
        click.echo(json.dumps(archive_lines.linking_json(linking)))
    else:
        click.echo("\n".join(archive_lines.linking(linking)))
