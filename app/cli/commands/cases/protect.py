"""`trident protect`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.cli.commands.starting import open_or_start_default
from app.cli.options import (
    case_name,
    json_option,
    output_option,
    overwrite_option,
    signer_option,
    workspace_option,
)
from app.cli.options.parts import raw_options, to_raw
from app.cli.output import echo_listing, progress_bar
from app.names import printable
from models.protection.strength import DEFAULT_STRENGTH, STRENGTHS

if TYPE_CHECKING:
    from app.protect import ProtectedCopy, Protection


@click.command()
@click.argument("recording", metavar="IN")
@output_option("OUT", "Where to write the copy, ending in .wav, .flac, .mp3 or .ogg.")
@click.option(
    "--strength",
    type=click.Choice(tuple(STRENGTHS), case_sensitive=False),
    default=DEFAULT_STRENGTH.name,
    show_default=True,
    help=" ".join(f"{each.name}: {each.summary}." for each in STRENGTHS.values()),
)
@click.option(
    "--case",
    metavar="NAME",
    callback=case_name,
    help="The case to log it in, and to keep the original. It is opened if it is new.",
)
@overwrite_option
@raw_options
@signer_option
@json_option
@workspace_option
def protect_command(
    recording: str,
    output: Path,
    strength: str,
    case: str | None,
    overwrite: bool,
    as_json: bool,
    workspace: Path,
    **raw_format: Any,
) -> None:
    """Write a copy of a recording that is harder to clone.

    Protection isn't anonymity, and is no guarantee against cloners that we haven't tested.
    The original is kept in the workspace as evidence, and the copy is logged as derived from it.
    """
    raw, source, output = to_raw(**raw_format), Path(recording), output.expanduser()

    from app.protect import check_output, export_protected, prepare_protection

    with open_or_start_default(workspace) as opened, progress_bar() as job:
        check_output(opened, source, output, case, overwrite=overwrite)
        protection = prepare_protection(
            opened, source, STRENGTHS[strength], raw, job.part(0, 2), output=output
        )
        copy = export_protected(
            opened, protection, output, case, job.part(1, 2), overwrite=overwrite
        )
    echo_listing(as_json, [_json(recording, protection, copy)], _lines(protection, copy))


def _lines(protection: "Protection", copy: "ProtectedCopy") -> Iterator[str]:
    from app.outcome.excerpts import turns
    from app.outcome.protection import CAUTION, clone_check_sentence

    yield f"The protected copy is saved as {printable(str(copy.path))}"
    yield f"  Strength            {protection.strength.name}"
    yield f"  Original's SHA-256  {copy.original_sha256}"
    yield f"  Copy's SHA-256      {copy.sha256}"
    for voice in protection.voices:
        yield (
            f"{voice.label or 'The voice'}: {voice.net_speech_s:.1f} s of speech on channel "
            f"{voice.surveyed.channel}, at {turns(voice.surveyed.ranges)}."
        )
        yield f"  {clone_check_sentence(voice.check)}"
    yield from (f"Warning: {text}" for text in (*protection.warnings, *copy.warnings))
    yield CAUTION


def _json(file: str, protection: "Protection", copy: "ProtectedCopy") -> dict[str, Any]:
    from app.outcome.protection import CAUTION, clone_check_sentence

    voices = [
        {
            "voice": voice.label or None,
            "channel": voice.surveyed.channel,
            "ranges": voice.surveyed.ranges,
            "net_speech_s": round(voice.net_speech_s, 3),
            "clone_before": float(voice.check.before),
            "clone_after": float(voice.check.after),
            "accepted_from": float(voice.check.accepted_from),
            "copy_likeness": float(voice.check.copy),
            "summary": clone_check_sentence(voice.check),
        }
        for voice in protection.voices
    ]
    return {
        "file": file,
        "sha256": copy.original_sha256,
        "output": str(copy.path),
        "output_sha256": copy.sha256,
        "strength": protection.strength.name,
        "duration_s": round(protection.survey.duration_s, 3),
        "rate": protection.survey.rate,
        "channels": protection.survey.channels,
        "voices": voices,
        "warnings": [*protection.warnings, *copy.warnings],
        "caution": CAUTION,
    }
