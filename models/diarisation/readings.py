"""What GE2E and the timbre network hear along a block of speech, laid on a grid of short cells."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from models.diarisation.frame_encoder import MOMENT_S, bundled_timbre
from models.engines.ge2e import STEP, WINDOW, Ge2e, Scan
from models.signal.mel import HOP
from models.signal.speech import Speech
from models.units import SAMPLE_RATE, Floats, Range
from models.voiceprint import unit

_CELL = 20  # frames
CELL_S = _CELL * HOP / SAMPLE_RATE
_CELLS_IN_STEP, _CELLS_IN_WINDOW = STEP // _CELL, WINDOW // _CELL
_MOMENTS_IN_CELL = round(CELL_S / MOMENT_S)
_LEAST_STEPS = 2  # a shorter reading says more of the words than of the voice
_SHORT_BLOCK_S, _HEARD_AGAIN = 140, 12 * SAMPLE_RATE


@dataclass(frozen=True, eq=False)
class Readings:
    ranges: tuple[Range, ...]  # where the speech lies in the recording
    length: int  # in cells
    starts: np.ndarray  # (window,): cells
    voices: np.ndarray  # (window, step, dimension): unit vectors in half precision, to hold hours
    timbres: np.ndarray  # (cell, dimension): likewise
    # Given each cell's group, 0 or 1, the cosine of the two by a better and costlier network
    second_opinion: Callable[[np.ndarray], float] | None = None
    narrowband: bool = False  # known only where there is a second opinion

    @classmethod
    def of(cls, speech: Speech, scan: Scan, network: Ge2e) -> "Readings":
        starts = np.round(scan.starts / _CELL).astype(int)
        voices = network.whiten(scan.voices).astype(np.float16)
        length = max(round(speech.seconds / CELL_S), 1)
        moments = bundled_timbre().hear(speech.samples)
        cells = moments.take(
            np.arange(length * _MOMENTS_IN_CELL).reshape(length, -1), 0, mode="clip"
        )
        return cls(
            speech.ranges, length, starts, voices, unit(cells.sum(axis=1)).astype(np.float16)
        )

    def with_second_opinion(self, speech: Speech, voice: Callable[[Floats], Floats]) -> "Readings":
        """It keeps the speech, so only a short block gets one. A long one has evidence enough."""

        def likeness(labels: np.ndarray) -> float:
            who = labels.take(np.arange(len(speech.samples)) // (_CELL * HOP), mode="clip")
            first, second = (voice(speech.samples[who == k][:_HEARD_AGAIN]) for k in (0, 1))
            return float(first @ second)

        if speech.seconds > _SHORT_BLOCK_S:
            return self
        return replace(self, second_opinion=likeness, narrowband=speech.narrowband)

    def cells(self) -> Floats:
        """(cell, dimension): the mean of the readings that cover each, by its share in them."""
        return self._cells

    @cached_property
    def _cells(self) -> Floats:
        steps = np.arange(1, self.voices.shape[1] + 1)
        covers = np.arange(_CELLS_IN_WINDOW)[:, None] < _CELLS_IN_STEP * steps
        shares = (covers / steps).astype(np.float32)
        spread = shares @ self.voices.astype(np.float32)
        sums = np.zeros((self.length + _CELLS_IN_WINDOW, spread.shape[-1]), np.float32)
        weights = np.zeros((len(sums), 1), np.float32)
        for offset, share in enumerate(shares):  # of two windows that start in one cell, one counts
            sums[self.starts + offset] += spread[:, offset]
            weights[self.starts + offset] += share.sum()
        sums /= np.maximum(weights, 1e-6)
        return sums[: self.length]

    def sounds(self) -> list[Floats]:
        """(cell, dimension) by each network. GE2E knows voices better, but blurs their edges."""
        return [self.cells(), self.timbres.astype(np.float32)]

    def pauses(self) -> np.ndarray:
        """The seconds of speech before each pause in the recording."""
        return np.cumsum([end - start for start, end in self.ranges[:-1]])

    def heard_in(self, labels: np.ndarray, count: int) -> Floats:
        """(label, dimension): the sum of each window's longest reading within one label's cells."""
        covered = labels.take(self.starts[:, None] + np.arange(_CELLS_IN_WINDOW), mode="clip")
        steps = (covered == covered[:, :1]).cumprod(axis=1).sum(axis=1) // _CELLS_IN_STEP
        longest = self.voices[np.arange(len(steps)), steps - 1].astype(np.float32)
        weights = (covered[:, 0] == np.arange(count)[:, None]) * steps * (steps >= _LEAST_STEPS)
        return weights.astype(np.float32) @ longest
