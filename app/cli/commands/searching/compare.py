"""`trident compare`."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from app.cli.commands.starting import open_or_start_default
from app.cli.options import (
    case_option,
    examiner_option,
    json_option,
    rate_option,
    verbose_option,
    workspace_option,
)
from app.cli.options.parts import PartOptions, part_options
from app.cli.output import progress_bar


@click.command()
@click.argument("call")
@click.argument("other", required=False)
@click.option("--suspect", metavar="NAME", help="Compare with this suspect's references.")
@case_option
@examiner_option
@rate_option("--false-lead-rate", "How often two different speakers may give a lead")
@part_options()
@part_options("other")
@verbose_option
@json_option
@workspace_option
def compare_command(
    call: str,
    other: str | None,
    suspect: str | None,
    part: PartOptions,
    other_part: PartOptions,
    verbose: bool,
    as_json: bool,
    workspace: Path,
    **settings: Any,
) -> None:
    """Compare a recording with one suspect, or with another recording."""
    if (other is None) == (suspect is None):
        raise click.UsageError("Give either an OTHER recording or --suspect.")

    from app.cli.output.results import result_text
    from app.compare import compare
    from app.gallery.suspects import find_suspect
    from app.identify import SearchOptions
    from app.names import printable
    from app.outcome import json_lines, sentence
    from app.records import Failure

    with open_or_start_default(workspace, suspect is None) as opened, progress_bar() as job:
        against = (
            find_suspect(opened, suspect or "") if other is None else other_part.of(Path(other))
        )
        result = compare(opened, part.of(Path(call)), against, SearchOptions(**settings), job)
    if isinstance(result, Failure) and result.voices and other is not None:
        hint = "For the second recording, these options start with --other-, as in --other-voice."
        result = replace(result, reason=f"{result.reason} {hint}")
    if as_json:
        click.echo(json.dumps(json_lines.comparison(call, result)))
    elif isinstance(result, Failure):
        click.echo(sentence(result), err=True)
    else:
        click.echo(result_text(printable(call), result, verbose=verbose))
    sys.exit(1 if isinstance(result, Failure) else 0)
