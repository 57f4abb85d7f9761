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
from models.units import Floats, Seconds


@dataclass(frozen=True, eq=False)
class ProtectedVoice:
    label: str  # empty if it is the only one
    surveyed: SurveyedVoice
    filter: VoiceFilter
    check: CloneCheck
    after: Floats  # `surveyed.speech` under the filter, for listening

    @property
    def net_speech_s(self) -> Seconds:
        return seconds_in(self.surveyed.ranges)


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


@dataclass(frozen=True)
class ProtectedCopy:
    path: Path
    sha256: str
    original_sha256: str
    warnings: tuple[str, ...]  # about this file; the `Protection` has those about the recording
