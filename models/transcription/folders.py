"""Where a Whisper model's files are: in a folder, or in this computer's cache of the model hub."""

import json
from importlib.util import find_spec
from pathlib import Path

from models import hub
from models.errors import ModelError

# Nearly as accurate as Whisper's largest model, in 100 languages, with an eighth of its decoder.
DEFAULT_MODEL = "openai/whisper-large-v3-turbo"

_WEIGHTS = ("model.safetensors", "model-*.safetensors")
_FILES = ["*.json", "merges.txt", *_WEIGHTS]  # no pickle, and no code


class NotDownloadedError(ModelError):
    """The model is one of the hub's, and isn't on this computer."""


def check_runtime() -> None:
    if not all(map(find_spec, ("transformers", "huggingface_hub"))):
        raise ModelError(
            "Transcribing needs an optional part of Trident, which isn't installed and which the "
            "packaged application lacks. In Trident's checkout, run: pip install '.[transcribe]'"
        )


def model_folder(choice: str) -> Path:
    """`choice` is an absolute path, or a name on the hub. This opens no connection."""
    check_runtime()
    if Path(choice).is_absolute():
        return checked(Path(choice))
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(choice, "config.json")
    if not (isinstance(config, str) and weight_files(Path(config).parent)):
        raise NotDownloadedError(
            f"The transcription model {choice} isn't on this computer. Download it, or choose a "
            "folder that holds one: under Transcribe in the Transcript tab, or with "
            "`trident transcript --download` or `--model FOLDER`."
        )
    return checked(Path(config).parent)


def download(name: str) -> None:
    checked(hub.download(name, _FILES))


def weight_files(folder: Path) -> list[Path]:
    return sorted(path for pattern in _WEIGHTS for path in folder.glob(pattern))


def checked(folder: Path) -> Path:
    try:
        is_whisper = json.loads((folder / "config.json").read_bytes())["model_type"] == "whisper"
    except (OSError, ValueError, KeyError, TypeError):
        is_whisper = False
    if not is_whisper:
        raise ModelError(
            f"{folder} holds no Whisper model in Hugging Face's format. Choose the folder that has "
            "its config.json."
        )
    if not weight_files(folder):
        raise ModelError(
            f"{folder} has no model.safetensors. Trident reads no other weights, since a pickled "
            "file can run code."
        )
    return folder
