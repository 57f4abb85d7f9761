"""The clips to protect, the words that their clones say, and the galleries."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.protection.cloners import Embed
from benchmarks.protection.judging import Line
from models.audio.decode import decode
from models.diarisation.vad import SpeechDetector
from models.engines.loading import load_engine
from models.model import bundled_model
from models.protection.cloning.cloner import log_pitch_of
from models.signal.speech import Speech
from models.signal.vocoder import analyse
from models.trials.lists import REFERENCE, ListError, read_list
from models.units import SAMPLE_RATE, Floats
from models.voiceprint import template

_CLIP_S, _LEAST_S = 15, 3
_SENTENCES, _SENTENCE_S = 3, 5


@dataclass(frozen=True, eq=False)
class Clip:
    speaker: int
    samples: Floats
    speech: Speech

    def spoken(self, changed: Floats) -> Floats:
        """The same stretches of a changed copy."""
        return Speech.cut(changed, self.speech.ranges).samples


class Dataset:
    """A speaker's references are only ever compared with: no cloner and no filter hears them."""

    def __init__(self, listing: Path, judges: Mapping[str, Embed]) -> None:
        detector, entries = SpeechDetector(), read_list(listing)
        speakers = list(dict.fromkeys(e.speaker for e in entries if e.role == REFERENCE))
        references: list[list[Speech]] = [[] for _ in speakers]
        probes = defaultdict(list)
        # Probes that are called genuine, or else all that aren't disguised.
        plain = [e for e in entries if e.role != REFERENCE and not e.disguised]
        conditions = {e.condition for e in plain}
        genuine = {e for e in plain if e.condition == "genuine" or "genuine" not in conditions}
        for entry in entries:
            if entry.role == REFERENCE:
                speech = detector.find(decode(entry.path).channels[0])
                references[speakers.index(entry.speaker)].append(speech)
            elif entry in genuine and entry.speaker in speakers:
                probes[speakers.index(entry.speaker)].append(decode(entry.path).channels[0])
        found = {number: _clips(number, own, detector) for number, own in probes.items()}
        self.clips = {number: own for number, own in found.items() if own}
        if len(self.clips) <= _SENTENCES:
            raise ListError(f"{listing} needs genuine probes of more than {_SENTENCES} speakers.")

        engine = load_engine(bundled_model())
        self.gallery = np.stack([template(list(map(engine.embed, own))) for own in references])
        self.lines = {
            name: Line(
                [[hear(speech.samples) for speech in own] for own in references],
                {k: [hear(clip.speech.samples) for clip in own] for k, own in self.clips.items()},
            )
            for name, hear in judges.items()
        }
        self._pitches = {
            number: float(log_pitch_of(analyse(own[0].speech.samples)))
            for number, own in self.clips.items()
        }

    def sentences(self, speaker: int) -> list[Floats]:
        """By the others who are nearest in pitch, as an attacker would choose them."""
        pitches = self._pitches
        others = sorted(set(pitches) - {speaker}, key=lambda k: abs(pitches[k] - pitches[speaker]))
        most = _SENTENCE_S * SAMPLE_RATE
        return [self.clips[other][0].speech.samples[:most] for other in others[:_SENTENCES]]


def _clips(speaker: int, probes: Sequence[Floats], detector: SpeechDetector) -> list[Clip]:
    """The probes end to end: the clip to protect and then, if there is enough, another."""
    joined, length = np.concatenate(probes), _CLIP_S * SAMPLE_RATE
    parts = [part for part in (joined[:length], joined[length : 2 * length]) if len(part)]
    clips = [Clip(speaker, part, detector.find(part)) for part in parts]
    return [clip for clip in clips if clip.speech.seconds >= _LEAST_S]
