"""`trident compare`."""

import json
from dataclasses import replace
from pathlib import Path

import click

from app.cli.options import case_option, examiner_option, json_option, rate_option, workspace_option
from app.cli.options.parts import Part, part_options


@click.command()
@click.argument("call")
@click.argument("other", required=False)
@click.option("--suspect", metavar="NAME", help="Compare with this suspect's references.")
@case_option
@examiner_option
@rate_option("--false-lead-rate", "How often two different speakers may give a lead")
@part_options()
@part_options("other")
@json_option
@workspace_option
@click.pass_context
def compare_command(
    context: click.Context,
    call: str,
    other: str | None,
    suspect: str | None,
    case: str,
    examiner: str,
    false_lead_rate: float,
    part: Part,
    other_part: Part,
    as_json: bool,
    workspace: Path,
) -> None:
    """Compare a recording with one suspect, or with another recording."""
    if (other is None) == (suspect is None):
        raise click.UsageError("Give either an OTHER recording or --suspect.")

    from app.cli.output import text_lines
    from app.cli.output.progress import progress_bar
    from app.compare import compare
    from app.gallery.suspects import find_suspect
    from app.identify import SearchOptions
    from app.names import printable
    from app.outcome import json_lines, sentence
    from app.records import Failure
    from app.workspace import Workspace

    options = SearchOptions(case, examiner, false_lead_rate=false_lead_rate)
    with Workspace(workspace, create=suspect is None) as opened, progress_bar() as job:
        against = (
            find_suspect(opened, suspect or "") if other is None else other_part.of(Path(other))
        )
        result = compare(opened, part.of(Path(call)), against, options, job)
    if isinstance(result, Failure) and result.voices and other is not None:
        hint = "For the second recording, these options start with --other-, as in --other-voice."
        result = replace(result, reason=f"{result.reason} {hint}")
    if as_json:
        click.echo(json.dumps(json_lines.comparison(call, result)))
    elif isinstance(result, Failure):
        click.echo(sentence(result), err=True)
    else:
        click.echo(text_lines.comparison(printable(call), result))
    context.exit(1 if isinstance(result, Failure) else 0)
