"""The ranges of a recording to play, and the playhead's position within them."""

import bisect
import itertools
from collections.abc import Iterator, Sequence

from models.units import SAMPLE_RATE, Floats, Range, Seconds


class Playlist:
    def __init__(
        self, samples: Floats, start_s: Seconds, ranges: Sequence[Range], loop: bool
    ) -> None:
        """`ranges` are sorted; none means everything. A start past the last one wraps round."""
        cuts = [
            (round(a * SAMPLE_RATE), min(round(b * SAMPLE_RATE), len(samples))) for a, b in ranges
        ]
        self._cuts = [(a, b) for a, b in cuts if a < b] or [(0, len(samples))]
        self._ends = list(itertools.accumulate(b - a for a, b in self._cuts))  # in samples played
        start = round(start_s * SAMPLE_RATE)
        self._skipped = sum(max(min(b, start) - a, 0) for a, b in self._cuts) % self._ends[-1]
        self._samples, self._loop = samples, loop
        self.first_s = self._cuts[0][0] / SAMPLE_RATE

    def pieces(self) -> Iterator[Floats]:
        """The samples to play, range by range, as views and not copies."""
        number, start = self._place(self._skipped)
        yield self._samples[start : self._cuts[number][1]]
        again = itertools.cycle(self._cuts if self._loop else ())
        for a, b in itertools.chain(self._cuts[number + 1 :], again):
            yield self._samples[a:b]

    def moment(self, played_s: Seconds) -> Seconds | None:
        """The time in the recording after `played_s` of playback, or None once it is over."""
        played = self._skipped + round(played_s * SAMPLE_RATE)
        if played >= self._ends[-1] and not self._loop:
            return None
        return self._place(played % self._ends[-1])[1] / SAMPLE_RATE

    def _place(self, played: int) -> tuple[int, int]:
        """The index of the range and the recording's sample, after `played` samples."""
        number = bisect.bisect_right(self._ends, played)
        return number, self._cuts[number][1] - (self._ends[number] - played)
