"""Whether speech is still understood: Whisper's transcripts before and after a change."""

import re
from collections.abc import Sequence
from typing import Any

from models.errors import TrainingError
from models.units import SAMPLE_RATE, Floats


class Transcriber:
    """Downloads its model, so only measurements use it, and never the application."""

    def __init__(self, model: str = "openai/whisper-tiny") -> None:
        try:
            from transformers import pipeline
        except ImportError:
            raise TrainingError("Transcribing needs transformers: pip install '.[train]'") from None

        self._recognise = pipeline("automatic-speech-recognition", model)

    def words(self, samples: Floats) -> list[str]:
        options = {
            "language": "en",
            "num_beams": 1,
            "max_new_tokens": 8 * len(samples) // SAMPLE_RATE,
        }
        transcript: Any = self._recognise(samples, generate_kwargs=options)
        return re.findall(r"[\w']+", transcript["text"].casefold())


def word_errors(said: Sequence[str], transcript: Sequence[str]) -> int:
    """The fewest substitutions, insertions and deletions between the two."""
    row = list(range(len(transcript) + 1))
    for count, word in enumerate(said, 1):
        above, row = row, [count]
        for place, other in enumerate(transcript):
            row.append(min(above[place] + (word != other), above[place + 1] + 1, row[-1] + 1))
    return row[-1]
