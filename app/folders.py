"""Where Trident keeps things unless it is told otherwise."""

from pathlib import Path

import platformdirs


def default_workspace() -> Path:
    return platformdirs.user_data_path("Trident", appauthor=False) / "workspace"


def is_default_workspace(folder: Path) -> bool:
    return folder.expanduser().resolve() == default_workspace().resolve()
