"""`trident retention` and `hold`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.cli.commands.updating import update_findings
from app.cli.options import count_given, examiner_option, json_option, row_number, workspace_option
from app.cli.options.subjects import (
    call_option,
    case_option,
    chosen_subject,
    id_option,
    subject_json,
)
from app.cli.output import echo_listing

if TYPE_CHECKING:
    from app.privacy.holds import Hold


@click.command()
@click.argument("name", required=False)
@id_option
@case_option
@call_option
@click.option(
    "--until",
    metavar="YYYY-MM-DD",
    type=click.DateTime(["%Y-%m-%d"]),
    help="Set the last day on which it may be kept.",
)
@click.option("--clear", is_flag=True, help="Take its date away.")
@click.option("--due", is_flag=True, help="List only what is past its date.")
@examiner_option
@json_option
@workspace_option
def retention_command(
    name: str | None,
    suspect_id: int | None,
    case: str | None,
    call: int | None,
    until: datetime | None,
    clear: bool,
    due: bool,
    examiner: str,
    as_json: bool,
    workspace: Path,
) -> None:
    """List or set retention dates.

    A suspect who is past their date gives no lead until it is extended. Nothing is erased by
    itself: `trident erase --due` erases what is past its date.
    """
    if count_given(name, call) > 1:
        raise click.UsageError("Give only one of a name and --call.")
    if count_given(until, clear, due) > 1:
        raise click.UsageError("Give only one of --until, --clear and --due.")
    if (until or clear) and not count_given(name, case, call):
        raise click.UsageError("--until and --clear go with a suspect's name, --case or --call.")

    from app.outcome.archive import hit_sentence
    from app.privacy.retention import list_retention, set_retention
    from app.privacy.subjects import SubjectKind
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        subject = chosen_subject(opened, name, suspect_id, case, call)
        if subject and (until or clear):
            hits, notes = set_retention(opened, subject, until.date() if until else None, examiner)
            for line in (*map(hit_sentence, hits), *notes):
                click.echo(line, err=True)
            if subject.kind is SubjectKind.SUSPECT:
                update_findings(opened, suspect_id=subject.id)
        dates = list_retention(opened, subject, due)
    items = (
        {"subject": subject_json(d.subject), "until": str(d.until), "due": d.due} for d in dates
    )
    lines = (f"{d.until}  {'due ' if d.due else 'kept'}  {d.subject}" for d in dates)
    of = f" for {subject}" if subject else ""
    echo_listing(
        as_json, items, lines, "Nothing is due." if due else f"No retention date is set{of}."
    )


@click.command()
@click.argument("name", required=False)
@id_option
@case_option
@click.option("--reason", metavar="TEXT", help="Place a hold, for this reason.")
@click.option("--release", metavar="HOLD", type=row_number, help="Release this hold.")
@click.option("--all", "everything", is_flag=True, help="List released holds too.")
@examiner_option
@json_option
@workspace_option
def hold_command(
    name: str | None,
    suspect_id: int | None,
    case: str | None,
    reason: str | None,
    release: int | None,
    everything: bool,
    examiner: str,
    as_json: bool,
    workspace: Path,
) -> None:
    """List, place or release legal holds, which block erasure.

    A hold is placed only with --reason. Without it, the holds on NAME or the case are listed.
    """
    if release and count_given(name, case):
        raise click.UsageError("--release goes with neither a name nor --case.")
    if reason is not None and not count_given(name, case):
        raise click.UsageError("--reason goes with a suspect's name or --case.")

    from app.privacy.holds import list_holds, place_hold, release_hold
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        subject = chosen_subject(opened, name, suspect_id, case)
        if release:
            holds = [release_hold(opened, release, examiner)]
        elif subject and reason is not None:
            holds = [place_hold(opened, subject, reason, examiner)]
        else:
            holds = list_holds(opened, subject, everything)
    on = f" on {subject}. To place one, give --reason" if subject else ""
    echo_listing(as_json, map(_json, holds), map(_line, holds), f"No hold is in force{on}.")


def _line(hold: "Hold") -> str:
    by = f" by {hold.placed_by}" if hold.placed_by else ""
    released = f", released {hold.released_at:%Y-%m-%d}" if hold.released_at else ""
    placed = f"placed {hold.placed_at:%Y-%m-%d}{by}{released}"
    return f"Hold {hold.id} on {hold.subject}, {placed}: {hold.reason}"


def _json(hold: "Hold") -> dict[str, Any]:
    return {
        "id": hold.id,
        "subject": subject_json(hold.subject),
        "reason": hold.reason,
        "placed_by": hold.placed_by,
        "placed_at": hold.placed_at.isoformat(),
        "released_at": hold.released_at and hold.released_at.isoformat(),
    }
