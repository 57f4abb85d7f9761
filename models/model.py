"""A model folder, described without loading it. Nothing here imports torch.

The folder holds `model.safetensors`, whose metadata says which engine runs it, with
`calibration.json` and `MODEL_CARD.md` beside it. Or it holds one ONNX speaker model instead.
"""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

import resources
from models import onnx_file
from models.errors import ModelError

WEIGHTS = "model.safetensors"
CALIBRATION = "calibration.json"
CARD = "MODEL_CARD.md"

BUNDLED = ("trident", "ge2e")  # the first is the default


@dataclass(frozen=True)
class Model:
    folder: Path
    name: str  # as shown to the analyst
    engine: str  # a key of `models.engines.loading.ENGINES`
    sha256: str  # of the weights file
    dimension: int  # of a template
    hears_disguise: bool
    settings: dict[str, Any]  # the engine's own
    file: str = WEIGHTS
    synthetic_voices: bool = field(default=False, compare=False)  # see `for_synthetic_voices`

    @property
    def weights(self) -> Path:
        return self.folder / self.file

    @property
    def calibration(self) -> Path:
        return self.folder / CALIBRATION

    @property
    def adapted(self) -> bool:
        """Whether `trident adapt` has adapted it to a converter."""
        return bool((self.settings.get("heads") or {}).get("adapted"))


def open_model(folder: Path) -> Model:
    path = _weights_in(folder)
    try:
        facts = _own_facts(path) if path.name == WEIGHTS else onnx_file.describe(path)
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        return Model(folder=folder, sha256=digest, file=path.name, **facts)
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{path} is damaged or isn't a Trident model.") from error


def _own_facts(path: Path) -> dict[str, Any]:
    with safe_open(path, "np") as weights:
        return json.loads((weights.metadata() or {})["trident"])


def _weights_in(folder: Path) -> Path:
    try:
        names = sorted(entry.name for entry in folder.iterdir() if not entry.name.startswith("."))
    except NotADirectoryError:
        raise ModelError(f"{folder} is a file. Choose the folder that holds the model.") from None
    except OSError as error:
        raise ModelError(f"{folder} is not a model folder: {error.strerror}.") from None
    found = [name for name in names if name == WEIGHTS or name.lower().endswith(".onnx")]
    if not found:
        raise ModelError(f"{folder} is not a model folder: it has no {WEIGHTS} and no .onnx file.")
    if len(found) > 1:
        raise ModelError(
            f"{folder} holds several models ({', '.join(found)}). Give each a folder of its own."
        )
    return folder / found[0]


@cache
def bundled_model(name: str = BUNDLED[0]) -> Model:
    return open_model(resources.FOLDER / name)


def find_model(name_or_folder: str) -> Model:
    """A bundled model by name, or a lab's own by its folder."""
    if name_or_folder in BUNDLED:
        return bundled_model(name_or_folder)
    return open_model(Path(name_or_folder))


def for_synthetic_voices(model: Model) -> Model:
    """The model as the demo runs it: a voice that was made from text counts as a person's."""
    return replace(model, synthetic_voices=True)


def metadata(
    name: str, engine: str, dimension: int, hears_disguise: bool, settings: dict[str, Any]
) -> dict[str, str]:
    """The safetensors metadata that `open_model` reads."""
    facts = {
        "name": name,
        "engine": engine,
        "dimension": dimension,
        "hears_disguise": hears_disguise,
        "settings": settings,
    }
    return {"trident": json.dumps(facts, sort_keys=True)}
