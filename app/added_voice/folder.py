"""The model folder: Trident's weights, the speaker model and its blend under one hash."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from app.added_voice.speaker_model import SpeakerModel
from models.calibration import Calibration
from models.calibration.storage import supplied_calibration
from models.engines.added_voice import KEY
from models.model import WEIGHTS, Model, metadata, open_model


def write_weights(base: Model, added: SpeakerModel, size: int, folder: Path) -> Model:
    """`size` is the length of the added embedding. One that `base` already has is replaced."""
    name, dimension = base.name, base.dimension
    if earlier := base.settings.get(KEY):
        name = name.replace(f" with {earlier['voice']['name']}", "", 1)
        dimension = earlier["base_dimension"]
    stated = metadata(
        f"{name} with {added.voice.name}",
        base.engine,
        dimension + size,
        base.hears_disguise,
        base.settings | {KEY: {"base_dimension": dimension, "voice": asdict(added.voice)}},
    )
    weights = load_file(base.weights) | {KEY: np.frombuffer(added.content, np.uint8)}
    folder.mkdir(exist_ok=True)
    (folder / WEIGHTS).write_bytes(save(weights, stated))
    return open_model(folder)


def widened_calibration(base: Model, model: Model) -> Calibration | None:
    """The calibration of `base`, for the templates of a `model` that was written from it."""
    calibration = supplied_calibration(base)
    if calibration is None or not calibration.cohort_mean:
        return calibration
    own = calibration.cohort_mean[: model.settings[KEY]["base_dimension"]]
    return replace(calibration, cohort_mean=[*own, *[0.0] * (model.dimension - len(own))])
