"""The pitch of a voice along time, as a phonetician measures it.

The method is Boersma's (1993), "Accurate short-term analysis of the fundamental frequency and the
harmonics-to-noise ratio of a sampled sound", with the costs that Praat uses by default.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from models.units import SAMPLE_RATE, Floats

STEP_S = 0.01  # frame n is centred on n steps
LOWEST_HZ, HIGHEST_HZ = 60, 600
_WIDTH = 3 * SAMPLE_RATE // LOWEST_HZ  # three of the longest periods
_CANDIDATES = 6
_VOICING, _SILENCE = 0.45, 0.03  # the least correlation, and the least share of the peak
_OCTAVE_COST, _JUMP_COST, _SWITCH_COST = 0.01, 0.35, 0.14


def centred_frames(samples: Floats, width: int, rate: int = SAMPLE_RATE) -> Floats:
    """(frame, time): a frame around each step, with silence beyond the ends."""
    padded = np.pad(samples.astype(np.float32), (width // 2, width - width // 2))
    return sliding_window_view(padded, width)[:: round(rate * STEP_S)]


def pitch_track(samples: Floats) -> Floats:
    """(frame,) in Hz, and 0 where no voice sounds."""
    frames = centred_frames(samples, _WIDTH)
    frames = frames - frames.mean(axis=1, keepdims=True)
    hertz, strength = _candidates(frames)
    peaks = np.abs(frames[:, _WIDTH // 3 : -_WIDTH // 3]).max(axis=1)
    quiet = 2 - peaks / max(peaks.max(), 1e-9) * (1 + _VOICING) / _SILENCE
    hertz = np.column_stack([np.zeros(len(frames)), hertz])
    path = _best_path(hertz, np.column_stack([_VOICING + quiet.clip(min=0), strength]))
    return hertz[np.arange(len(path)), path].astype(np.float32)


def _autocorrelation(frames: Floats) -> Floats:
    values = np.fft.irfft(np.abs(np.fft.rfft(frames, 1280)) ** 2)[..., : _WIDTH // 3 + 2]
    return (values / np.maximum(values[..., :1], 1e-20)).astype(np.float32)


def _candidates(frames: Floats) -> tuple[Floats, Floats]:
    """The frequency and strength of the highest peaks of correlation, as (frame, candidate)."""
    window = np.hanning(_WIDTH).astype(np.float32)
    shortest = SAMPLE_RATE // HIGHEST_HZ
    values = (_autocorrelation(frames * window) / _autocorrelation(window))[:, shortest:]
    before, at, after = values[:, :-2], values[:, 1:-1], values[:, 2:]
    peak = (at > before) & (at >= after)
    # A parabola through three lags places a peak between them.
    shift = np.where(peak, (after - before) / np.maximum(4 * at - 2 * (before + after), 1e-9), 0)
    hertz = (SAMPLE_RATE / (shortest + 1 + np.arange(at.shape[1]) + shift)).astype(np.float32)
    height = at + (after - before) * shift / 4
    height = np.minimum(height, 1 / np.maximum(height, 1))  # above 1 is the window's artefact
    strength = np.where(peak, height - _OCTAVE_COST * np.log2(HIGHEST_HZ / hertz), -np.inf)
    best = np.argpartition(-strength, _CANDIDATES, axis=1)[:, :_CANDIDATES]
    return np.take_along_axis(hertz, best, 1), np.take_along_axis(strength, best, 1)


def _best_path(hertz: Floats, strength: Floats) -> list[int]:
    """A candidate for each frame, by Viterbi's search. The first candidate is "no voice"."""
    octaves = np.log2(np.maximum(hertz, 1))
    costs = _JUMP_COST * np.abs(octaves[1:, :, None] - octaves[:-1, None, :])  # (frame, to, from)
    costs[:, 0, 1:] = costs[:, 1:, 0] = _SWITCH_COST
    total, origins = strength[0], []
    for cost, gain in zip(costs, strength[1:], strict=True):
        ways = total - cost
        origins.append(ways.argmax(axis=1))
        total = ways.max(axis=1) + gain
    path = [int(total.argmax())]
    for origin in reversed(origins):
        path.append(int(origin[path[-1]]))
    return path[::-1]
