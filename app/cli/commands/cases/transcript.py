"""`trident transcript`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from app.cli.options import (
    case_name,
    count_given,
    examiner_option,
    json_option,
    row_number,
    workspace_option,
)
from app.cli.output import progress_bar

if TYPE_CHECKING:
    from app.workspace import Workspace


@click.command()
@click.argument("case", required=False, callback=case_name)
@click.argument("calls", metavar="[N]...", nargs=-1, type=row_number)
@click.option("--make", is_flag=True, help="First transcribe what has no transcript yet.")
@click.option("--again", is_flag=True, help="First transcribe it anew. Corrected lines stay.")
@click.option("--language", default="", metavar="CODE", help="Such as de. Detected by default.")
@click.option("--find", metavar="WORDS", help="Print only the lines in which these are said.")
@click.option(
    "--correct", type=(row_number, str), metavar="LINE TEXT", help="Give a line a new version."
)
@click.option(
    "--shared",
    metavar="FINDING",
    type=row_number,
    help="List the words that this voice and its person's references share.",
)
@click.option("--model", metavar="NAME|FOLDER", help="Choose the workspace's Whisper model.")
@click.option("--download", is_flag=True, help="Fetch the chosen model from Hugging Face.")
@examiner_option
@json_option
@workspace_option
def transcript_command(
    case: str | None,
    calls: tuple[int, ...],
    make: bool,
    again: bool,
    language: str,
    find: str | None,
    correct: tuple[int, str] | None,
    shared: int | None,
    model: str | None,
    download: bool,
    examiner: str,
    as_json: bool,
    workspace: Path,
) -> None:
    """Make, print, search or correct the transcripts of a case's calls, or of calls N.

    Without a case, it shows the model.
    """
    make, asked = make or again, count_given(find is not None, correct, shared)
    if case is None and (make or asked):
        raise click.UsageError("Give the case.")
    if asked > 1:
        raise click.UsageError("Give only one of --find, --correct and --shared.")
    if correct and len(calls) != 1:
        raise click.UsageError("--correct needs the number of the line's call.")
    if language and not make:
        raise click.UsageError("--language goes with --make or --again.")

    from app import transcripts
    from app.cli.output.transcripts import echo_lines, echo_model, echo_shared
    from app.transcripts.model import choose_model, chosen_model, download_model
    from app.transcripts.shared_words import shared_words
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        if model is not None:
            choose_model(opened, model, examiner)
        if download:
            with progress_bar() as job:
                download_model(opened, job)
        if case is None:
            echo_model(chosen_model(opened), as_json)
            return
        if make:
            _make(opened, case, calls, language, again, examiner)
        if shared:
            with progress_bar() as job:
                pairs = shared_words(opened, case, shared, None, job, examiner)
            echo_shared(pairs, as_json)
            return
        if correct:
            lines = [transcripts.correct_line(opened, case, calls[0], *correct, examiner)]
        elif calls:
            lines = [line for n in calls for line in transcripts.call_transcript(opened, case, n)]
        else:
            lines = transcripts.case_transcripts(opened, case)
    empty = "No words were heard." if make else "There is no transcript. Make one with --make."
    if find is not None and lines:
        searched = ", ".join(map(str, dict.fromkeys(line.call for line in lines)))
        empty = f"No line has that. The calls with a transcript to search: {searched}."
        lines = list(dict.fromkeys(each.line for each in transcripts.find_words(lines, find)))
    echo_lines(lines, as_json, empty)


def _make(
    opened: "Workspace", case: str, calls: tuple[int, ...], language: str, again: bool, who: str
) -> None:
    """Each call is stored as it is done, so an interruption costs only one."""
    from app.cases.calls import list_calls
    from app.transcripts.making import transcribe_calls

    numbers = calls or [call.number for call in list_calls(opened, case).calls]
    with progress_bar() as job:
        for done, number in enumerate(numbers):
            part = job.part(done, len(numbers))
            transcribe_calls(
                opened, case, [number], part, language=language, again=again, examiner=who
            )
