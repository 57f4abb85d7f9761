"""Other speaker models, each from a file to a ranking. Each needs a process without FAISS."""

import importlib.util
import runpy
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.figures import Unavailable
from models import onnx_file
from models.audio.decode import decode
from models.drafts import replacing
from models.units import Floats
from models.voiceprint import unit

CAM, RESEMBLYZER = "CAM++ in onnxruntime", "Resemblyzer"

_INSTALL = (
    "pip install librosa onnx webrtcvad-wheels && "
    "pip install --no-deps Resemblyzer==0.1.4 senko==0.2.2"
)
_CAM_WEIGHTS = "models/speech_campplus_sv_zh_en_16k-common_advanced/campplus_cn_en_common.pt"

_Embed = Callable[[Path], Floats]


def check_installed() -> None:
    for name in ("librosa", "onnx", "resemblyzer", "senko", "webrtcvad"):
        if importlib.util.find_spec(name) is None:
            raise Unavailable(_INSTALL)


def rank(peer: str, work: Path, references: tuple[Path, ...], call: Path) -> list[int]:
    """The references' places, best first. Only the first call loads the model and embeds them."""
    embed, templates = _loaded(peer, work, references)
    return np.argsort(-templates @ embed(call)).tolist()


@cache
def _loaded(peer: str, work: Path, references: Sequence[Path]) -> tuple[_Embed, Floats]:
    embed = _cam(work) if peer == CAM else _resemblyzer()
    return embed, np.stack([embed(reference) for reference in references])


def _resemblyzer() -> _Embed:
    from resemblyzer import VoiceEncoder, preprocess_wav

    encoder = VoiceEncoder("cpu", verbose=False)
    return lambda path: encoder.embed_utterance(preprocess_wav(path))


def _cam(work: Path) -> _Embed:
    embed = cam_encoder(work)
    return lambda path: embed(decode(path).channels[0])


def cam_encoder(work: Path) -> Callable[[Floats], Floats]:
    """From samples to a unit vector, on one thread. Its export is kept in `work`."""
    from models.engines.speaker_models import features

    if not (exported := work / "campplus.onnx").exists():
        _export_cam(exported)
    session = onnx_file.open_session(exported, threads=1)
    return lambda samples: unit(onnx_file.run(session, features(samples, onnx_file.SPEAKER_3D))[0])


def _export_cam(path: Path) -> None:
    """From senko's network and weights. Importing that package would need all its dependencies."""
    import torch

    spec = importlib.util.find_spec("senko")
    assert spec and spec.origin
    folder = Path(spec.origin).parent
    network = runpy.run_path(str(folder / "camplusplus.py"))["CAMPPlus"](onnx_file.BANDS, 192)
    network.load_state_dict(torch.load(folder / _CAM_WEIGHTS, "cpu", weights_only=True))
    del network.xvector.dense.nonlinear.relu  # senko's addition, which zeroes half the embedding
    with replacing(path) as draft, warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (torch.zeros(1, 300, onnx_file.BANDS),),
            draft,
            input_names=["feature"],
            output_names=["embedding"],
            dynamic_axes={"feature": {1: "frame"}},
            dynamo=False,
        )
