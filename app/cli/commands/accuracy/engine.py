"""`trident engine`."""

import json
from pathlib import Path

import click

from app.cli.options import json_option, signer_option, workspace_option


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
    changes = sum([model is not None, default, adopted is not None, restore])
    if changes > 1:
        raise click.UsageError("Make one change at a time.")

    from app.cli.output import text_lines
    from app.cli.output.progress import progress_bar
    from app.engines import choose_engine, engine_info
    from app.outcome import json_lines
    from app.workspace import Workspace
    from app.workspace.calibrations import adopt_calibration_file, restore_calibration

    if changes:
        with Workspace(workspace, create=model is not None) as opened, progress_bar() as job:
            if adopted:
                adopt_calibration_file(opened, adopted)
            elif restore:
                restore_calibration(opened)
            else:
                choose_engine(opened, model, job)
    with Workspace(workspace, create=False) as opened:
        info = engine_info(opened)
    click.echo(json.dumps(json_lines.engine(info)) if as_json else text_lines.engine(info))
