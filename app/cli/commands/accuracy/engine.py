"""`trident engine`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import click

from app.cli.commands.accuracy import measuring
from app.cli.commands.starting import open_or_start, open_or_start_default
from app.cli.commands.updating import update_findings
from app.cli.options import (
    count_given,
    json_option,
    signer_option,
    workspace_option,
)
from app.cli.output import echo_listing, progress_bar
from app.cli.output.tables import echo_figures
from app.names import printable

_PLAIN = (
    "This model can't hear disguise, so it points at whoever a voice converter imitates. "
    "To keep hearing it, use `trident engine --add FOLDER --fit RECORDINGS -o MODEL` instead."
)


@click.command()
@click.argument("model", metavar="[NAME_OR_FOLDER]", required=False)
@click.option("--default", is_flag=True, help="Follow the bundled default model.")
@click.option(
    "--adopt-calibration",
    "adopted",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Decide later searches by this calibration.",
)
@click.option(
    "--restore-calibration", "restore", is_flag=True, help="Undo the last adoption of one."
)
@click.option(
    "--add",
    "speaker_model",
    metavar="FOLDER_OR_hf:NAME",
    help="Add this speaker model to Trident's. Needs --fit and -o.",
)
@click.option(
    "--fit",
    "recordings",
    metavar="SOURCE",
    type=measuring.SOURCE,
    help="Labelled recordings, as for `trident validate`.",
)
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="A new folder for the model that --add makes.",
)
@click.option("--adopt", is_flag=True, help="Then use that model in this workspace.")
@json_option
@signer_option
@workspace_option
def engine_command(
    model: str | None,
    default: bool,
    adopted: Path | None,
    restore: bool,
    speaker_model: str | None,
    recordings: Path | None,
    output: Path | None,
    adopt: bool,
    as_json: bool,
    workspace: Path,
) -> None:
    """Show or change the workspace's model and calibration.

    A model is a bundled one or a model folder. --add makes such a folder from Trident's model and
    a WeSpeaker or 3D-Speaker ONNX export or SpeechBrain's ECAPA, and shows before and after.
    """
    changes = count_given(model, default, adopted, restore, speaker_model)
    if changes > 1:
        raise click.UsageError("Make one change at a time.")
    if speaker_model is not None and recordings and output:
        return _add(workspace, speaker_model, recordings, output, adopt, as_json)
    if count_given(speaker_model, recordings, output, adopt):
        raise click.UsageError("To add a speaker model, give all of --add, --fit and -o.")

    from app.engines import choose_engine, engine_info
    from app.outcome import json_lines
    from app.outcome.rates import calibration_in_use_words
    from app.workspace import Workspace
    from app.workspace.calibrations import adopt_calibration_file, restore_calibration

    if changes:
        with open_or_start(workspace, model is not None) as opened, progress_bar() as job:
            if adopted:
                adopt_calibration_file(opened, adopted)
            elif restore:
                restore_calibration(opened)
            else:
                choose_engine(opened, model, job)
    with Workspace(workspace, create=False) as opened:
        if adopted or restore:
            update_findings(opened)
        info = engine_info(opened)
    if model and not info.hears_disguise:
        measuring.say_notes([_PLAIN])
    origin = info.folder or ("bundled" if info.chosen else "the bundled default")
    lines = [
        f"Model:        {info.name} ({printable(str(origin))})",
        f"SHA-256:      {info.sha256}",
        f"Calibration:  {calibration_in_use_words(info.calibration)}",
        *([f"Warning: {info.notice}"] if info.notice else []),
    ]
    echo_listing(as_json, [json_lines.engine(info)], lines)


def _add(
    workspace: Path, speaker_model: str, recordings: Path, output: Path, adopt: bool, as_json: bool
) -> None:
    from app.added_voice.adding import add_speaker_model
    from app.added_voice.tabulation import summary, tables
    from app.engines import choose_engine

    with (open_or_start if adopt else open_or_start_default)(workspace) as opened:
        if adopt:
            opened.store.check_writable()
        with progress_bar() as job:
            made = add_speaker_model(opened, speaker_model, recordings, output, job)
        left_out = measuring.name_left_out(made.source, made.left_out)
        measuring.say_notes([*made.notes, f"The model is saved in {made.model.folder}"])
        if not as_json:
            click.echo(summary(made))
            for table in tables(made):
                echo_figures(table)
        unreadable = any(left.outcome == "error" for left in made.left_out)
        if adopted := adopt and not unreadable:
            with progress_bar() as job:
                choose_engine(opened, str(made.model.folder), job)
    if as_json:
        stages = "before", "after", "alone"
        fields = {
            "model": {"name": made.model.name, "sha256": made.model.sha256},
            "folder": str(made.model.folder),
            "added": asdict(made.voice),
            "conditions": {
                change.condition: {name: measuring.flat(getattr(change, name)) for name in stages}
                for change in made.changes
            },
            "adopted": adopted,
            "notes": made.notes,
            "left_out": left_out,
        }
        click.echo(json.dumps(fields))
    why = ", since some recordings can't be read" if adopt else ""
    kept = f"It isn't adopted{why}. To use it, give its folder to `trident engine`."
    measuring.say_notes(["The workspace now uses it." if adopted else kept])
    if unreadable:
        sys.exit(1)
