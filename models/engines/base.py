"""What every engine offers."""

from collections.abc import Sequence
from typing import Protocol

import torch

from models.model import Model
from models.signal.speech import Speech
from models.units import Floats
from models.voiceprint import Voiceprint


class Engine(Protocol):
    def embed(self, batch: Sequence[Speech]) -> list[Voiceprint]:
        """One voiceprint for each speech, the same whatever else is in the batch."""

    def move_to(self, device: torch.device) -> None: ...


def plain_voiceprint(model: Model, speech: Speech, voice: Floats) -> Voiceprint:
    """For an engine with one unit vector, scored by its cosine."""
    return Voiceprint(
        model=model.sha256,
        parts=(voice,),
        queries=voice[None],
        net_speech_s=speech.seconds,
        narrowband=speech.narrowband,
    )
