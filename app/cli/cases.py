"""`trident cases`."""

import json
from pathlib import Path

import click

from app.cli.options import json_option, top_option, workspace_option


@click.command()
@click.argument("case", required=False)
@click.option("--comparisons", is_flag=True, help="List the case's 1:1 comparisons instead.")
@top_option
@json_option
@workspace_option
def command(case: str | None, comparisons: bool, top: int, as_json: bool, workspace: Path) -> None:
    """List the cases, or the stored searches of one."""
    if comparisons and case is None:
        raise click.UsageError("--comparisons needs a CASE.")

    from app.cases import list_cases, list_comparisons, list_groups
    from app.cli import json_lines, text_lines
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        if case is None:
            cases = list_cases(opened)
            items, text = [json_lines.case(each) for each in cases], text_lines.cases(cases)
        elif comparisons:
            compared = list_comparisons(opened, case)
            items = [json_lines.comparison(each.recording.name, each) for each in compared]
            text = text_lines.comparisons(compared)
        else:
            groups = list_groups(opened, case)
            items = [json_lines.group(each.best.recording.name, each, top) for each in groups]
            text = text_lines.searches([each for group in groups for each in group.searches], top)
    for line in map(json.dumps, items) if as_json else text:
        click.echo(line)
