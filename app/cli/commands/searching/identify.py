"""`trident identify`."""

import json
import os
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.cli.options import (
    case_option,
    closed_set_option,
    examiner_option,
    json_option,
    rate_option,
    top_option,
    verbose_option,
    workspace_option,
)
from app.cli.options.parts import PartOptions, part_options
from app.cli.options.wildcards import Files
from app.cli.output import progress_bar, say
from app.errors import EXPECTED, CaseworkError
from app.names import file_name, printable

if TYPE_CHECKING:
    from app.records import Failure, SearchGroup


@click.command()
@click.argument("calls", metavar="CALL...", nargs=-1, cls=Files, required=True)
@case_option
@examiner_option
@closed_set_option
@rate_option("--false-lead-rate", "How often a caller who isn't enrolled may give a lead")
@click.option("--together", is_flag=True, help="Pool the calls as one caller, in one search.")
@click.option(
    "--turns",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Take the call's voices from this RTTM or TextGrid.",
)
@part_options()
@top_option
@verbose_option
@json_option
@workspace_option
def identify_command(
    calls: tuple[str, ...],
    together: bool,
    turns: Path | None,
    part: PartOptions,
    top: int,
    verbose: bool,
    as_json: bool,
    workspace: Path,
    **settings: Any,
) -> None:
    """Search the gallery for each voice in each call. A CALL may be a folder of them."""
    from app.cli.output.results import result_text
    from app.extracts.importing import read_turns
    from app.identify import SearchOptions, identify_together, identify_voices
    from app.identify.lookahead import Lookahead
    from app.outcome import json_lines, sentence
    from app.records import Failure
    from app.voices import examine
    from app.workspace import Workspace

    def show(call: str, found: "SearchGroup | Failure") -> None:
        if as_json:
            say(json.dumps(json_lines.group(call, found, top)))
        elif isinstance(found, Failure):
            say(sentence(found), err=True)
        else:
            for search in found.searches:
                say(result_text(printable(call), search, top, verbose))

    options = SearchOptions(**settings, keep=top or None)
    files, refused = _expanded(calls)
    chosen = part.selection.channel or part.selection.ranges or part.voice or part.one_voice
    if turns and (len(files) > 1 or together or chosen):
        raise click.UsageError("--turns goes with one whole call.")
    try:
        opened = Workspace(workspace, create=False)
    except EXPECTED as error:  # a script still gets its line for each call
        for file in files[:1] if together else files:
            name = file_name(Path(file))
            show(file, Failure(name, f"{name} wasn't searched. {error}"))
        sys.exit(1)

    failed = False
    with opened, progress_bar() as job:
        if turns:
            call = part.of(Path(files[0]))
            heard = examine(opened, call, job)
            if isinstance(heard, Failure):
                show(files[0], heard)
                sys.exit(1)
            group = identify_voices(opened, call, options, job, read_turns(turns, heard))
            show(files[0], group)
            sys.exit(1 if isinstance(group, Failure) else 0)
        if together:
            pooled = identify_together(opened, [part.of(Path(f)) for f in files], options, job)
            show(_first_used(files, pooled), pooled)
            sys.exit(1 if isinstance(pooled, Failure) or pooled.left_out else 0)
        with closing(Lookahead(opened, [[part.of(Path(file))] for file in files])) as ahead:
            for index, file in enumerate(files):
                within = job.part(index, len(files))
                found = refused.get(file) or ahead.identify(index, options, within)
                show(file, found)
                failed |= isinstance(found, Failure)
    sys.exit(1 if failed else 0)


def _expanded(calls: Sequence[str]) -> tuple[list[str], dict[str, "Failure"]]:
    """Replace each folder by its files. Also returns the failure of each folder that has none."""
    from app.intake.files import files_in
    from app.records import Failure

    files, refused = [], {}
    for call in calls:
        inside = [call]
        try:
            with suppress(OSError):  # the search then reports the cause
                if call and Path(call).is_dir():  # Path("") is the current folder
                    inside = [str(file) for file in files_in([Path(call)])]
        except CaseworkError as error:
            refused[call] = Failure(file_name(Path(call)), str(error))
        files += inside
    return files, refused


def _first_used(files: Sequence[str], found: "SearchGroup | Failure") -> str:
    """The path, as it was typed, of the first file that a pooled search used."""
    from app.output.exports import hash_of
    from app.records import Failure

    name = found.name if isinstance(found, Failure) else found.best.recording.name
    named = [file for file in files if file_name(Path(file)) == name]
    if not isinstance(found, Failure) and len(named) > 1:  # files of one name, in several folders
        for file in filter(os.path.isfile, named):
            with suppress(OSError):
                if hash_of(Path(file)) == found.best.recording.sha256:
                    return file
    return named[0]
