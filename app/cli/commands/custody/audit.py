"""`trident log`, `verify` and `rerun`."""

import json
import sys
from dataclasses import asdict
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from itertools import islice
from pathlib import Path

import click

from app.cli.options import (
    FILE,
    PATH,
    checked_by,
    examiner_option,
    json_option,
    row_number,
    workspace_option,
)
from app.cli.output import progress_bar, say
from app.errors import CaseworkError
from app.names import printable


def _moment(text: str, days_on: int = 0) -> datetime:
    """Parse a time, which is in UTC unless it names a zone. A bare date is moved by `days_on`."""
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
def log_command(
    actions: tuple[str, ...] | None,
    before: int | None,
    limit: int,
    as_json: bool,
    workspace: Path,
    **filters: object,
) -> None:
    """List the audit log, newest first: who did what, and when."""
    from app.audit import each_entry
    from app.audit.records import LogFilter
    from app.outcome.numbers import utc_to_second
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
                click.echo(f"{last.number:>5}  {utc_to_second(last.at)}  {last.who}{case}  {what}")
        if last is None:
            click.echo("There are no such entries.", err=True)
        elif next(entries, None):
            click.echo(f"For older entries, add --before {last.number} or --limit 0.", err=True)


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
def verify_command(head: str | None, as_json: bool, workspace: Path) -> None:
    """Check the database, the audit log and every evidence file.

    Names each damage, and then exits with 1. It changes nothing.
    """
    from app.audit.verify import verify_folder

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
        sys.exit(1)


@click.command()
@click.argument("records", metavar="[RECORD]...", nargs=-1, type=row_number)
@click.option("--case", metavar="NAME", help="Rerun every search of this case instead.")
@click.option(
    "--model",
    metavar="DIR",
    type=PATH,
    help="The folder of the search's model, if the workspace no longer has it.",
)
@click.option(
    "--calibration",
    metavar="FILE",
    type=FILE,
    help="The search's calibration, likewise.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each search.")
@examiner_option
@workspace_option
def rerun_command(
    records: tuple[int, ...],
    case: str | None,
    model: Path | None,
    calibration: Path | None,
    as_json: bool,
    examiner: str,
    workspace: Path,
) -> None:
    """Make stored searches again from their evidence, and compare the results.

    Exits with 1 unless each gives the same result.
    """
    if bool(records) == (case is not None):
        raise click.UsageError("Give record numbers, as `trident cases CASE` shows, or --case.")

    from app.cases import get_search, list_searches
    from app.errors import CaseworkError
    from app.rerun import RerunFinding, rerun_search
    from app.workspace import Workspace

    findings = set()
    with Workspace(workspace, create=False) as opened, progress_bar() as job:
        if case is None:
            ids = [get_search(opened, record).id for record in records]
        elif not (ids := [search.id for search in list_searches(opened, case, top=1)]):
            raise CaseworkError(f"The case {case} has no search to rerun.")
        for index, record in enumerate(ids):
            rerun = rerun_search(
                opened,
                record,
                job.part(index, len(ids)),
                model_folder=model,
                calibration_file=calibration,
                examiner=examiner,
            )
            findings.add(rerun.finding)
            if as_json:
                facts = {key: value for key, value in vars(rerun).items() if key != "search"}
                say(json.dumps({"record": record, **facts}))
            else:
                say("\n  ".join((rerun.sentence, *rerun.differences, *rerun.notes)))
    if findings != {RerunFinding.SAME}:
        sys.exit(1)
