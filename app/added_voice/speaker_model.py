"""Finding the speaker model that the user names: in a folder, as a file, or on Hugging Face."""

import hashlib
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from app.errors import CaseworkError
from app.job import Job
from app.names import file_name, printable
from app.worker import speaker_models
from app.worker.once import run_once
from models import onnx_file
from models.engines.added_voice import SPEECHBRAIN, AddedVoice

_ECAPA = "embedding_model.ckpt"
# A bare owner/name is always a path, so that a mistyped folder never reaches the network.
_HUB_NAME = re.compile(r"(?:hf:(?://)?|https://huggingface\.co/)([\w.-]+/[\w.-]+)(?:/tree/main)?/?")


@dataclass(frozen=True)
class SpeakerModel:
    voice: AddedVoice  # not yet fitted
    content: bytes  # an ONNX file, or an ECAPA-TDNN's safetensors


def read_speaker_model(typed: str, job: Job) -> SpeakerModel:
    """It downloads only if `typed` is a hub name, such as hf:owner/name."""
    typed = typed.strip().strip('"')
    if not typed:
        raise CaseworkError("No speaker model is named. Give its folder, or hf:OWNER/NAME.")
    if match := _HUB_NAME.fullmatch(typed):
        task = partial(speaker_models.download, match[1], ["*.onnx", _ECAPA])
        place, folder_name = run_once(task, f"Downloading {match[1]}", job), match[1].split("/")[1]
    else:
        place = Path(typed).expanduser().absolute()
        if not place.exists():
            raise CaseworkError(
                f"There is no folder or file {printable(typed)}. For a model on Hugging Face, "
                "write hf:OWNER/NAME."
            )
        folder_name = file_name(place if place.is_dir() else place.parent)
    path = _only_model(place, printable(typed))
    job.report(f"Reading {file_name(path)}")
    try:
        content = path.read_bytes()
    except OSError as error:
        raise CaseworkError(f"{printable(str(path))} can't be read: {error.strerror}.") from None
    digest = hashlib.sha256(content).hexdigest()
    if path.name == _ECAPA:
        content = run_once(partial(speaker_models.read_ecapa, path), f"Reading {_ECAPA}", job)
        return SpeakerModel(AddedVoice(folder_name, SPEECHBRAIN, digest), content)
    family = onnx_file.describe(path)["settings"]["family"]
    return SpeakerModel(AddedVoice(printable(path.stem), family, digest), content)


def speaker_models_at(place: Path) -> list[Path]:
    """The files that may be speaker models, in this folder or as this file."""
    files = sorted(place.glob("[!.]*")) if place.is_dir() else [place]
    return [path for path in files if path.name == _ECAPA or path.suffix.lower() == ".onnx"]


def _only_model(place: Path, typed: str) -> Path:
    found = speaker_models_at(place)
    if not found:
        raise CaseworkError(
            f"{typed} has no .onnx file from WeSpeaker or 3D-Speaker, and no {_ECAPA} from "
            "SpeechBrain. Export a PyTorch checkpoint to ONNX with its toolkit's own script."
        )
    if len(found) > 1:
        names = ", ".join(map(file_name, found))
        raise CaseworkError(
            f"{printable(str(place))} holds several models ({names}). Name one file."
        )
    return found[0]
