"""`trident archive`, `hits` and `links`."""

from pathlib import Path

import click

from app.cli.options import (
    checked_by,
    count_given,
    examiner_option,
    json_option,
    rate_option,
    row_number,
    workspace_option,
)
from app.cli.output import echo_listing, progress_bar, warn
from app.names import clean_note


@click.command()
@json_option
@workspace_option
def archive_command(as_json: bool, workspace: Path) -> None:
    """List the calls that matched nobody."""
    from app.cases.archive import list_archive
    from app.cli.output import listings
    from app.outcome import json_lines
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        calls = list_archive(opened)
    items = map(json_lines.archived_call, calls)
    echo_listing(as_json, items, listings.archive(calls), "The archive is empty.")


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
    if count_given(everything, confirm, dismiss, search) > 1:
        raise click.UsageError("Give only one of --all, --confirm, --dismiss and --search.")
    reviewed = confirm or dismiss
    if (note or examiner) and not reviewed:
        raise click.UsageError("--note and --examiner go with --confirm or --dismiss.")

    from app.cases.hits import list_hits, review_hit, search_archive_for
    from app.cli.output import listings
    from app.gallery.suspects import find_suspect
    from app.outcome import json_lines
    from app.records import Review
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened, progress_bar() as job:
        if reviewed:
            review = Review.CONFIRMED if confirm else Review.DISMISSED
            hits = [review_hit(opened, reviewed, review, examiner, note)]
        elif search is not None:
            hits, notes = search_archive_for(opened, find_suspect(opened, search).id, job)
            warn(notes)
        else:
            hits = list_hits(opened, None if everything else Review.WAITING)
    none = f"There are no {'' if everything else 'new ' if search else 'waiting '}hits."
    echo_listing(as_json, map(json_lines.hit, hits), map(listings.hit, hits), none)


@click.command()
@rate_option("--false-link-rate", "How often a call may be linked with someone else's")
@json_option
@workspace_option
def links_command(false_link_rate: float, as_json: bool, workspace: Path) -> None:
    """Group the archived calls that seem to share a speaker."""
    from app.cases.links import link_calls
    from app.cli.output import listings
    from app.outcome import json_lines
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened, progress_bar() as job:
        linking = link_calls(opened, false_link_rate, job)
    echo_listing(as_json, [json_lines.linking(linking)], listings.linking(linking))
