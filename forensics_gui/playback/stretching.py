"""Changing the tempo without the pitch, by WSOLA (Verhelst and Roelands, 1993).

The packaged FFmpeg has no filters, and the engine's own shifting needs torch.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from models.units import Floats

FRAME = 512  # samples, 32 ms
WINDOW = np.hanning(FRAME + 1)[:-1].astype(np.float32)  # its overlapping halves add up to one
_HOP = FRAME // 2
_REACH = 160  # how far a frame may lie from its place: half the period of the lowest voice
_LIFTER = 30  # cepstral coefficients that hold the formants but not the harmonics
_LARGEST_GAIN = 3.5  # nepers, about 30 dB


def frames(blocks: Iterator[Floats], tempo: float) -> Iterator[Floats]:
    """Frames to be overlapped by half. The first is centred on the first sample.

    Each is taken from near its place in time, where it best continues the waveform of the last.
    """
    reach = 0 if tempo == 1 else _REACH
    held = np.zeros(_HOP + reach, np.float32)
    earliest, sequel = 0.0, reach  # in `held`: the next frame's first choice, and the last's sequel
    for block in itertools.chain(blocks, [np.zeros(2 * FRAME + reach, np.float32)]):
        held = np.concatenate([held, block], dtype=np.float32)
        while max((first := int(earliest)) + 2 * reach, sequel) + FRAME <= len(held):
            near = held[first : first + 2 * reach + FRAME]
            lengths = np.sqrt(np.correlate(near**2, np.ones(FRAME, np.float32)) + 1e-12)
            start = first + int(np.argmax(np.correlate(near, held[sequel:][:FRAME]) / lengths))
            yield held[start : start + FRAME]
            earliest, sequel = earliest + _HOP * tempo, start + _HOP
        used = min(int(earliest), sequel)
        held, earliest, sequel = held[used:], earliest - used, sequel - used


def move_formants(frame: Floats, semitones: float) -> Floats:
    """Raise a windowed frame's formants, and leave its pitch and its energy."""
    if not semitones:
        return frame
    spectrum = np.fft.rfft(frame)
    envelope = level = np.log(np.abs(spectrum) + 1e-5)
    for _ in range(3):  # each round lifts the envelope from between the harmonics to their peaks
        cepstrum = np.fft.irfft(np.maximum(envelope, level))
        cepstrum[_LIFTER : 1 - _LIFTER] = 0
        envelope = np.fft.rfft(cepstrum).real
    bins = np.arange(len(spectrum))
    wanted = np.interp(bins * 2 ** (-semitones / 12), bins, envelope)
    moved = np.fft.irfft(spectrum * np.exp(np.minimum(wanted - envelope, _LARGEST_GAIN)))
    return (moved * np.linalg.norm(frame) / (np.linalg.norm(moved) + 1e-9)).astype(np.float32)
