"""The folder of index files, which erasure and encryption must empty."""

from pathlib import Path

from database.files import private

FOLDER = "index"


def files_in(workspace: Path) -> list[Path]:
    return sorted(path for path in (workspace / FOLDER).glob("*") if path.is_file())


def delete_all(workspace: Path) -> list[Path]:
    """Call it under the write lock. Returns the files that couldn't be deleted."""
    for path in files_in(workspace):
        private.delete(path)
    private.flush_folders(workspace / FOLDER)
    return files_in(workspace)
