"""What protecting a recording returns."""

from dataclasses import dataclass
from pathlib import Path

from app.records import Recording
from models.diarisation.timeline import seconds_in
from models.protection.outcome import CloneCheck
from models.protection.strength import Strength
from models.protection.survey import Survey, SurveyedVoice
from models.protection.voice_filter import VoiceFilter
from models.selection import RawFormat
from models.units import Floats, Range, Seconds


@dataclass(frozen=True, eq=False)
class ProtectedVoice:
    label: str  # empty if it is the only one
    surveyed: SurveyedVoice
    filter: VoiceFilter
    check: CloneCheck
    after: Floats  # `before`, under the filter

    @property
    def channel(self) -> int:
        return self.surveyed.channel

    @property
    def ranges(self) -> tuple[Range, ...]:
        return self.surveyed.ranges

    @property
    def net_speech_s(self) -> Seconds:
        return seconds_in(self.ranges)

    @property
    def before(self) -> Floats:
        """The speech that the filter was fitted on, at `SAMPLE_RATE`, for listening."""
        return self.surveyed.speech


@dataclass(frozen=True, eq=False)
class Protection:
    """The filters for one recording. Nothing is stored or logged until a copy is exported."""

    name: str  # of the file, without its folder
    sha256: str  # of the original
    strength: Strength
    warnings: tuple[str, ...]
    voices: tuple[ProtectedVoice, ...]
    source: Path | Recording
    raw: RawFormat | None
    survey: Survey

    @property
    def duration_s(self) -> Seconds:
        return self.survey.duration_s

    @property
    def rate(self) -> int:
        return self.survey.rate

    @property
    def channels(self) -> int:
        return self.survey.channels


@dataclass(frozen=True)
class ProtectedCopy:
    path: Path
    sha256: str
    original_sha256: str
    warnings: tuple[str, ...]  # about this file; the `Protection` has those about the recording
