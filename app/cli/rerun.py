"""`trident rerun`."""

import json
from pathlib import Path

import click

from app.cli.options import examiner_option, row_number, workspace_option


@click.command()
@click.argument("records", metavar="[RECORD]...", nargs=-1, type=row_number)
@click.option("--case", metavar="NAME", help="Rerun every search of this case instead.")
@click.option(
    "--model",
    metavar="DIR",
    type=click.Path(readable=False, path_type=Path),
    help="The folder of the search's model, if the workspace no longer has it.",
)
@click.option(
    "--calibration",
    metavar="FILE",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="The search's calibration, likewise.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each search.")
@examiner_option
@workspace_option
def command(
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
    from app.cli.progress import progress_bar, say
    from app.errors import CaseworkError
    from app.rerun import Finding, rerun_search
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
    if findings != {Finding.SAME}:
        raise click.exceptions.Exit(1)
