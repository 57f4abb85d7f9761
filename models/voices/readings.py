"""What GE2E hears along a leg's speech."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.engines.ge2e import Scan
from models.speech import Speech
from models.units import Floats, Range


@dataclass(frozen=True, eq=False)
class Readings:
    ranges: tuple[Range, ...]
    starts: np.ndarray
    voices: Floats


def read(speech: Speech, scan: Scan) -> Readings:
    return Readings(speech.ranges, scan.starts / 100, scan.voices)


def join(parts: Sequence[Readings]) -> Readings:
    return parts[0]
