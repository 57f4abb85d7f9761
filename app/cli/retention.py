"""`trident retention`."""

import json
from datetime import datetime
from pathlib import Path

import click

from app.cli.options import examiner_option, json_option, workspace_option
from app.cli.subjects import call_option, case_option, chosen_subject, count_given, subject_json


@click.command()
@click.argument("name", required=False)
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
def command(
    name: str | None,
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
    if count_given(name, case, call) > 1:
        raise click.UsageError("Give only one of a suspect's name, --case and --call.")
    if count_given(until, clear, due) > 1:
        raise click.UsageError("Give only one of --until, --clear and --due.")
    if (until or clear) and not count_given(name, case, call):
        raise click.UsageError("--until and --clear go with a suspect's name, --case or --call.")

    from app.outcome.weight import hit_sentence
    from app.privacy.retention import list_retention, set_retention
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        subject = chosen_subject(opened, name, case, call)
        if subject and (until or clear):
            hits, notes = set_retention(opened, subject, until.date() if until else None, examiner)
            for line in (*map(hit_sentence, hits), *notes):
                click.echo(line, err=True)
        dates = list_retention(opened, subject, due)
    if not dates and not as_json:
        of = f" for {subject}" if subject else ""
        click.echo("Nothing is due." if due else f"No retention date is set{of}.")
    for each in dates:
        item = {"subject": subject_json(each.subject), "until": str(each.until), "due": each.due}
        line = f"{each.until}  {'due ' if each.due else 'kept'}  {each.subject}"
        click.echo(json.dumps(item) if as_json else line)
