"""How good a voice's recording is, and what each measure means for the answer."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from models.signal.speech import LEAST_SPEECH_S, SHORT_SPEECH_S
from models.units import Seconds

Grade: TypeAlias = Literal["good", "fair", "poor"]

_CLEAN_DB, _NOISY_DB = 20.0, 10.0
_SOME_CLIPPING, _HEAVY_CLIPPING = 0.001, 0.02
_WIDE_HZ, _TELEPHONE_HZ = 4400.0, 2500.0
_LOSSLESS = {"flac": "FLAC", "alac": "ALAC", "wavpack": "WavPack", "wmalossless": "WMA Lossless"}
_WAVEFORM = {"pcm_mulaw": "G.711 µ-law", "pcm_alaw": "G.711 A-law", "adpcm_g722": "G.722"}
_SPEECH = {
    "gsm": "GSM",
    "gsm_ms": "GSM",
    "amr_nb": "AMR-NB",
    "amr_wb": "AMR-WB",
    "g729": "G.729",
    "g723_1": "G.723.1",
    "speex": "Speex",
}
_PERCEPTUAL = {"opus": "Opus", "vorbis": "Vorbis", "wmav1": "WMA", "wmav2": "WMA"}


@dataclass(frozen=True)
class Finding:
    measure: str  # "Net speech"
    value: str  # "24.0 s"
    grade: Grade
    meaning: str  # a sentence or two for the analyst


@dataclass(frozen=True)
class Quality:
    """Measures are None where there is too little speech to take them."""

    net_speech_s: Seconds
    snr_db: float | None
    clipping: float | None  # the share of speech samples at the recorder's limit
    bandwidth_hz: float | None  # at most 8000, since analysis runs at 16 kHz
    codec: str  # FFmpeg's name

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Each measure that could be taken, in the order in which to show them."""
        return (
            _net_speech(self.net_speech_s),
            *([] if self.snr_db is None else [_noise(self.snr_db)]),
            *([] if self.clipping is None else [_clipping(self.clipping)]),
            *([] if self.bandwidth_hz is None else [_bandwidth(self.bandwidth_hz)]),
            _codec(self.codec),
        )

    @property
    def grade(self) -> Grade:
        """That of the worst finding."""
        grades = {finding.grade for finding in self.findings}
        return "poor" if "poor" in grades else "fair" if "fair" in grades else "good"


def _net_speech(seconds: Seconds) -> Finding:
    grade: Grade
    if seconds < LEAST_SPEECH_S:
        grade, meaning = "poor", f"Under {LEAST_SPEECH_S:g} s of speech can't be assessed."
    elif seconds < SHORT_SPEECH_S:
        grade, meaning = "poor", "So little speech often misses the true speaker. Add more of it."
    else:
        grade, meaning = "good", "Enough speech for a search."
    return Finding("Net speech", f"{seconds:.1f} s", grade, meaning)


def _noise(snr_db: float) -> Finding:
    grade: Grade
    if snr_db >= _CLEAN_DB:
        grade, meaning = "good", "The voice stands well above the background."
    elif snr_db >= _NOISY_DB:
        grade, meaning = "fair", "Noise lowers the true speaker's score, so a miss is likelier."
    else:
        grade = "poor"
        meaning = "Noise hides much of the voice, and the stated error rates may not hold."
    return Finding("SNR", f"{round(snr_db)} dB", grade, meaning)


def _clipping(share: float) -> Finding:
    grade: Grade
    if share < _SOME_CLIPPING:
        grade, meaning = "good", "No sign that the recorder was overloaded."
    elif share < _HEAVY_CLIPPING:
        grade, meaning = "fair", "The loudest peaks are cut off, which may lower scores a little."
    else:
        grade = "poor"
        meaning = "Overload distorts the voice, and the stated error rates may not hold."
    return Finding("Clipping", f"{share:.1%}", grade, meaning)


def _bandwidth(hertz: float) -> Finding:
    grade: Grade
    if hertz >= _WIDE_HZ:
        grade, meaning = "good", "Wideband speech, which tells voices apart best."
    elif hertz >= _TELEPHONE_HZ:
        grade, meaning = "fair", "Telephone band: voices are harder to tell apart than in wideband."
    else:
        grade = "poor"
        meaning = "Less of the voice is heard than on a telephone; the error rates may not hold."
    return Finding("Bandwidth", f"{hertz / 1000:.1f} kHz", grade, meaning)


def _codec(codec: str) -> Finding:
    if codec in _SPEECH:
        meaning = "A low-rate speech codec removes detail of the voice, so a miss is likelier."
        return Finding("Codec", _SPEECH[codec], "fair", meaning)
    if codec in _WAVEFORM or codec.startswith("adpcm"):
        meaning = "This coding adds a little noise and keeps the voice."
        return Finding("Codec", _WAVEFORM.get(codec, "ADPCM"), "good", meaning)
    if codec in _LOSSLESS or codec.startswith("pcm"):
        meaning = "This file loses nothing, though the call may have been compressed before."
        return Finding("Codec", _LOSSLESS.get(codec, "PCM"), "good", meaning)
    meaning = "Lossy, with little effect at usual bit rates. Prefer the original to a copy."
    return Finding("Codec", _PERCEPTUAL.get(codec, codec.upper()), "good", meaning)
