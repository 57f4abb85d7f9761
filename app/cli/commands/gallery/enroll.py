"""`trident enroll`."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from app.cli.commands.starting import open_or_start
from app.cli.options import (
    case_name,
    checked_by,
    json_option,
    row_number,
    signer_option,
    workspace_option,
)
from app.cli.options.parts import PartOptions, part_options
from app.cli.options.wildcards import Files
from app.cli.output import progress_bar, say, warn
from app.names import clean_name

if TYPE_CHECKING:
    from app.job import Job
    from app.records import Enrolment
    from app.records.findings import PersonEnrolment
    from app.workspace import Workspace


@click.command()
@click.argument("name", required=False, callback=checked_by(partial(clean_name, of="suspect")))
@click.argument("clips", metavar="[CLIP...]", nargs=-1, cls=Files, type=Path)
@click.option(
    "--folder",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Enrol one suspect for each subfolder, named after it.",
)
@click.option(
    "--archived",
    metavar="CALL",
    type=row_number,
    multiple=True,
    help="Use this archived call as a clip, as `trident archive` numbers it. May be repeated.",
)
@click.option(
    "--role",
    type=click.Choice(["suspect", "victim", "witness", "officer"], case_sensitive=False),
    default="suspect",
    show_default=True,
    help="Anyone but a suspect belongs to one --case, and is known in all its calls.",
)
@click.option("--case", metavar="NAME", callback=case_name, help="That person's case.")
@part_options()
@json_option
@signer_option
@workspace_option
def enroll_command(
    name: str | None,
    clips: tuple[Path, ...],
    folder: Path | None,
    archived: tuple[int, ...],
    role: str,
    case: str | None,
    part: PartOptions,
    as_json: bool,
    workspace: Path,
) -> None:
    """Enrol a suspect, or a case's victim, witness or officer, or add clips to one."""
    if role != "suspect" and (folder or not case):
        raise click.UsageError(f"--role {role} needs a --case, and takes a NAME, not --folder.")
    if (name or archived) if folder else not (name and (clips or archived)):
        raise click.UsageError("Give a NAME and at least one CLIP or --archived, or else --folder.")
    if folder and (part.voice or part.one_voice or part.speakers):
        raise click.UsageError(
            "--speakers, --voice and --one-voice are for one suspect's clips, not --folder."
        )
    if part.voice and len(clips) + len(archived) > 1:
        raise click.UsageError("--voice takes one clip at a time: each numbers its own voices.")

    from app.cases.archive import get_archived_call
    from app.enrol import enrol, enrol_folder
    from app.enrol.people import enrol_person
    from app.intake import Source
    from app.outcome import findings_json, json_lines
    from app.records.findings import Role

    failed = False
    with open_or_start(workspace, not archived) as opened, progress_bar() as job:
        sources: list[Source] = [
            *map(part.of, clips),
            *(part.within(get_archived_call(opened, call).recording) for call in archived),
        ]
        if role != "suspect":
            known = enrol_person(opened, case or "", name or "", Role(role), sources, job)
            say(json.dumps(findings_json.enrolment(known)) if as_json else _summary(known))
            _warn(known)
            sys.exit(1 if known.failures else 0)
        for enrolment in (
            enrol_folder(opened, folder, job, part.selection)
            if folder
            else [enrol(opened, name or "", sources, job)]
        ):
            if case and enrolment.suspect:
                _admit(opened, case, enrolment.suspect.id, job)
            if as_json:
                say(json.dumps(json_lines.enrolment(enrolment)))
            else:
                _show(enrolment)
            failed |= bool(enrolment.failures)
    sys.exit(1 if failed else 0)


def _show(enrolment: "Enrolment") -> None:
    from app.cli.output import listings
    from app.outcome.numbers import counted

    aside = [each for each in enrolment.added if each.set_aside]
    if enrolment.suspect:
        added = counted(len(enrolment.added) - len(aside), "reference")
        say(f"{enrolment.name}: {added} added, {enrolment.suspect.reference_count} in all.")
    else:
        say(f"{enrolment.name}: not enrolled.")
    for each in aside:
        say(
            f"  Clip {each.id} is set aside: {each.recording.name}. "
            f"`trident reference NAME {each.id} --accept` lets it in."
        )
    for hit in enrolment.hits:
        say(listings.hit(hit))
    _warn(enrolment)


def _admit(workspace: "Workspace", case: str, suspect_id: int, job: "Job") -> None:
    """Add a suspect to those whom a case searches, if it is limited to some."""
    from app.cases import open_case
    from app.cases.overview import case_overview
    from app.cases.people import limit_suspects
    from app.identify.updating import update_case

    if limit := case_overview(workspace, open_case(workspace, case).name).limited_to:
        limit_suspects(workspace, case, {suspect_id, *(each.id for each in limit)})
        warn(update_case(workspace, case, job))


def _summary(known: "PersonEnrolment") -> str:
    from app.outcome.findings import person_label
    from app.outcome.numbers import counted

    if known.person is None:
        return f"{known.name}: not enrolled."
    return (
        f"{person_label(known.person)}: {counted(len(known.added), 'reference')} added, "
        f"{known.reference_count} in all. Known in {counted(len(known.calls), 'call')}."
    )


def _warn(enrolment: "Enrolment | PersonEnrolment") -> None:
    from app.outcome import sentence

    for warning in enrolment.warnings:
        say(f"  Warning: {warning}", err=True)
    for failure in enrolment.failures:
        say(f"  {sentence(failure)}", err=True)
