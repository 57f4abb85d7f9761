"""`trident erase`."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.cli.commands.updating import update_findings
from app.cli.options import (
    count_given,
    examiner_option,
    json_option,
    row_number,
    workspace_option,
    yes_option,
)
from app.cli.options.subjects import (
    call_option,
    case_option,
    chosen_subject,
    id_option,
    subject_json,
)
from app.errors import CaseworkError

if TYPE_CHECKING:
    from app.privacy.erasing import Plan
    from app.privacy.subjects import Subject
    from app.workspace import Workspace


@dataclass(frozen=True)
class _Options:
    exhibits: str | None
    also: tuple[str, ...]
    mentions: tuple[str, ...]
    namesakes: tuple[int, ...]
    dry_run: bool
    yes: bool
    examiner: str
    as_json: bool


@click.command()
@click.argument("name", required=False)
@id_option
@case_option
@call_option
@click.option("--loose", is_flag=True, help="The recordings that belong to no suspect and no case.")
@click.option("--due", is_flag=True, help="Each item that is past its retention date.")
@click.option(
    "--exhibits",
    type=click.Choice(["keep", "erase"]),
    help="What to do with a file that a case has as an exhibit too. It is asked if need be.",
)
@click.option(
    "--also",
    metavar="NAME",
    multiple=True,
    help="A surname, nickname or other spelling to look for as well. Alone, only that.",
)
@click.option(
    "--mention",
    "mentions",
    metavar="ID",
    multiple=True,
    help="Erase this mention too, as --dry-run lists it. --yes keeps all others.",
)
@click.option(
    "--namesake",
    "namesakes",
    metavar="ID",
    type=row_number,
    multiple=True,
    help="Erase this removed or imported suspect of the same name too. --yes keeps all others.",
)
@click.option("--dry-run", is_flag=True, help="Only say what would go and what would stay.")
@yes_option
@examiner_option
@json_option
@workspace_option
def erase_command(
    name: str | None,
    suspect_id: int | None,
    case: str | None,
    call: int | None,
    loose: bool,
    due: bool,
    workspace: Path,
    **options: Any,
) -> None:
    """Erase a suspect, a case's person, a call or a case's recordings for good.

    It first says what will go and what will stay. A removed suspect can be erased too.
    Where the name stands in other texts, such as notes, you choose each mention, and
    likewise each removed or imported suspect of the same name.
    """
    given = count_given(name, call, loose, due) + (case is not None and not count_given(name, call))
    if given > 1 or not (given or options["also"]):
        raise click.UsageError("Give one of a name, --case, --call, --loose and --due.")
    if (options["also"] or options["mentions"]) and (due or loose):
        raise click.UsageError("--also and --mention can't go with --due or --loose.")
    if (suspect_id or options["namesakes"]) and (name is None or case is not None):
        raise click.UsageError("--id and --namesake go with a suspect's name.")

    from app.privacy.subjects import LOOSE_RECORDINGS, NAME_IN_TEXTS
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        if opened.erasure_notice:
            raise CaseworkError(opened.erasure_notice)
        if due:
            _erase_due(opened, _Options(**options))
        else:
            unnamed = LOOSE_RECORDINGS if loose else NAME_IN_TEXTS
            # Another laboratory's suspect goes by name only if somebody reads who that is.
            read = not options["yes"]
            subject = chosen_subject(opened, name, suspect_id, case, call, read) or unnamed
            _erase(opened, subject, _Options(**options))


def _erase_due(workspace: "Workspace", options: _Options) -> None:
    """Erase each item that is due. One that is held or declined does not stop the others."""
    from app.privacy.retention import list_retention

    due, left = list_retention(workspace, due_only=True), 0
    if not due and not options.as_json:
        click.echo("Nothing is due.")
    for each in due:
        try:
            if list_retention(
                workspace, each.subject, due_only=True
            ):  # an earlier one may cover it
                _erase(workspace, each.subject, options)
        except CaseworkError as error:
            click.echo(f"Error: {error}", err=True)
            left += 1
    if left:
        raise CaseworkError(f"Of {len(due):,} due, {left:,} not erased.")


def _erase(workspace: "Workspace", subject: "Subject", options: _Options) -> None:
    from app.privacy.erasing import erase, plan_erasure
    from app.privacy.subjects import SubjectKind

    planned = partial(plan_erasure, workspace, subject, other_names=options.also)
    plan = planned(
        options.exhibits == "erase", mentions=options.mentions, namesakes=options.namesakes
    )
    _show(plan, options)
    asking = not (options.yes or options.dry_run)
    if asking and not (options.namesakes or plan.blocked) and (same := _ask_of_namesakes(plan)):
        plan = planned(plan.with_exhibits, mentions=options.mentions, namesakes=same)
        _show(plan, options)
    planned = partial(planned, namesakes=plan.chosen_namesakes)
    unsettled = plan.shared_exhibits and not (options.exhibits or options.dry_run)
    if unsettled and not plan.blocked:
        if options.yes:
            raise CaseworkError(
                "Nothing was erased, because a case has some of the recordings as exhibits. "
                "Choose with --exhibits keep or --exhibits erase."
            )
        if click.confirm("Erase the recordings that a case has as exhibits too?", err=True):
            plan = planned(True, mentions=options.mentions)
            _show(plan, options)
    if asking and not (options.mentions or plan.blocked) and (ids := _ask_of_mentions(plan)):
        plan = planned(plan.with_exhibits, mentions=ids)
        _show(plan, options)
    wanted = bool(plan.goes) and not options.dry_run
    if wanted:
        question = "Erase this for good?"
        if not (options.yes or plan.blocked or click.confirm(question, err=True)):
            raise CaseworkError("Nothing was erased.")
        erase(workspace, plan, options.examiner)
        if subject.kind is SubjectKind.SUSPECT:
            update_findings(workspace, suspect_id=subject.id)
    if options.as_json:
        facts = {"goes": plan.goes, "stays": plan.stays, "blocked": plan.blocked, "erased": wanted}
        offered = {
            "mentions": [asdict(each) for each in plan.mentions],
            "namesakes": [asdict(each) for each in plan.namesakes],
        }
        click.echo(json.dumps({"subject": subject_json(plan.subject), **facts, **offered}))
    elif wanted:
        click.echo("Erased.")


def _ask_of_namesakes(plan: "Plan") -> list[int]:
    question = "Is that the same person, to be erased too?"
    return [each.id for each in plan.namesakes if click.confirm(f"{each}\n  {question}", err=True)]


def _ask_of_mentions(plan: "Plan") -> list[str]:
    return [each.id for each in plan.mentions if click.confirm(f"{each}\n  Erase it?", err=True)]


def _show(plan: "Plan", options: _Options) -> None:
    if not plan.blocked or options.dry_run:  # the refusal names the holds
        click.echo("\n".join(_lines(plan)), err=options.as_json)


def _lines(plan: "Plan") -> Iterator[str]:
    if not (plan.goes or plan.mentions):
        yield f"There is nothing left to erase of {plan.subject}."
        return
    yield f"Erasure of {plan.subject}"
    for title, items in (("Goes", plan.goes), ("Stays", plan.stays), ("Blocked", plan.blocked)):
        if items:
            yield f"{title}:"
            yield from (f"  - {item}" for item in items)
    if plan.namesakes:
        yield "Namesakes, who may be someone else:"
        for namesake in plan.namesakes:
            yield f"  {namesake.id}  {'goes ' if namesake.chosen else 'stays'}  {namesake}"
    if plan.mentions:
        yield "Mentions, which may be someone else or an ordinary word:"
        for mention in plan.mentions:
            yield f"  {mention.id}  {'goes ' if mention.chosen else 'stays'}  {mention}"
