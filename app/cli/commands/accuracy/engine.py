"""`trident engine`."""

from pathlib import Path

import click

from app.cli.commands.starting import open_or_start
from app.cli.commands.updating import update_findings
from app.cli.options import (
    count_given,
    json_option,
    signer_option,
    workspace_option,
)
from app.cli.output import echo_listing, progress_bar
from app.names import printable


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
@json_option
@signer_option
@workspace_option
def engine_command(
    model: str | None,
    default: bool,
    adopted: Path | None,
    restore: bool,
    as_json: bool,
    workspace: Path,
) -> None:
    """Show or change the workspace's model and calibration.

    A model is a bundled one, a Trident model folder, or a folder with one ONNX speaker model.
    """
    changes = count_given(model, default, adopted, restore)
    if changes > 1:
        raise click.UsageError("Make one change at a time.")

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
    origin = info.folder or ("bundled" if info.chosen else "the bundled default")
    lines = [
        f"Model:        {info.name} ({printable(str(origin))})",
        f"SHA-256:      {info.sha256}",
        f"Calibration:  {calibration_in_use_words(info.calibration)}",
        *([f"Warning: {info.notice}"] if info.notice else []),
    ]
    echo_listing(as_json, [json_lines.engine(info)], lines)
