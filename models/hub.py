"""Fetching a model that the user has named: the application's only use of a network."""

import os
from pathlib import Path

from models.errors import ModelError


def download(name: str, patterns: list[str]) -> Path:
    """The folder in Hugging Face's cache with those of the repository's files that match."""
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_PROGRESS_BARS="1")
    try:
        from huggingface_hub import snapshot_download
    except ImportError:
        raise ModelError(
            f"This installation of Trident can't download. Fetch {name} from Hugging Face with a "
            "browser, and choose its folder."
        ) from None
    try:
        return Path(snapshot_download(name, allow_patterns=patterns))
    except Exception as error:  # its HTTP library's errors have no common base with its own
        raise ModelError(
            f"{name} couldn't be downloaded ({type(error).__name__}). Check its name, the "
            "connection and the free disk space, or copy the model's folder to this computer."
        ) from None
