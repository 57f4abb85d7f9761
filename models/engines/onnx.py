"""A lab's ONNX speaker model: a plain engine, which runs on the CPU."""

import torch

from models.engines.base import cosine_voiceprint
from models.engines.speaker_models import embedding_of, load_network
from models.model import Model
from models.signal.speech import Speech
from models.voiceprint import Voiceprint


class OnnxEngine:
    def __init__(self, model: Model) -> None:
        self._model, path, family = model, model.weights, model.settings["family"]
        self._network = load_network(path, path.read_bytes(), family, torch.device("cpu"))

    def move_to(self, device: torch.device) -> None:
        if device.type != "cpu":
            raise RuntimeError("an ONNX model runs on the CPU")

    def embed(self, speech: Speech) -> Voiceprint:
        return cosine_voiceprint(self._model, speech, embedding_of(self._network, speech.samples))
