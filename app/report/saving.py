"""Writes a report whole or not at all, and never over a file that isn't a PDF."""

from pathlib import Path

from app.saving import check_replaceable, write_whole


def check_target(path: Path) -> None:
    check_replaceable(path, "a PDF", b"%PDF-")


def save(pdf: bytes, path: Path) -> None:
    write_whole(pdf, path)
