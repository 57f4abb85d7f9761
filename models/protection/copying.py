"""Filtering a recording block by block, at its own rate. Nothing here imports torch.

Only the filter's change is computed at `SAMPLE_RATE`. It is then resampled and added to the decoded
samples, which are never resampled themselves.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr
from scipy.ndimage import uniform_filter1d

from models.audio.blocks import padded
from models.protection.schedule import FilterSchedule
from models.protection.voice_filter import CONTEXT, HOP
from models.units import SAMPLE_RATE, Floats

_OFFSET_REACH = 10 * HOP  # samples to either side, over which a DC offset is measured
_MARGIN = CONTEXT + _OFFSET_REACH


def protected(
    blocks: Iterable[Floats], rate: int, channels: int, schedule: FilterSchedule
) -> Iterator[Floats]:
    """From blocks of (channel, time) at `rate` to (time, channel), with as many samples in all."""
    changes = _Changes(rate, channels, schedule)
    waiting = added = nothing = np.zeros((0, channels), np.float32)
    for block in blocks:
        samples = np.ascontiguousarray(padded(block, channels, block.shape[1]).T)
        waiting = np.concatenate([waiting, samples])
        added = np.concatenate([added, changes.after(samples)])
        yield waiting[: len(added)] + added
        waiting, added = waiting[len(added) :], nothing
    added = changes.after(nothing, last=True)[: len(waiting)]
    # Resampling can leave the change a few samples short.
    yield waiting + np.pad(added, ((0, len(waiting) - len(added)), (0, 0)))


class _Changes:
    """Computes the change as a stream. It waits for the filters' context, so there are no seams."""

    def __init__(self, rate: int, channels: int, schedule: FilterSchedule) -> None:
        self._down = soxr.ResampleStream(rate, SAMPLE_RATE, channels)
        self._up = soxr.ResampleStream(SAMPLE_RATE, rate, channels)
        self._schedule = schedule
        self._held = np.zeros((0, channels), np.float32)
        # Sample numbers: the first that is held, and the first whose change hasn't been given yet.
        self._start = self._done = 0

    def after(self, samples: Floats, last: bool = False) -> Floats:
        """The next part of the change, which lags behind the samples until the `last`."""
        held = np.concatenate([self._held, self._down.resample_chunk(samples, last)])
        first = self._done - self._start
        end = len(held) if last else max((len(held) - _MARGIN) // HOP * HOP, first)
        change = self._schedule.change(_centred(held), self._start)[first:end]
        dropped = max(end - _MARGIN, 0)
        self._held, self._done = held[dropped:], self._start + end
        self._start += dropped
        return self._up.resample_chunk(change, last)


def _centred(samples: Floats) -> Floats:
    """Remove any DC offset, because the filters were fitted on speech without one."""
    mean = uniform_filter1d(samples, _OFFSET_REACH + 1, axis=0)
    return samples - uniform_filter1d(mean, _OFFSET_REACH + 1, axis=0)
