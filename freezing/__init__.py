"""Builds the application that runs without Python. `pyinstaller build.spec` does every step."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
