"""The `trident` command. `commands` lists its subcommands, which load when they are called."""

import io
import sys
from pathlib import Path
from typing import Any

import click

from app.cli.commands import COMMANDS, GROUPS, load
from app.cli.options import signer_option, workspace_option
from app.errors import EXPECTED
from app.faults import hide_casework_in_crashes
from app.version import VERSION


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))  # so that all the groups line up
        for heading, group in GROUPS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), line) for name, (_, line) in group.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = "enroll" if cmd_name == "enrol" else cmd_name  # the manual's spelling works too
        return load(name) if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except EXPECTED as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@signer_option
@workspace_option
@click.version_option(VERSION, prog_name="Trident")
@click.pass_context
def trident(context: click.Context, workspace: Path) -> None:
    """Search a gallery of suspects for the speaker of a call. Alone, it opens the window."""
    if context.invoked_subcommand is None:
        from app.cli.commands.window import open_window

        context.exit(open_window(workspace))


def main() -> None:
    if getattr(sys, "frozen", False):
        import multiprocessing

        multiprocessing.freeze_support()
    hide_casework_in_crashes()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # names outside the terminal's encoding
    # Click's wildcards would open call1.wav for call[1].wav. `options.wildcards` expands ours.
    trident(prog_name="trident", windows_expand_args=False)
