"""Opening a lab's ONNX speaker model, and telling which toolkit exported it. No torch."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from models.errors import ModelError
from models.units import SAMPLE_RATE

ENGINE = "onnx"
BANDS = 80
WESPEAKER, SPEAKER_3D = "wespeaker", "3d-speaker"  # as the metadata's `framework` spells them

_TITLES = {WESPEAKER: "WeSpeaker", SPEAKER_3D: "3D-Speaker"}
# What each toolkit's export script calls the input and the output.
_BY_NAMES = {("feats", "embs"): WESPEAKER, ("feature", "embedding"): SPEAKER_3D}
_TRIAL_FRAMES = 200
_EXTERNAL_WEIGHTS_FOLDER = "session.model_external_initializers_file_folder_path"


def open_session(path: Path, threads: int = 0, content: bytes | None = None) -> Any:
    """An ONNX Runtime session on the CPU. With `threads` at 0, it uses every core.

    `content` is the model, if it has already been read from that file.
    """
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as the library loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows's event tracing ignores the variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # its errors reach us as exceptions
    # The hash wouldn't cover weights in a second file. Naming the model file itself as their folder
    # makes any such model fail to load.
    options.add_session_config_entry(_EXTERNAL_WEIGHTS_FOLDER, str(path))
    try:
        content = content or path.read_bytes()
        return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
    except Exception as error:  # its errors share no base class
        raise ModelError(
            f"{path} can't be loaded. It is damaged, too new, or has its weights in a separate "
            "file. Export it again as one file."
        ) from error


def run(session: Any, features: np.ndarray) -> np.ndarray:
    """(frame, band) to the model's output, (1, dimension)."""
    return session.run(None, {session.get_inputs()[0].name: features[None]})[0]


def describe(path: Path) -> dict[str, Any]:
    """The fields of a `Model` for this file. Raises `ModelError` if it can't be used."""
    session = open_session(path)
    _check_input(path, session)
    family = _family(path, session)
    trial = np.random.default_rng(0).standard_normal((_TRIAL_FRAMES, BANDS), np.float32)
    try:
        output = run(session, trial)
    except Exception as error:
        raise ModelError(f"{path} fails on two seconds of features. Export it again.") from error
    if output.ndim != 2 or len(output) != 1 or not np.isfinite(output).all():
        raise ModelError(f"{path} doesn't give one vector for a recording. Choose a speaker model.")
    return {
        "name": f"{path.stem} ({_TITLES[family]})",
        "engine": ENGINE,
        "dimension": output.shape[1],
        "hears_disguise": False,
        "settings": {"family": family},
    }


def _check_input(path: Path, session: Any) -> None:
    inputs, outputs = session.get_inputs(), session.get_outputs()
    shape = inputs[0].shape if len(inputs) == len(outputs) == 1 else []
    if len(shape) != 3 or shape[2] != BANDS or isinstance(shape[1], int):
        raise ModelError(
            f"{path} must have one output, and one input of (batch, any number of frames, "
            f"{BANDS} bands). Export it with WeSpeaker's or 3D-Speaker's own script."
        )
    rate = session.get_modelmeta().custom_metadata_map.get("sample_rate", str(SAMPLE_RATE))
    if rate != str(SAMPLE_RATE):
        raise ModelError(f"{path} is for {rate} Hz audio. Choose a model for {SAMPLE_RATE} Hz.")


def _family(path: Path, session: Any) -> str:
    names = session.get_inputs()[0].name, session.get_outputs()[0].name
    stated = session.get_modelmeta().custom_metadata_map.get("framework", "").lower()
    if stated and stated not in _TITLES:
        raise ModelError(f"{path} is a {stated} model. Choose a WeSpeaker or 3D-Speaker export.")
    if family := stated or _BY_NAMES.get(names):
        return family
    raise ModelError(
        f"{path} doesn't show whether it is from WeSpeaker or 3D-Speaker, whose filter banks "
        f"differ. Export it with that toolkit's own script, or set `framework` in its metadata to "
        f"{WESPEAKER} or {SPEAKER_3D}."
    )
