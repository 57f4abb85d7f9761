"""`trident validate`: the workspace's model on a lab's own recordings."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.cli.commands.accuracy import measuring
from app.cli.commands.starting import open_or_start_default
from app.cli.commands.updating import update_findings
from app.cli.options import (
    output_option,
    overwrite_option,
    workspace_option,
)
from app.cli.output import progress_bar
from app.cli.output.tables import echo_figures

if TYPE_CHECKING:
    from app.validation import Group


@click.command()
@click.argument("source", type=measuring.SOURCE)
@output_option(
    "FILE.pdf",
    "Write the figures and their curves here. An earlier validation report there is replaced.",
    required=False,
)
@overwrite_option
@click.option("--adopt", is_flag=True, help="Use the new calibration for searches from now on.")
@measuring.json_option
@workspace_option
def validate_command(
    source: Path, output: Path | None, overwrite: bool, adopt: bool, as_json: bool, workspace: Path
) -> None:
    """Validate and calibrate on your own labelled recordings.

    SOURCE is as for `trident evaluate`. Measures the workspace's model and calibration, and fits a
    new calibration. The recordings aren't stored, and earlier searches keep their calibration.
    """
    from app.names import file_name
    from app.outcome.numbers import counted
    from app.output.exports import VALIDATION, Export
    from app.validation import tables, validate, write_validation_report
    from app.workspace.calibrations import adopt_calibration

    output = output.expanduser() if output else None
    with open_or_start_default(workspace) as opened:
        if output:
            Export(opened, VALIDATION, None, output, overwrite).target.check_early()
        if adopt:
            opened.store.check_writable()
        with progress_bar() as job:
            found = validate(opened, source, job)
            if output:
                write_validation_report(opened, found, output, job, overwrite=overwrite)
        unreadable = any(left.outcome == "error" for left in found.left_out)
        adopted = False
        if adopt and found.calibration and not unreadable:
            adopt_calibration(opened, found.calibration, file_name(found.source))
            update_findings(opened)
            adopted = True
    left_out = measuring.name_left_out(found.source.name, found.left_out)
    measuring.say_notes(found.notes)
    if as_json:
        summary = {
            "source": str(source),
            "model": {"name": found.model.name, "sha256": found.model.sha256},
            "suspects": found.suspects,
            "references": found.references,
            "overall": _fields(found.overall),
            "conditions": {group.name: _fields(group) for group in found.conditions},
            "no_calibration": found.no_calibration or None,
            "adopted": adopted,
            "notes": found.notes,
            "left_out": left_out,
        }
        click.echo(json.dumps(summary))
    else:
        suspects = counted(found.suspects, "suspect")
        click.echo(f"{found.model.name} ({found.model.sha256[:12]}), {suspects}.")
        for table in tables(found):
            echo_figures(table)
    closing = [found.no_calibration] if found.no_calibration else []
    if output:
        closing.append(f"The report is saved as {output}")
    if adopted:
        closing.append("The new calibration is adopted. Earlier searches keep theirs.")
    elif adopt:
        mend = " Mend or remove the recordings that can't be read." if unreadable else ""
        closing.append(f"Nothing was adopted.{mend}")
    measuring.say_notes(closing)
    if unreadable or adopt != adopted:
        sys.exit(1)


def _fields(group: "Group") -> dict[str, Any]:
    return measuring.flat(group.figures) | {"new": group.new_cost and asdict(group.new_cost)}
