"""Wildcards in file names, which Windows leaves to each program."""

import glob
import os
import sys
from typing import Any

import click


class Files(click.Argument):
    """An argument of several files, in which Windows users may write `*` and `?`.

    No Windows file has either in its name. One may have brackets, so those are never a pattern.
    """

    def type_cast_value(self, ctx: click.Context, value: Any) -> Any:
        if sys.platform == "win32" and isinstance(value, tuple):
            value = tuple(name for given in value for name in _matches(given))
        return super().type_cast_value(ctx, value)


def _matches(given: str) -> list[str]:
    """What matches nothing stays as it was typed, so that the error names it."""
    name = os.path.expanduser(given)  # noqa: PTH111 (a `Path` would respell the name)
    return sorted(glob.glob(name.replace("[", "[[]"), recursive=True)) or [name]  # noqa: PTH207
