"""A recording's distinct sources of speech, such as the two sides of a call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from models.audio.recording import Recording
from models.quality import Quality
from models.selection import WHOLE, Selection, overlap
from models.speech import Speech
from models.units import Floats, Range, Seconds

if TYPE_CHECKING:
    from models.vad import SpeechDetector


@dataclass(frozen=True, eq=False)
class Leg:
    channel: int
    ranges: tuple[Range, ...]
    _recording: Recording

    @property
    def seconds(self) -> Seconds:
        return sum(end - start for start, end in self.ranges)

    def speech(self, ranges: Sequence[Range] | None = None) -> Speech:
        samples = np.concatenate([block[self.channel - 1] for block in self._recording.blocks()])
        return Speech.cut(
            samples - samples.mean(), self.ranges if ranges is None else tuple(ranges)
        )

    def pieces(self, ranges: Sequence[Range] | None = None) -> Iterator[Floats]:
        yield self.speech(ranges).samples

    def quality(self, speech: Speech) -> Quality:
        return Quality(speech.seconds, None, None, None, self._recording.codec)


@dataclass(frozen=True, eq=False)
class Legs:
    legs: tuple[Leg, ...]
    warnings: tuple[str, ...]


def find_legs(
    recording: Recording, detector: "SpeechDetector", selection: Selection = WHOLE
) -> Legs:
    channels = np.concatenate(list(recording.blocks()), axis=1)
    legs = []
    for channel, samples in enumerate(channels, 1):
        ranges = detector.find(samples - samples.mean()).ranges
        if selection.channel in (None, channel):
            legs.append(Leg(channel, overlap(ranges, selection.ranges or ranges), recording))
    return Legs(tuple(leg for leg in legs if leg.ranges) or (legs[0],), recording.warnings)
