"""Aids to listening. They change the samples on their way to the speaker, and nothing else.

Everything works a block at a time, so a long recording starts at once.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import soxr

from forensics_gui.playback.stretching import FRAME, WINDOW, frames, move_formants
from models.units import SAMPLE_RATE, Floats, Range
from models.voiceprint import Disguise

_BLOCK = SAMPLE_RATE // 10
_MATCHED_LEVEL = 0.05  # RMS; -26 dB, the usual level of speech in listening tests
_LEVEL_FRAMES = 1000  # at most this many are measured
_PEAK = 0.95


@dataclass(frozen=True)
class Aids:
    speed: float = 1.0
    band: tuple[int, int] | None = None  # Hz
    matched: bool = False  # every voice plays at one level
    restored: bool = False  # a voice changer is undone


@dataclass(frozen=True)
class PlayedVoice:
    """The voice whose level is matched, and whose changer is undone."""

    speech: Sequence[Range] = ()  # none means everything
    disguise: Disguise | None = None


def aided(
    pieces: Iterator[Floats], samples: Floats, aids: Aids, voice: PlayedVoice
) -> Iterator[Floats]:
    """The pieces of `samples` as they are heard. A second holds `aids.speed` seconds of them."""
    if aids == Aids():
        return pieces
    changer = voice.disguise if aids.restored else None
    pitch = (changer and changer.pitch_shift) or 0.0
    formants = (changer and changer.formant_shift) or 0.0
    gain = _MATCHED_LEVEL / speech_level(samples, voice.speech, aids.band) if aids.matched else 1.0
    blocks = (p[at : at + _BLOCK] for p in pieces for at in range(0, len(p), _BLOCK))
    # Resampling lowers pitch and tempo by this factor, so the frames make up for the tempo first.
    lowered = 2 ** (pitch / 12)
    heard = _joined(frames(blocks, aids.speed * lowered), pitch - formants, gain)
    if pitch:
        resampler = soxr.ResampleStream(SAMPLE_RATE / lowered, SAMPLE_RATE, 1)
        heard = filter(len, map(resampler.resample_chunk, heard))
    return _filtered(heard, aids.band) if aids.band else heard


def _joined(cut: Iterator[Floats], formants: float, gain: float) -> Iterator[Floats]:
    """Overlap and add the frames. A frame that would clip gets less gain."""
    limited = (frame * min(gain, _PEAK / (np.abs(frame).max() + 1e-9)) for frame in cut)
    faded = (move_formants(frame * WINDOW, formants) for frame in limited)
    for earlier, later in itertools.pairwise(faded):
        yield (earlier[FRAME // 2 :] + later[: FRAME // 2]).astype(np.float32)


def _filtered(blocks: Iterator[Floats], band: tuple[int, int]) -> Iterator[Floats]:
    from scipy.signal import butter, sosfilt  # here, since it would delay the window's start

    sections = butter(6, band, "bandpass", output="sos", fs=SAMPLE_RATE)
    state = np.zeros((len(sections), 2))
    for block in blocks:
        passed, state = sosfilt(sections, block, zi=state)
        yield passed.astype(np.float32)


def speech_level(samples: Floats, speech: Sequence[Range], band: tuple[int, int] | None) -> float:
    """The RMS of the speech within the band, from frames that are spread evenly over it."""
    spans = np.array(speech or [(0, len(samples) / SAMPLE_RATE)]) * SAMPLE_RATE
    spans = spans.astype(int)
    # A frame that ran past its range could take in a much louder speaker.
    starts = np.concatenate([np.arange(a, max(b - FRAME, a) + 1, FRAME) for a, b in spans])
    starts = starts[:: len(starts) // _LEVEL_FRAMES + 1]
    taken = samples.take(starts[:, None] + np.arange(FRAME), mode="clip").astype(np.float32)
    low, high = band or (0, SAMPLE_RATE)
    hertz = np.fft.rfftfreq(FRAME, 1 / SAMPLE_RATE)
    within = np.fft.irfft(np.fft.rfft(taken * WINDOW) * ((hertz >= low) & (hertz <= high)))
    return max(float(np.sqrt(np.mean(within**2) / np.mean(WINDOW**2))), 1e-4)
