"""The files that a folder stands for."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from app.errors import CaseworkError
from app.names import file_name, printable

MOST_FILES = 10_000
# What file managers and archivers leave in folders, besides names that start with a dot.
_CLUTTER = {
    *("thumbs.db", "ehthumbs.db", "desktop.ini", "$recycle.bin", "system volume information"),
    *("__macosx", "icon\r", "@eadir", "lost+found"),
}


def entries_of(folder: Path) -> list[Path]:
    """Its files and subfolders by name, without the hidden ones."""
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise CaseworkError(
            f"The folder {printable(str(folder))} can't be read: {error.strerror}. Check the path."
        ) from None
    return [e for e in entries if not e.name.startswith(".") and e.name.lower() not in _CLUTTER]


def has_subfolders(path: Path) -> bool:
    return path.is_dir() and any(entry.is_dir() for entry in entries_of(path))


def files_below(folder: Path) -> list[Path]:
    files = list(islice(_walk(folder), MOST_FILES + 1))
    if len(files) > MOST_FILES:
        raise CaseworkError(
            f"{file_name(folder)} holds more than {MOST_FILES:,} files. Choose a smaller folder."
        )
    return files


def files_in(paths: Sequence[Path]) -> list[Path]:
    """The paths in order, each folder replaced by the files below it."""
    files: list[Path] = []
    for path in paths:
        inside = files_below(path) if path.is_dir() else [path]
        if not inside:
            raise CaseworkError(f"{file_name(path)} holds no files. Choose another folder.")
        files += inside
    return files


def _walk(folder: Path) -> Iterator[Path]:
    for entry in entries_of(folder):
        if entry.is_dir() and not entry.is_symlink():  # a link might lead in a circle
            yield from _walk(entry)
        else:
            yield entry
