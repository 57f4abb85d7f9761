"""The speakers on whom a new model is calibrated and measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from models.audio.channels import read_samples
from models.diarisation.vad import SpeechDetector
from models.engines.encoder import Encoder, Encoding
from models.engines.heads import Heads
from models.engines.trident import TridentEngine
from models.errors import AudioError
from models.signal.speech import LEAST_SPEECH_S, Speech
from models.training.fitting.detector import Example
from models.trials.lists import Entry
from models.voiceprint import Voiceprint


@dataclass(frozen=True)
class ValidationLists:
    """Evaluation lists of speakers who aren't trained on."""

    lists: Sequence[tuple[str, Sequence[Entry]]]  # each with its name
    cohort: Sequence[Entry] = ()
    cache: Path | None = None  # where to leave their voiceprints for `trident evaluate`

    @property
    def entries(self) -> list[Entry]:
        return [entry for _, entries in self.lists for entry in entries]


class Encodings:
    """Encodes each recording once, since the detector is fitted before voiceprints can be made."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._speech_detector = encoder, SpeechDetector()
        self._known: dict[Path, tuple[Speech, Encoding] | None] = {}

    def of(self, path: Path) -> tuple[Speech, Encoding] | None:
        """None for too little speech."""
        if path not in self._known:
            speech = self._speech(path)
            enough = speech.seconds >= LEAST_SPEECH_S
            self._known[path] = (speech, self._encoder.encode(speech.samples)) if enough else None
        return self._known[path]

    def voiceprint(self, engine: TridentEngine, path: Path) -> Voiceprint | None:
        """The engine must have this encoder's weights. None for too little speech."""
        return engine.voiceprint(*found) if (found := self.of(path)) else None

    def examples(self, entries: Sequence[Entry], heads: Heads | None) -> list[Example]:
        """What the disguise detector is fitted to."""
        examples = []
        for entry in tqdm(entries, "Disguise", mininterval=5):
            try:
                if found := self.of(entry.path):
                    speech, encoding = found
                    logits = (
                        heads.classify_first_windows(speech.samples, encoding) if heads else None
                    )
                    examples.append(Example(entry, encoding, logits))
            except AudioError as error:
                tqdm.write(f"Skipped: {error}")
        return examples

    def _speech(self, path: Path) -> Speech:
        return self._speech_detector.find(read_samples(path))
