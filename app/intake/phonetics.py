"""What an examiner looks at in a voice: pitch, formants, long-term spectrum and speaking rate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.intake.listening import spectrogram
from models.selection import overlap
from models.signal.band import FRAME, frame_power, is_narrowband, sampled_frames
from models.signal.formants import formant_tracks
from models.signal.pitch import STEP_S, pitch_track
from models.units import SAMPLE_RATE, Floats, Range, Seconds
from models.voiceprint import Disguise

NARROW_HZ, WIDE_HZ = 4000, SAMPLE_RATE // 2
EXCERPT_S = 3.0
_MEASURED_S = 120  # of a voice's speech, at most
_MARGIN_S = 0.1  # analysed beyond a stretch, so that its edges are measured like its middle
_COLUMNS = 600


@dataclass(frozen=True, eq=False)
class Tracks:
    times_s: Floats  # (frame,)
    pitch: Floats  # (frame,) in Hz; 0 where no voice sounds
    formants: Floats  # (frame, formant) in Hz; 0 where no voice sounds, or none is found


@dataclass(frozen=True, eq=False)
class VoiceProfile:
    band_hz: int
    measured_s: Seconds
    pitches: Floats  # in Hz, of each voiced frame
    spectrum_db: Floats  # (frequency,) up to `WIDE_HZ`, against its mean in the telephone band
    rate: float | None  # syllables a second
    excerpt: Range
    levels: Floats  # the excerpt's spectrogram
    tracks: Tracks  # of the excerpt, timed from its start
    disguise: Disguise | None  # it is measured as recorded, with nothing undone


def band_hz(samples: Floats) -> int:
    """The highest frequency that is worth showing."""
    return NARROW_HZ if len(samples) >= FRAME and is_narrowband(samples) else WIDE_HZ


def tracks(samples: Floats, stretch: Range, band: int) -> Tracks:
    """Frames lie on the recording's own grid, so a track holds still while the view scrolls."""
    start_s = max(int((stretch[0] - _MARGIN_S) / STEP_S), 0) * STEP_S
    part = _cut(samples, (start_s, stretch[1] + _MARGIN_S))
    pitch, formants = pitch_track(part), formant_tracks(part, band == NARROW_HZ)
    times_s = start_s + STEP_S * np.arange(len(pitch))
    return Tracks(times_s.astype(np.float32), pitch, formants * (pitch > 0)[:, None])


def voice_profile(
    samples: Floats,
    speech: Sequence[Range],
    start_s: Seconds | None = None,
    disguise: Disguise | None = None,
) -> VoiceProfile:
    """Measure only what is said within `speech`, since the rest may be someone else.

    The excerpt starts at `start_s`, by default with the longest stretch of speech.
    """
    from models.signal.syllables import speaking_rate  # SciPy is slow to import

    spoken = np.concatenate([_cut(samples, each) for each in _spread(speech)])
    spoken = _levelled(np.pad(spoken, (0, max(FRAME - len(spoken), 0))))
    band, pitch = band_hz(spoken), pitch_track(spoken)
    spectrum = 10 * np.log10(frame_power(sampled_frames(spoken, 4000)).mean(axis=0) + 1e-12)
    hertz = np.linspace(0, WIDE_HZ, len(spectrum))
    if start_s is None:
        start_s = max(speech, key=lambda each: each[1] - each[0])[0]
    excerpt = start_s, start_s + EXCERPT_S
    shown = np.zeros(round(EXCERPT_S * SAMPLE_RATE), np.float32)
    for each in overlap(speech, [excerpt]):
        place, part = shown[round((each[0] - start_s) * SAMPLE_RATE) :], _cut(samples, each)
        place[: len(part)] = part[: len(place)]
    shown = _levelled(shown)
    return VoiceProfile(
        band,
        len(spoken) / SAMPLE_RATE,
        pitch[pitch > 0],
        spectrum - spectrum[(hertz > 300) & (hertz < 3400)].mean(),
        speaking_rate(spoken, pitch),
        excerpt,
        spectrogram(shown, (0, EXCERPT_S), _COLUMNS),
        tracks(shown, (0, EXCERPT_S), band),
        disguise,
    )


def _spread(speech: Sequence[Range]) -> list[Range]:
    """The speech or, if there is too much, pieces of it from the whole recording."""
    pieces = [(float(at), min(at + 5, b)) for a, b in speech for at in np.arange(a, b, 5)]
    share = _MEASURED_S / sum(b - a for a, b in pieces)
    count = min(int(len(pieces) * share), len(pieces))
    return [pieces[at] for at in np.linspace(0, len(pieces) - 1, count).round().astype(int)]


def _cut(samples: Floats, stretch: Range) -> Floats:
    start, end = (round(each * SAMPLE_RATE) for each in stretch)
    return samples[start:end].astype(np.float32)


def _levelled(samples: Floats) -> Floats:
    return samples / np.float32(max(np.abs(samples).max(), 1e-6))
