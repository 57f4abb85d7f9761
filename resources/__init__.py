"""Bundled weights, calibrations, fonts, icons, demo clips and the manual."""

from pathlib import Path

FOLDER = Path(__file__).parent
# A wheel and the packaged application carry the manual here. A checkout has it at its top.
MANUAL = FOLDER / "docs" if (FOLDER / "docs").is_dir() else FOLDER.parent / "docs"
