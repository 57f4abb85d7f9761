"""Voiceprints kept on disk by model and file content, so that a rerun costs nothing."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from safetensors import SafetensorError

from models.drafts import replacing
from models.model import Model
from models.voiceprint import Voiceprint

# None for a recording with too little speech; raises `AudioError` for one that can't be read.
Embed: TypeAlias = Callable[[Path], Voiceprint | None]


def cached(embed: Embed, model: Model, folder: Path, variant: str = "") -> Embed:
    """Wrap `embed` to keep each voiceprint under `folder`. An empty entry means no voiceprint.

    `variant` names what `embed` does to the audio first, and keeps those voiceprints apart.
    """
    entries = folder / model.sha256 / variant
    for each in (folder, folder / model.sha256, entries):  # voiceprints are personal data
        each.mkdir(0o700, parents=True, exist_ok=True)

    def embed_once(path: Path) -> Voiceprint | None:
        try:
            with path.open("rb") as file:
                entry = entries / hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            return embed(path)  # raises the error that names the cause
        with suppress(FileNotFoundError, SafetensorError):
            data = entry.read_bytes()
            return Voiceprint.from_bytes(data) if data else None
        voiceprint = embed(path)
        with replacing(entry) as draft:
            draft.write_bytes(voiceprint.to_bytes() if voiceprint else b"")
        return voiceprint

    return embed_once
