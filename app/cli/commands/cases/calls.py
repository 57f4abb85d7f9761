"""`trident calls`."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from app.cli.commands.updating import update_findings
from app.cli.options import (
    case_name,
    examiner_option,
    json_option,
    overwrite_option,
    row_number,
    workspace_option,
)
from app.cli.output import echo_listing, warn
from app.errors import CaseworkError


@click.command()
@click.argument("case", callback=case_name)
@click.argument("number", metavar="[N]", required=False, type=row_number)
@click.option("--time", metavar="TIME", help="When it was made, such as 2031-03-04T17:05+01:00.")
@click.option("--from", "from_number", metavar="NUMBER", help="The calling number.")
@click.option("--to", "to_number", metavar="NUMBER", help="The number that was called.")
@click.option("--exhibit", metavar="LABEL", help="The exhibit that it came from.")
@click.option("--note", metavar="TEXT", help="Add a note on the call.")
@click.option("--at", "at_s", metavar="SECONDS", type=float, help="The moment of that note.")
@click.option("--correct", metavar="NOTE", type=row_number, help="--note is its new version.")
@click.option("--move-to", metavar="CASE", callback=case_name, help="Move it to another case.")
@click.option(
    "--with", "others", metavar="M", type=row_number, multiple=True, help="Move this call too."
)
@click.option(
    "--records",
    metavar="FILE.csv",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Take the calls' times, numbers and exhibits from call records.",
)
@click.option(
    "--date-order",
    type=click.Choice(["day-first", "month-first", "year-first"]),
    help="How the dates of --records or --time are written, if they don't show it.",
)
@click.option(
    "--sort",
    type=click.Choice(["number", "time", "file", "exhibit"]),
    default="number",
    help="The list's order.",
)
@click.option(
    "--save",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Save its turns as .rttm or .TextGrid, or a part of it as .wav.",
)
@click.option("--finding", metavar="M", type=row_number, help="Save this finding's voice.")
@click.option("--range", "ranges", metavar="FROM-TO", multiple=True, help="Save this time.")
@click.option("--without-victim", is_flag=True, help="Save only the other voices, in their times.")
@overwrite_option
@examiner_option
@json_option
@workspace_option
def calls_command(
    case: str,
    number: int | None,
    note: str | None,
    at_s: float | None,
    correct: int | None,
    move_to: str | None,
    others: tuple[int, ...],
    records: Path | None,
    date_order: str | None,
    sort: Any,
    save: Path | None,
    finding: int | None,
    ranges: tuple[str, ...],
    without_victim: bool,
    overwrite: bool,
    examiner: str,
    as_json: bool,
    workspace: Path,
    **details: Any,
) -> None:
    """List a case's calls, or give call N its time, numbers, exhibit and notes."""
    given = {key: value for key, value in details.items() if value is not None}
    if number is None and (given or note is not None or move_to or save):
        raise click.UsageError("Give the number of the call, as `trident calls CASE` lists it.")
    if (at_s is not None or correct) and (note is None or (correct and at_s is not None)):
        raise click.UsageError("--note goes with either --at or --correct.")
    if sum(map(bool, (finding, ranges, without_victim))) > bool(save):
        raise click.UsageError("--save goes with one of --finding, --range and --without-victim.")
    if others and not move_to:
        raise click.UsageError("--with goes with --move-to.")
    if records and number is not None:
        raise click.UsageError("--records describes the whole case. Leave out the call's number.")
    if date_order and not (records or "time" in given):
        raise click.UsageError("--date-order goes with --records or --time.")

    from app.cases import calls, notes
    from app.cases.call_records import DateOrder, parse_time
    from app.cases.importing_records import import_call_records
    from app.cli.commands.cases.saving import save_call
    from app.cli.output.findings import call_lines
    from app.outcome import findings_json
    from app.outcome.numbers import counted
    from app.workspace import Workspace

    order, matching = DateOrder(date_order) if date_order else None, None
    if "time" in given:
        given["time"] = parse_time(given["time"], order) if given["time"].strip() else None
    with Workspace(workspace, create=False) as opened:
        if records:
            matching = import_call_records(opened, case, records.expanduser(), order, examiner)
        if number is None:
            shown = calls.list_calls(opened, case, order=sort).calls
        else:
            held = calls.get_call(opened, case, number).details
            if correct and correct not in (n.id for n in notes.list_notes(opened, case, number)):
                raise CaseworkError(f"Call {number} has no note {correct}. Check its notes.")
            if save:
                save_call(opened, case, number, save, finding, ranges, without_victim, overwrite)
            if given:
                calls.describe_calls(opened, case, {number: replace(held, **given)}, examiner)
            if note is not None and correct:
                notes.correct_note(opened, case, correct, note, examiner)
            elif note is not None:
                notes.add_call_note(opened, case, number, note, at_s, examiner)
            if move_to:
                moved = calls.move_calls(opened, [number, *others], move_to, examiner, case)
                case, number = move_to, moved[0]
                update_findings(opened, case)
            shown = (calls.get_call(opened, case, number),)
        written = defaultdict(list)
        for each in notes.list_notes(opened, case, number):
            written[each.call].append(each)
    items = (findings_json.call(call, written[call.number]) for call in shown)
    lines = (line for call in shown for line in call_lines(call, written[call.number]))
    echo_listing(as_json, items, lines, "The case has no calls.")
    if matching:
        warn([problem.message for problem in matching.problems])
        if not matching.records:
            raise CaseworkError("No record matched a call, so nothing was changed.")
        click.echo(f"The records describe {counted(len(matching.records), 'call')}.", err=True)
