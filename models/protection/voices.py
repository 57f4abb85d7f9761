"""The voices of a recording that is to be protected. It crosses from the worker, without torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from models.audio.file import AudioFile
from models.diarisation.timeline import divide, seconds_in
from models.selection import Selection
from models.signal.levels import STEP
from models.units import SAMPLE_RATE, Floats, Range, Seconds

_PIECES = 8
_SPOKEN_QUANTILE = 0.8  # of a channel's power: within the words, and below another party's bursts
_MOST_GAIN = 1000.0


@dataclass(frozen=True, eq=False)
class Heard:
    """One voice."""

    channel: int  # from 1
    ranges: tuple[Range, ...]
    speech: Floats  # pieces from all along it, at `SAMPLE_RATE` and at the recording's level
    gains: tuple[float, ...]  # for each channel: brings this voice there to its level on its own


@dataclass(frozen=True, eq=False)
class Survey:
    duration_s: Seconds
    codec: str
    rate: int  # at which nothing of any track is lost
    channels: int
    copies: Mapping[int, int]  # from 1: each channel that only repeats another, and that one
    warnings: tuple[str, ...]
    voices: tuple[Heard, ...]  # in the order in which they first speak
    brief: tuple[int, ...] = ()  # channels with speech, but too little to tell a voice from


def survey(
    recording: AudioFile, voices: Sequence[Selection], copies: Mapping[int, int], most_s: Seconds
) -> Survey:
    """In one pass, which keeps `most_s` of each voice however long the recording is."""
    spans = [_in_samples(spread(voice.ranges, most_s)) for voice in voices]
    speech: list[list[Floats]] = [[] for _ in voices]
    powers: list[list[Floats]] = [[] for _ in voices]
    channels, start = [voice.channel or 1 for voice in voices], 0
    for block in recording.blocks() if voices else ():
        end = start + block.shape[1]
        for index, own in enumerate(spans):
            for first, last in own[(own[:, 0] < end) & (own[:, 1] > start)] - start:
                piece = block[:, max(first, 0) : last]
                speech[index].append(piece[channels[index] - 1].copy())
                steps = np.arange(0, piece.shape[1], STEP)
                powers[index].append(np.add.reduceat(np.square(piece), steps, axis=1))
        start = end
    most = round(most_s * SAMPLE_RATE)
    heard = (
        Heard(channel, voice.ranges, np.concatenate(pieces)[:most], _gains(power, channel))
        for voice, channel, pieces, power in zip(voices, channels, speech, powers, strict=True)
    )
    return Survey(
        recording.duration_s,
        recording.codec,
        recording.highest_rate,
        recording.channel_count,
        copies,
        recording.warnings,
        tuple(heard),
    )


def spread(ranges: Sequence[Range], most_s: Seconds) -> tuple[Range, ...]:
    """All of the ranges or, if they last longer, `most_s` of them in evenly spaced pieces."""
    seconds = seconds_in(ranges)
    if seconds <= most_s:
        return tuple(ranges)
    middles = (np.arange(_PIECES) + 0.5) * seconds / _PIECES
    cuts = middles[:, None] + np.array([-0.5, 0.5]) * most_s / _PIECES
    return tuple(span for part in divide(ranges, cuts.ravel().tolist())[1::2] for span in part)


def _in_samples(ranges: Sequence[Range]) -> np.ndarray:
    return np.round(np.array(ranges) * SAMPLE_RATE).astype(int)


def _gains(powers: Sequence[Floats], channel: int) -> tuple[float, ...]:
    levels = np.sqrt(np.quantile(np.concatenate(powers, axis=1), _SPOKEN_QUANTILE, axis=1)) + 1e-12
    return tuple((levels[channel - 1] / levels).clip(1 / _MOST_GAIN, _MOST_GAIN).tolist())
