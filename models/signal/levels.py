"""Each channel's level in steps of 32 ms. These stay in memory where the samples would not fit."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models.units import SAMPLE_RATE, Floats, Range

STEP = 512  # samples
STEP_S = STEP / SAMPLE_RATE
_BAND_EDGES_HZ = np.array([250, 450, 700, 1000, 1350, 1750, 2200, 2750, 3400])
_LOUD_SHARE, _STRIDE = 0.001, 7  # `Levels.loud` is estimated from every seventh sample

Mask = NDArray[np.bool_]  # (step,)


@dataclass(frozen=True, eq=False)
class Levels:
    loud: float  # the amplitude that one sample in a thousand exceeds
    peaks: Floats  # (step,)
    power: Floats  # (step,)
    bands: NDArray[np.float16]  # (step, band) in dB; no bands if this is the only channel


def measure(blocks: Iterable[Floats], channels: int, length: int) -> list[Levels]:
    """Each channel's levels. Blocks are (channel, time), and all but the last hold whole steps."""
    steps, bands = -(-length // STEP), len(_BAND_EDGES_HZ) - 1 if channels > 1 else 0
    peaks, power = np.zeros((2, channels, steps), np.float32)
    decibels = np.zeros((channels, steps, bands), np.float16)
    rank = _LOUD_SHARE * (-(-length // _STRIDE) - 1)  # from the top
    loudest = np.zeros((channels, int(rank) + 2), np.float32)
    before, start = np.zeros((channels, 1, STEP), np.float32), 0
    for block in blocks:
        sampled = np.abs(block[:, -start * STEP % _STRIDE :: _STRIDE])
        both = np.concatenate([loudest, sampled], axis=1)
        loudest = np.partition(both, -loudest.shape[1])[:, -loudest.shape[1] :]
        frames = np.pad(block, ((0, 0), (0, -block.shape[1] % STEP))).reshape(channels, -1, STEP)
        here = slice(start, start + frames.shape[1])
        peaks[:, here], power[:, here] = np.abs(frames).max(axis=2), np.square(frames).mean(axis=2)
        for channel in range(channels if bands else 0):
            decibels[channel, here] = _bands(np.concatenate([before[channel], frames[channel]]))
        before, start = frames[:, -1:], here.stop
    lower, upper = np.sort(loudest)[:, :2].T
    loud = upper - np.float32(rank % 1) * (upper - lower)
    return [Levels(float(loud[c]), peaks[c], power[c], decibels[c]) for c in range(channels)]


def _bands(frames: Floats) -> Floats:
    windows = np.concatenate([frames[:-1], frames[1:]], axis=1)
    spectrum = np.fft.rfft(windows * np.hanning(2 * STEP).astype(np.float32))
    edges = _BAND_EDGES_HZ * 2 * STEP // SAMPLE_RATE
    power = np.add.reduceat(np.abs(spectrum[:, : edges[-1]]) ** 2, edges[:-1], axis=1)
    return 10 * np.log10(power + 1e-12)


def mask_of(ranges: Iterable[Range], steps: int) -> Mask:
    mask = np.zeros(steps, bool)
    for start, end in ranges:
        mask[round(start / STEP_S) : round(end / STEP_S)] = True
    return mask


def runs_of(mask: Mask) -> list[list[int]]:
    """The first step of each run, and the one after its last."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist()


def widened(mask: Mask, steps: int) -> Mask:
    """The mask with each run extended by `steps` on both sides."""
    return np.convolve(mask, np.ones(2 * steps + 1, np.float32))[steps : steps + len(mask)] > 0
