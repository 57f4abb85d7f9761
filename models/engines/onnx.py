"""A lab's ONNX speaker model: a plain engine, which runs on the CPU."""

import numpy as np
import torch

from models import onnx_file
from models.engines.base import cosine_voiceprint
from models.model import Model
from models.signal.kaldi import HAMMING, POVEY, log_filter_banks
from models.signal.speech import Speech, at_level
from models.units import SAMPLE_RATE, Floats
from models.voiceprint import Voiceprint, unit

# The full scale of the samples, and the window, that each toolkit trains with.
_FRONT_ENDS = {onnx_file.WESPEAKER: (32768, HAMMING), onnx_file.SPEAKER_3D: (1, POVEY)}
_LEVEL_DBFS = -24.0  # keeps a quiet recording off the logarithm's floor
_PIECE_S = 30  # bounds the memory that a long call takes


def features(samples: Floats, family: str) -> Floats:
    """(frame, band): log filter banks with each band's mean removed, as both toolkits use."""
    full_scale, window = _FRONT_ENDS[family]
    banks = log_filter_banks(samples * full_scale, window, onnx_file.BANDS)
    return banks - banks.mean(axis=0)


class OnnxEngine:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._session = onnx_file.open_session(model.weights, torch.get_num_threads())

    def move_to(self, device: torch.device) -> None:
        if device.type != "cpu":
            raise RuntimeError("an ONNX model runs on the CPU")

    def embed(self, speech: Speech) -> Voiceprint:
        samples, family = at_level(speech.samples, _LEVEL_DBFS), self._model.settings["family"]
        pieces = np.array_split(samples, -(-len(samples) // (_PIECE_S * SAMPLE_RATE)))
        embeddings = [onnx_file.run(self._session, features(piece, family))[0] for piece in pieces]
        if not np.isfinite(embeddings).all():
            raise ValueError("the ONNX model gave no number")
        embedding = unit(unit(np.array(embeddings)).mean(axis=0))
        return cosine_voiceprint(self._model, speech, embedding)
