"""`trident identify`."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from app.cli.options import (
    case_option,
    examiner_option,
    json_option,
    rate_option,
    top_option,
    workspace_option,
)
from app.cli.options.parts import Part, part_options
from app.cli.options.wildcards import Files
from app.errors import EXPECTED, CaseworkError
from app.names import file_name, printable

if TYPE_CHECKING:
    from app.records import Failure, SearchGroup


@click.command()
@click.argument("calls", metavar="CALL...", nargs=-1, cls=Files, required=True)
@case_option
@examiner_option
@click.option("--closed-set", is_flag=True, help="Rank everyone, with no threshold.")
@rate_option("--false-lead-rate", "How often a caller who isn't enrolled may give a lead")
@click.option("--together", is_flag=True, help="Pool the calls as one caller, in one search.")
@part_options()
@top_option
@json_option
@workspace_option
@click.pass_context
def identify_command(
    context: click.Context,
    calls: tuple[str, ...],
    case: str,
    examiner: str,
    closed_set: bool,
    false_lead_rate: float,
    together: bool,
    part: Part,
    top: int,
    as_json: bool,
    workspace: Path,
) -> None:
    """Search the gallery for each voice in each call. A CALL may be a folder of them."""
    from app.cli.output.progress import progress_bar
    from app.identify import SearchOptions, identify_together
    from app.identify.lookahead import Lookahead
    from app.records import Failure
    from app.workspace import Workspace

    options = SearchOptions(case, examiner, closed_set, false_lead_rate, keep=top or None)
    files, refused = _expanded(calls)
    try:
        opened = Workspace(workspace)
    except EXPECTED as error:  # a script still gets its line for each call
        for file in files[:1] if together else files:
            name = file_name(Path(file))
            _show(file, Failure(name, f"{name} wasn't searched. {error}"), top, as_json)
        context.exit(1)

    failed = False
    with opened, progress_bar() as job:
        if together:
            pooled = identify_together(opened, [part.of(Path(f)) for f in files], options, job)
            _show(_first_used(files, pooled), pooled, top, as_json)
            context.exit(1 if isinstance(pooled, Failure) or pooled.left_out else 0)
        with closing(Lookahead(opened, [[part.of(Path(file))] for file in files])) as ahead:
            for index, file in enumerate(files):
                within = job.part(index, len(files))
                found = refused.get(file) or ahead.identify(index, options, within)
                _show(file, found, top, as_json)
                failed |= isinstance(found, Failure)
    context.exit(1 if failed else 0)


def _expanded(calls: Sequence[str]) -> tuple[list[str], dict[str, "Failure"]]:
    """Each folder gives its files. The rest stay as typed, as does a folder that is refused."""
    from app.intake.files import files_in
    from app.records import Failure

    files, refused = [], {}
    for call in calls:
        inside = [call]
        try:
            with suppress(OSError):  # reading the file names the cause
                if call and Path(call).is_dir():  # Path("") is the current folder
                    inside = [str(file) for file in files_in([Path(call)])]
        except CaseworkError as error:
            refused[call] = Failure(file_name(Path(call)), str(error))
        files += inside
    return files, refused


def _first_used(files: Sequence[str], found: "SearchGroup | Failure") -> str:
    from app.records import Failure

    name = found.name if isinstance(found, Failure) else found.best.recording.name
    named = [file for file in files if file_name(Path(file)) == name]
    if not isinstance(found, Failure) and len(named) > 1:  # in several folders
        for file in filter(os.path.isfile, named):
            with suppress(OSError), Path(file).open("rb") as content:
                if (
                    hashlib.file_digest(content, "sha256").hexdigest()
                    == found.best.recording.sha256
                ):
                    return file
    return named[0]


def _show(call: str, found: "SearchGroup | Failure", top: int, as_json: bool) -> None:
    from app.cli.output import text_lines
    from app.cli.output.progress import say
    from app.outcome import json_lines, sentence
    from app.records import Failure

    if as_json:
        say(json.dumps(json_lines.group(call, found, top)))
    elif isinstance(found, Failure):
        say(sentence(found), err=True)
    else:
        say(text_lines.group(printable(call), found, top))
