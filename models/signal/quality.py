"""How good a voice's recording is, and what each measure means for the answer."""

from dataclasses import dataclass
from math import inf
from typing import Literal, TypeAlias

from models.signal.speech import LEAST_SPEECH_S, SHORT_SPEECH_S
from models.units import Seconds

Grade: TypeAlias = Literal["good", "fair", "poor"]
# Rows of the least value, its grade and its meaning. The first row that a value reaches applies.
_Scale: TypeAlias = tuple[tuple[float, Grade, str], ...]

_NET_SPEECH_S: _Scale = (
    (SHORT_SPEECH_S, "good", "Enough speech for a search."),
    (LEAST_SPEECH_S, "poor", "So little speech often misses the true speaker. Add more of it."),
    (0, "poor", f"Under {LEAST_SPEECH_S:g} s of speech can't be assessed."),
)
_SNR_DB: _Scale = (
    (20, "good", "The voice stands well above the background."),
    (10, "fair", "Noise lowers the true speaker's score, so a miss is likelier."),
    (-inf, "poor", "Noise hides much of the voice, and the stated error rates may not hold."),
)
_CLIPPING: _Scale = (
    (0.02, "poor", "Overload distorts the voice, and the stated error rates may not hold."),
    (0.001, "fair", "The loudest peaks are cut off, which may lower scores a little."),
    (0, "good", "No sign that the recorder was overloaded."),
)
_BANDWIDTH_HZ: _Scale = (
    (4400, "good", "Wideband speech, which tells voices apart best."),
    (2500, "fair", "Telephone band: voices are harder to tell apart than in wideband."),
    (0, "poor", "Less of the voice is heard than on a telephone; the error rates may not hold."),
)

_LOSSLESS = {"flac": "FLAC", "alac": "ALAC", "wavpack": "WavPack", "wmalossless": "WMA Lossless"}
_WAVEFORM = {"pcm_mulaw": "G.711 µ-law", "pcm_alaw": "G.711 A-law", "adpcm_g722": "G.722"}
_SPEECH = {
    "gsm": "GSM",
    "gsm_ms": "GSM",
    "amr_nb": "AMR-NB",
    "amr_wb": "AMR-WB",
    "g729": "G.729",
    "g723_1": "G.723.1",
    "g728": "G.728",
    "ilbc": "iLBC",
    "speex": "Speex",
    "dss_sp": "DSS",
    "evrc": "EVRC",
    "qcelp": "QCELP",
    "truespeech": "TrueSpeech",
}
_PERCEPTUAL = {"opus": "Opus", "vorbis": "Vorbis", "wmav1": "WMA", "wmav2": "WMA"}


@dataclass(frozen=True)
class Finding:
    """One measure of quality, graded and in words."""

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
        seconds, snr, hertz = self.net_speech_s, self.snr_db, self.bandwidth_hz
        findings = [_graded("Net speech", f"{seconds:.1f} s", seconds, _NET_SPEECH_S)]
        if snr is not None:
            findings.append(_graded("SNR", f"{round(snr)} dB", snr, _SNR_DB))
        if self.clipping is not None:
            findings.append(_graded("Clipping", f"{self.clipping:.1%}", self.clipping, _CLIPPING))
        if hertz is not None:
            findings.append(_graded("Bandwidth", f"{hertz / 1000:.1f} kHz", hertz, _BANDWIDTH_HZ))
        return *findings, _codec(self.codec)

    @property
    def grade(self) -> Grade:
        """The worst grade among the findings."""
        grades = {finding.grade for finding in self.findings}
        return "poor" if "poor" in grades else "fair" if "fair" in grades else "good"


def _graded(measure: str, shown: str, value: float, scale: _Scale) -> Finding:
    grade, meaning = next((grade, meaning) for least, grade, meaning in scale if value >= least)
    return Finding(measure, shown, grade, meaning)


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
