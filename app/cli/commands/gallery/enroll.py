"""`trident enroll`."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from app.cli.commands.starting import open_or_start
from app.cli.options import (
    checked_by,
    json_option,
    row_number,
    signer_option,
    workspace_option,
)
from app.cli.options.parts import PartOptions, part_options
from app.cli.options.wildcards import Files
from app.cli.output import progress_bar, say
from app.names import clean_name

if TYPE_CHECKING:
    from app.records import Enrolment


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
@part_options()
@json_option
@signer_option
@workspace_option
def enroll_command(
    name: str | None,
    clips: tuple[Path, ...],
    folder: Path | None,
    archived: tuple[int, ...],
    part: PartOptions,
    as_json: bool,
    workspace: Path,
) -> None:
    """Enrol a suspect from reference clips, or add clips to one."""
    if (name or archived) if folder else not (name and (clips or archived)):
        raise click.UsageError("Give a NAME and at least one CLIP or --archived, or else --folder.")
    if folder and (part.voice or part.one_voice):
        raise click.UsageError("--voice and --one-voice are for one suspect's clips, not --folder.")
    if part.voice and len(clips) + len(archived) > 1:
        raise click.UsageError("--voice takes one clip at a time: each numbers its own voices.")

    from app.cases.archive import get_archived_call
    from app.enrol import enrol, enrol_folder
    from app.intake import Source
    from app.outcome import json_lines

    failed = False
    with open_or_start(workspace, not archived) as opened, progress_bar() as job:
        sources: list[Source] = [
            *map(part.of, clips),
            *(part.within(get_archived_call(opened, call).recording) for call in archived),
        ]
        for enrolment in (
            enrol_folder(opened, folder, job, part.selection)
            if folder
            else [enrol(opened, name or "", sources, job)]
        ):
            if as_json:
                say(json.dumps(json_lines.enrolment(enrolment)))
            else:
                _show(enrolment)
            failed |= bool(enrolment.failures)
    sys.exit(1 if failed else 0)


def _show(enrolment: "Enrolment") -> None:
    from app.cli.output import listings
    from app.outcome import sentence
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
    for warning in enrolment.warnings:
        say(f"  Warning: {warning}", err=True)
    for failure in enrolment.failures:
        say(f"  {sentence(failure)}", err=True)
