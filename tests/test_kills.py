"""The short form of tools/kill_test.py."""

import subprocess
import sys
from pathlib import Path

import pytest

TOOL = Path(__file__).parents[1] / "tools/kill_test.py"


@pytest.mark.skipif(sys.platform == "win32", reason="It forks.")
def test_a_killed_workspace_verifies_and_holds_what_was_acknowledged():
    done = subprocess.run(
        [sys.executable, TOOL, "--kills", "16", "--seed", "1"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines()]
    counts = {label: cells for label, *cells in rows}
    assert counts["All"] == ["4", "4", "4", "4", "16"]
    assert int(counts["In a write transaction"][-1]) >= 3
