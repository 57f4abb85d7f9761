"""`trident log`."""

import json
import sys
from dataclasses import asdict
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from itertools import islice
from pathlib import Path

import click

from app.cli.options import checked_by, json_option, row_number, workspace_option
from app.errors import CaseworkError
from app.names import printable


def _moment(text: str, days_on: int = 0) -> datetime:
    """In UTC unless it names its zone. A bare date stands for its start, `days_on` days later."""
    try:
        try:
            day = date.fromisoformat(text.strip()) + timedelta(days_on)
            return datetime.combine(day, time(), UTC)
        except ValueError:
            moment = datetime.fromisoformat(text.strip())
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise CaseworkError(
            f"{printable(text)} is not a date. Write it as 2031-04-30 or 2031-04-30T14:05."
        ) from None


def _actions(text: str) -> tuple[str, ...]:
    from app.audit import Action

    actions = tuple(each.strip().lower() for each in text.split(","))
    if unknown := [each for each in actions if each not in set(Action)]:
        raise CaseworkError(
            f"{printable(unknown[0])} is not an action. Choose from {', '.join(Action)}."
        )
    return actions


@click.command()
@click.option("--case", metavar="NAME", default="", help="Only this case's entries.")
@click.option("--suspect", metavar="TEXT", default="", help="Only of suspects so named.")
@click.option("--who", metavar="TEXT", default="", help="Only by examiners or users so named.")
@click.option(
    "--action",
    "actions",
    metavar="LIST",
    callback=checked_by(_actions),
    help="Only these actions, such as search,export.",
)
@click.option("--search", metavar="N", type=row_number, help="Only those of this stored search.")
@click.option(
    "--since", metavar="DATE", callback=checked_by(_moment), help="From this UTC date or time."
)
@click.option(
    "--until",
    metavar="DATE",
    callback=checked_by(partial(_moment, days_on=1)),
    help="Up to this UTC time, or through this date.",
)
@click.option("--text", metavar="TEXT", default="", help="Only those that show this text.")
@click.option("--before", metavar="N", type=row_number, help="Start below this entry.")
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    default=50,
    show_default=True,
    metavar="K",
    help="How many to list; 0 lists them all.",
)
@json_option
@workspace_option
def command(
    actions: tuple[str, ...] | None,
    before: int | None,
    limit: int,
    as_json: bool,
    workspace: Path,
    **filters: object,
) -> None:
    """List the audit log, newest first: who did what, and when."""
    from app.audit import LogFilter, each_entry
    from app.workspace import Workspace

    where = LogFilter(actions or (), **filters)  # type: ignore[arg-type]
    with Workspace(workspace, create=False) as opened:
        entries, last = each_entry(opened, where, before=before), None
        for last in islice(entries, min(limit, sys.maxsize) or None):
            if as_json:
                click.echo(json.dumps(asdict(last) | {"at": last.at.isoformat()}))
            else:
                case = f"  [{last.case}]" if last.case else ""
                what = ": ".join(filter(None, (last.title, last.text)))
                click.echo(
                    f"{last.number:>5}  {last.at:%Y-%m-%d %H:%M:%S} UTC  {last.who}{case}  {what}"
                )
        if last is None:
            click.echo("There are no such entries.", err=True)
        elif next(entries, None):
            click.echo(f"For older entries, add --before {last.number} or --limit 0.", err=True)
