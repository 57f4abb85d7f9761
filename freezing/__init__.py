"""Builds the application that runs without Python. `python -m freezing` does every step."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
