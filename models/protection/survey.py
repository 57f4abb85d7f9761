"""The voices of a recording that is to be protected. The worker sends this: no torch here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from models.audio.file import AudioFile
from models.diarisation.timeline import divide, seconds_in
from models.selection import Selection
from models.signal.levels import STEP
from models.units import SAMPLE_RATE, Floats, Range, Seconds

_FITTED_S = 20  # the most speech kept of each voice; a filter fits no better on more
_PIECES = 8
# A voice's level on a channel is this quantile of its power: above the pauses, and below another
# party's bursts.
_SPEECH_QUANTILE = 0.8
_MOST_GAIN = 1000.0


@dataclass(frozen=True, eq=False)
class SurveyedVoice:
    channel: int  # from 1
    ranges: tuple[Range, ...]
    speech: Floats  # pieces from all along the voice, at `SAMPLE_RATE` and the recording's level
    gains: tuple[float, ...]  # for each channel, brings the voice to its level on its own channel


@dataclass(frozen=True, eq=False)
class Survey:
    duration_s: Seconds
    codec: str
    rate: int  # the highest of any track
    channels: int
    copies: Mapping[int, int]  # maps a channel that only repeats another to that one, from 1
    warnings: tuple[str, ...]
    voices: tuple[SurveyedVoice, ...]  # in the order in which they first speak
    brief_channels: tuple[int, ...]  # those with speech, but too little to find a voice in


def survey(
    recording: AudioFile,
    voices: Sequence[Selection],
    copies: Mapping[int, int],
    brief_channels: Sequence[int] = (),
    most_s: Seconds = _FITTED_S,
) -> Survey:
    """Read the recording once, and keep at most `most_s` of each voice, however long it is."""
    wanted = [(k, span) for k, voice in enumerate(voices) for span in sample(voice.ranges, most_s)]
    channels = [voice.channel or 1 for voice in voices]
    speech: list[list[Floats]] = [[] for _ in voices]
    powers: list[list[Floats]] = [[] for _ in voices]
    for index, piece in recording.pieces([span for _, span in wanted]):
        k = wanted[index][0]
        speech[k].append(piece[channels[k] - 1].copy())
        steps = np.arange(0, piece.shape[1], STEP)
        powers[k].append(np.add.reduceat(np.square(piece), steps, axis=1))
    most = round(most_s * SAMPLE_RATE)
    surveyed = (
        SurveyedVoice(channel, voice.ranges, np.concatenate(pieces)[:most], _gains(power, channel))
        for voice, channel, pieces, power in zip(voices, channels, speech, powers, strict=True)
    )
    return Survey(
        recording.duration_s,
        recording.codec,
        recording.highest_rate,
        recording.channel_count,
        copies,
        recording.warnings,
        tuple(surveyed),
        tuple(brief_channels),
    )


def sample(ranges: Sequence[Range], most_s: Seconds) -> tuple[Range, ...]:
    """All of the ranges or, if they last longer, `most_s` of them in evenly spaced pieces."""
    seconds = seconds_in(ranges)
    if seconds <= most_s:
        return tuple(ranges)
    middles = (np.arange(_PIECES) + 0.5) * seconds / _PIECES
    cuts = middles[:, None] + np.array([-0.5, 0.5]) * most_s / _PIECES
    return tuple(span for part in divide(ranges, cuts.ravel().tolist())[1::2] for span in part)


def _gains(powers: Sequence[Floats], channel: int) -> tuple[float, ...]:
    levels = np.sqrt(np.quantile(np.concatenate(powers, axis=1), _SPEECH_QUANTILE, axis=1)) + 1e-12
    return tuple((levels[channel - 1] / levels).clip(1 / _MOST_GAIN, _MOST_GAIN).tolist())
