"""What the engine found in one recording. The worker sends this to the app: no torch here."""

from dataclasses import dataclass

from models.selection import WHOLE, Selection
from models.signal.quality import Quality
from models.units import Range, Seconds
from models.voiceprint import Voiceprint

SHORT_SPANS_CAUTION = (
    "Each stretch is judged from a few seconds, so it is less sure than the figure for the whole "
    "voice, and has no measured error rate. Use it to choose where to listen."
)


@dataclass(frozen=True)
class DisguiseSpan:
    """The probability that the voice is disguised in one short stretch of the recording."""

    start: Seconds
    end: Seconds
    probability: float


@dataclass(frozen=True)
class Analysis:
    duration_s: Seconds
    codec: str
    source_rate: int
    speech_ranges: tuple[Range, ...]
    net_speech_s: Seconds
    voiceprint: Voiceprint | None  # None under `models.signal.speech.LEAST_SPEECH_S`
    device: str  # "CPU", or "CUDA (card's name)"
    device_notice: str | None  # why CUDA was given up, if it was
    warnings: tuple[str, ...]  # about the file itself
    channel: int | None = None  # from 1; None if the speech of several was pooled
    selection: Selection = WHOLE  # analysing it gives this voice again
    quality: Quality | None = None
    disguise_spans: tuple[DisguiseSpan, ...] = ()  # in order; none where the engine can't tell

    @property
    def screened(self) -> bool:
        return self.voiceprint is not None and self.voiceprint.screened
