"""Starting Python programs as an installation does, with their bytecode compiled."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.figures import Setup

TRIDENT = "from app.cli import main; main()"  # what the installed `trident` script runs


def run(setup: Setup, program: str, *arguments: str | Path) -> str:
    """Returns what it printed. The first run compiles, into the work folder."""
    variables = os.environ | {"PYTHONPYCACHEPREFIX": str(setup.work / "bytecode")}
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, "-c", program, *map(str, arguments)]
    root = Path(__file__).parents[1]
    return subprocess.check_output(command, cwd=root, env=variables, text=True)
