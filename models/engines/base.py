"""What every engine offers."""

from typing import Protocol

import torch

from models.model import Model
from models.signal.speech import Speech
from models.units import Floats
from models.voiceprint import Voiceprint


class Engine(Protocol):
    def embed(self, speech: Speech) -> Voiceprint: ...

    def move_to(self, device: torch.device) -> None: ...


def cosine_voiceprint(model: Model, speech: Speech, embedding: Floats) -> Voiceprint:
    """The voiceprint of an engine that has one unit embedding, and scores by its cosine."""
    return Voiceprint(
        model=model.sha256,
        parts=(embedding,),
        queries=embedding[None],
        net_speech_s=speech.seconds,
        narrowband=speech.narrowband,
    )
