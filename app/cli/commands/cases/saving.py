"""What `trident calls --save` does."""

from pathlib import Path

import click

from app.cases.calls import get_call
from app.cases.findings import finding_recordings
from app.errors import CaseworkError
from app.extracts.saving import LISTEN_FIRST, Extract
from app.extracts.voices import call_voices
from app.job import Job
from app.workspace import Workspace
from models.selection import Selection, parse_range


def save_call(
    workspace: Workspace,
    case: str,
    number: int,
    path: Path,
    finding: int | None,
    ranges: tuple[str, ...],
    without_victim: bool,
    overwrite: bool,
) -> None:
    call = get_call(workspace, case, number)
    held = [each.number for each in call.findings if finding in (None, each.number)]
    if not held:
        raise CaseworkError(f"Call {number} has no such voice. Check its findings.")
    recordings = finding_recordings(workspace, case, held[0])
    file = Extract(workspace, case, recordings[0], path.expanduser(), overwrite)
    if finding:
        file.save_parts([Selection(each.channel, each.speech_ranges) for each in recordings], Job())
    elif ranges:
        file.save_parts([Selection(ranges=tuple(map(parse_range, ranges)))], Job())
    elif without_victim:
        file.save_without_victim(call_voices(workspace, call, recordings[0]), Job())
        click.echo(LISTEN_FIRST, err=True)
    elif path.suffix.lower() in (".rttm", ".textgrid"):
        file.save_turns(call_voices(workspace, call, recordings[0]))
    else:
        raise click.UsageError(
            "--save takes a .rttm or .TextGrid, or a .wav with --finding, --range or "
            "--without-victim."
        )
