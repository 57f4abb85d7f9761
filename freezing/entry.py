"""What both frozen programs run: the `trident` command, fitted to a folder without Python."""

import multiprocessing
import os
import sys
from types import ModuleType

import click

TRAINING_COMMANDS = ("train", "convert", "adapt")  # the folder lacks their modules


def supply_streams() -> None:
    """A windowed program on Windows has none, and progress bars and libraries write to them."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115


def keep_libraries_to_ourselves() -> None:
    """On Linux, a PDF viewer that the window starts would load this folder's Qt, and crash."""
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so that a worker sets the path again


def refusal(name: str) -> click.Command:
    """Takes any arguments, so that nobody corrects them first and is refused then."""

    @click.command(name, context_settings={"ignore_unknown_options": True})
    @click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
    def command(arguments: tuple[str, ...]) -> None:
        """Not in the packaged application, which has no training code."""
        raise click.ClickException(
            f"`trident {name}` isn't in the packaged application, which has no training code. "
            "Install Trident from its source with the `train` extra, as "
            "manual/docs/administration.md describes. `trident engine FOLDER` then uses the "
            "trained model here."
        )

    return command


def main() -> None:
    supply_streams()
    if sys.platform == "linux":
        keep_libraries_to_ourselves()
    multiprocessing.freeze_support()  # a worker never returns from here

    from app import cli

    for group in cli.GROUPS.values():
        for name in group.keys() & TRAINING_COMMANDS:
            module = f"app.cli.commands.{cli.COMMANDS[name]}"
            stand_in = sys.modules.setdefault(module, ModuleType(module))
            vars(stand_in)[f"{name}_command"] = refusal(name)
            group[name] = (cli.COMMANDS[name], "Not in the packaged application.")
    cli.main()


if __name__ == "__main__":
    main()
