"""`trident cases` and `case`."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from app.cli.commands.starting import open_or_start_default
from app.cli.commands.updating import update_findings
from app.cli.options import checked_by, json_option, top_option, verbose_option, workspace_option
from app.cli.output import echo_listing
from app.errors import CaseworkError
from app.names import clean_examiner, clean_name, clean_note, indented, printable

if TYPE_CHECKING:
    from app.cases.details import CaseDetails
    from app.records.findings import Overview


@click.command()
@click.argument("case", required=False)
@click.option("--comparisons", is_flag=True, help="List the case's 1:1 comparisons instead.")
@click.option("--all", "everything", is_flag=True, help="List the searches that Trident added too.")
@top_option
@verbose_option
@json_option
@workspace_option
def cases_command(
    case: str | None,
    comparisons: bool,
    everything: bool,
    top: int,
    verbose: bool,
    as_json: bool,
    workspace: Path,
) -> None:
    """List the cases, or the stored searches of one."""
    if comparisons and case is None:
        raise click.UsageError("--comparisons needs a CASE.")

    from app.cases import list_cases, list_comparisons, list_groups
    from app.cli.output import listings
    from app.cli.output.results import result_text
    from app.outcome import json_lines
    from app.outcome.numbers import utc
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        if case is None:
            cases = list_cases(opened)
            items = map(json_lines.case, cases)
            echo_listing(as_json, items, listings.cases(cases), "There are no cases.")
        elif comparisons:
            made = list_comparisons(opened, case)
            lines = (
                result_text(f"{utc(c.compared_at)}  {c.recording.name}", c, top, verbose)
                for c in made
            )
            listed = (json_lines.comparison(each.recording.name, each) for each in made)
            echo_listing(as_json, listed, lines, "The case has no comparisons.")
        else:
            groups = list_groups(opened, case, automatic=everything)
            lines = (
                result_text(f"{utc(each.searched_at)}  {each.recording.name}", each, top, verbose)
                for group in groups
                for each in group.searches
            )
            listed = (json_lines.group(each.best.recording.name, each, top) for each in groups)
            echo_listing(as_json, listed, lines, "The case has no searches.")


@click.command()
@click.argument("name")
@click.option("--number", metavar="TEXT", help="The case's number in the laboratory's register.")
@click.option("--examiner", metavar="NAME", help="Who is in charge of it.")
@click.option("--requester", metavar="NAME", help="Who asked for the examination.")
@click.option("--request", metavar="TEXT", help="What they asked.")
@click.option("--note", metavar="TEXT", callback=checked_by(clean_note), help="Add a note.")
@click.option(
    "--exhibit",
    metavar="LABEL",
    callback=checked_by(partial(clean_name, of="exhibit")),
    help="Add an exhibit.",
)
@click.option(
    "--description", metavar="TEXT", callback=checked_by(clean_note), help="What that exhibit is."
)
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="That exhibit's recording, which the workspace must already hold.",
)
@click.option("--remove-exhibit", "removed", metavar="LABEL", help="Take an exhibit off the list.")
@click.option("--conclusion", metavar="TEXT", help="Write a new version of the conclusion.")
@click.option(
    "--only", metavar="SUSPECT", multiple=True, help="Search only these. May be repeated."
)
@click.option("--all-suspects", is_flag=True, help="Search every suspect again.")
@click.option("--rename", metavar="NAME NEW", nargs=2, help="Rename one of the case's own people.")
@click.option("--unmark", metavar="NAME", help="Remove a victim, witness or officer.")
@click.option(
    "--by",
    metavar="NAME",
    default="",
    callback=checked_by(clean_examiner),
    help="Who makes the change, for the audit log.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the case as one line of JSON.")
@workspace_option
def case_command(
    name: str,
    note: str | None,
    exhibit: str | None,
    description: str | None,
    file: Path | None,
    removed: str | None,
    conclusion: str | None,
    only: tuple[str, ...],
    all_suspects: bool,
    rename: tuple[str, str] | None,
    unmark: str | None,
    by: str,
    as_json: bool,
    workspace: Path,
    **fields: str | None,
) -> None:
    """Show or change a case's number, people, request, exhibits, notes and conclusion.

    Giving a number, examiner, requester or request opens the case if it is new.
    """
    if exhibit is None and (description is not None or file):
        raise click.UsageError("--description and --file need an --exhibit.")
    if only and all_suspects:
        raise click.UsageError("Give --only or --all-suspects, not both.")

    from app.cases import details, notes, people
    from app.cases.overview import case_overview
    from app.gallery.suspects import find_suspect
    from app.outcome import findings_json

    described = any(value is not None for value in fields.values())
    sha256 = _hash_of(file) if file else None
    with open_or_start_default(workspace, described) as opened:
        if described:
            details.describe_case(opened, name, by=by, **fields)
        if removed is not None:
            details.remove_exhibit(opened, name, removed, by=by)
        if exhibit is not None:
            details.add_exhibit(opened, name, exhibit, description or "", sha256, by=by)
        if note is not None:
            details.add_note(opened, name, note, by=by)
        if conclusion is not None:
            notes.write_conclusion(opened, name, conclusion, by)
        if rename:
            people.rename_person(
                opened, name, people.find_person(opened, name, rename[0]), rename[1], by
            )
        if unmark is not None:
            people.remove_person(opened, name, people.find_person(opened, name, unmark), by)
        if only or all_suspects:
            people.limit_suspects(opened, name, [find_suspect(opened, s).id for s in only], by)
        if only or all_suspects or unmark:
            update_findings(opened, name)
        case, overview = details.case_details(opened, name), case_overview(opened, name)
    as_line = asdict(case) | findings_json.overview(overview)
    lines = _lines(case, overview)
    for line in [json.dumps(as_line, default=datetime.isoformat)] if as_json else lines:
        click.echo(indented(line))


def _hash_of(path: Path) -> str:
    from app.output.exports import hash_of

    try:
        return hash_of(path)
    except OSError as error:
        raise CaseworkError(
            f"{printable(str(path))} can't be read: {error.strerror}. Check the path."
        ) from error


def _lines(case: "CaseDetails", overview: "Overview") -> Iterator[str]:
    from app.cli.output.findings import overview_lines
    from app.outcome.numbers import utc

    yield f"Case {case.name}, opened {utc(case.opened_at)}"
    for field in ("number", "examiner", "requester", "request"):
        yield f"  {field.capitalize()}: {getattr(case, field) or 'not given'}"
    yield from overview_lines(overview)
    for exhibit in case.exhibits:
        facts = filter(None, (exhibit.description, exhibit.sha256 and f"SHA-256 {exhibit.sha256}"))
        yield f"  Exhibit {exhibit.label}: {'; '.join(facts) or 'not described'}"
    for note in case.notes:
        author = f", {note.examiner}" if note.examiner else ""
        yield f"  Note of {utc(note.added_at)}{author}: {note.text}"
