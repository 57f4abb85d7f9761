"""What the use cases return, and the window, the JSON and the PDF show. Times are in UTC."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from database.erased import is_erased
from models.analysis import DisguiseSpan
from models.calibration import NOT_VALIDATED, Distributions, Ratio, Threshold
from models.selection import WHOLE, Selection
from models.signal.quality import Quality
from models.units import Range, Seconds
from models.voiceprint import Disguise


class Outcome(StrEnum):
    LEAD = "lead"
    NO_MATCH = "no_match"
    RANKED = "ranked"
    CANNOT_ASSESS = "cannot_assess"
    ERROR = "error"


@dataclass(frozen=True)
class Device:
    name: str  # "CPU", or "CUDA (card's name)"
    notice: str | None = None  # why CUDA was given up, if it was


@dataclass(frozen=True)
class Recording:
    """An evidence file, and one voice that the engine found in it."""

    name: str  # of the file, without its folder
    sha256: str
    size_bytes: int
    duration_s: Seconds
    codec: str
    source_rate: int
    speech_ranges: tuple[Range, ...]
    net_speech_s: Seconds
    narrowband: bool | None  # None without a voiceprint
    disguise: Disguise | None  # None where the engine can't tell
    selection: Selection = WHOLE  # gives exactly this voice again
    channel: int | None = None  # that the voice is on, from 1; None if it wasn't recorded
    quality: Quality | None = None  # None in a workspace's results from before it was measured
    disguise_spans: tuple[DisguiseSpan, ...] = ()
    warnings: tuple[str, ...] = ()  # about the file itself, such as that it is cut short

    @property
    def erased(self) -> bool:
        """Whether its file was erased. `sha256` is then a random mark in place of the hash."""
        return is_erased(self.sha256)


@dataclass(frozen=True)
class Ruling:
    """An examiner's decision about a reference."""

    examiner: str  # empty if nobody was named
    made_at: datetime
    reason: str


@dataclass(frozen=True)
class Reference:
    id: int
    recording: Recording
    added_at: datetime
    warnings: tuple[str, ...]  # as given at enrolment
    set_aside: bool = False  # it is unlike the suspect's other clips, and not in the template
    accepted: Ruling | None = None  # it was set aside, and has been let in
    natural: Ruling | None = None  # the disguise detector is overruled


@dataclass(frozen=True)
class Suspect:
    id: int
    name: str
    enrolled_at: datetime
    reference_count: int  # in the template; with none, the suspect isn't searched for
    set_aside_count: int = 0


@dataclass(frozen=True)
class SharedAudio:
    """Audio that was left out of a result, because another recording has it too."""

    recording: Recording  # the one that it was cut from
    ranges: tuple[Range, ...]
    other: Recording | None  # None if the workspace doesn't hold it
    other_ranges: tuple[Range, ...]
    reference_id: int | None  # if the other is a reference in the gallery
    search_id: int | None = None  # if the other is the call of an earlier search


@dataclass(frozen=True)
class Failure:
    """A file that couldn't be used. Nothing of it is stored."""

    name: str  # of the file, without its folder
    reason: str  # names the file, the cause and what to do
    sha256: str | None = None  # None if not even its bytes could be read
    headerless: bool = False  # it may be readable with a `RawFormat`
    of_file: bool = True  # the file is at fault, and not the workspace or the model
    voices: tuple[Recording, ...] = ()  # to pick from, if it was refused for holding several

    @property
    def outcome(self) -> Outcome:
        return Outcome.ERROR


@dataclass(frozen=True)
class Enrolment:
    name: str
    suspect: Suspect | None  # None if the name is new and no clip could be used
    added: tuple[Reference, ...]  # each with its own warnings; some may be set aside
    duplicates: tuple[str, ...]  # a sentence for each clip that the suspect already had
    failures: tuple[Failure, ...]
    hits: tuple["ArchiveHit", ...] = ()  # archived calls that now wait for review
    notes: tuple[str, ...] = ()  # what was set aside, and why any of the archive wasn't searched

    @property
    def warnings(self) -> tuple[str, ...]:
        """Every warning of this enrolment. Those about a clip name it."""
        of_added = (f"{r.recording.name}: {text}" for r in self.added for text in r.warnings)
        return (*of_added, *self.duplicates, *self.notes)


@dataclass(frozen=True)
class CalibrationInfo:
    name: str
    sha256: str
    adopted_at: datetime | None  # None for the one that came with the model


@dataclass(frozen=True)
class EngineInfo:
    name: str
    sha256: str
    folder: Path | None  # None for a bundled one
    chosen: bool  # otherwise the workspace follows the bundled default
    hears_disguise: bool
    calibration: CalibrationInfo | None  # without one it ranks, but gives no leads
    notice: str | None  # why the chosen engine isn't the one in use


@dataclass(frozen=True)
class Candidate:
    """A suspect as they stood in the gallery when the search was made."""

    rank: int  # from 1
    name: str
    score: float  # higher is more alike; the range depends on the model
    suspect_id: int
    reference_count: int
    ratio: Ratio = NOT_VALIDATED
    lead: bool = False  # passes the threshold, and not by the imitated timbre


@dataclass(frozen=True)
class Voice:
    """One person in a recording, as the analyst has marked them."""

    label: str
    selections: tuple[Selection, ...]  # several if voices were merged
    excluded: bool = False  # recorded, but not searched


@dataclass(frozen=True)
class Choice:
    """The request behind a group of searches: which part of a call, and which of its voices."""

    group: int  # the id that the searches of one request share
    selection: Selection  # in which voices were looked for
    voice_count: int  # searches in the group
    false_lead_rate: float  # for all of them together
    by_analyst: bool  # the voices are the analyst's, and not the engine's
    together: bool  # several calls or parts were pooled into one search
    excluded: tuple[Voice, ...]  # the voices that were left unsearched
    known_voices: int = 0  # of the case's known people, who take no share of the rate
    automatic: bool = False  # Trident made it, to keep a finding current
    speakers: int | None = None  # the number of speakers, if the analyst gave it


@dataclass(frozen=True)
class Search:
    """One voice searched against the gallery. It never changes once it is stored."""

    id: int
    case: str
    examiner: str  # empty if nobody was named
    searched_at: datetime
    recording: Recording
    outcome: Outcome  # never ERROR: that is a `Failure`
    reason: str | None  # why it couldn't be assessed, or why a score that passes is no lead
    warnings: tuple[str, ...]
    closed_set: bool
    gallery_size: int
    candidates: tuple[Candidate, ...]  # best first; may be fewer than `gallery_size`
    # The calibration's figures for this call and gallery, in a closed set too, where only the
    # measured ranking rates apply. None without a ranking, or if the model isn't calibrated.
    rates: Threshold | None
    # (score, share of strangers' searches whose best score stays below it); empty without rates
    impostor_cdf: tuple[tuple[float, float], ...]
    model_name: str
    model_sha256: str
    device: Device
    software_version: str
    # Whom a disguised voice sounds like, best first, without the leads. Empty unless disguised.
    imitated: tuple[Candidate, ...] = ()
    distributions: Distributions | None = None
    calibration: CalibrationInfo | None = None
    label: str = ""  # of the voice; empty if it is the only one and the analyst gave it none
    # Every input, if several were pooled. `recording` is then the first, with the pool's disguise.
    pooled: tuple[Recording, ...] = ()
    choice: Choice | None = None  # None in a workspace's searches from before it was stored
    shared_audio: tuple[SharedAudio, ...] = ()

    @property
    def recordings(self) -> tuple[Recording, ...]:
        return self.pooled or (self.recording,)

    @property
    def net_speech_s(self) -> Seconds:
        return sum(each.net_speech_s for each in self.recordings)

    @property
    def threshold(self) -> Threshold | None:
        """The threshold that decided the outcome: None in a closed set or without a ranking."""
        return None if self.closed_set else self.rates


@dataclass(frozen=True)
class SearchGroup:
    """The searches that one request made: one for each voice, in the order of the voices."""

    searches: tuple[Search, ...]
    left_out: tuple[Failure, ...] = ()  # of recordings to be pooled; stored only as warnings

    @property
    def best(self) -> Search:
        """The best lead, or else the best score, or else the voice with the most speech.

        A lead comes before a higher score that is none, because each voice has its own threshold.
        """
        leads = [each for each in self.searches if each.outcome is Outcome.LEAD]
        if scored := leads or [each for each in self.searches if each.candidates]:
            return max(scored, key=lambda each: each.candidates[0].score)
        return max(self.searches, key=lambda each: each.net_speech_s)


@dataclass(frozen=True)
class Case:
    name: str
    examiner: str  # empty if nobody was named
    opened_at: datetime
    search_count: int
    comparison_count: int = 0


@dataclass(frozen=True)
class ArchivedCall:
    """A call that matched nobody when it was searched. Its voiceprint is kept with its case."""

    id: int
    case: str
    recording: Recording
    archived_at: datetime
    search_id: int  # the first search of the case that left it unmatched
    enrolled_as: str | None = None  # the suspect whose reference it has since become


@dataclass(frozen=True)
class Comparison:
    """One recording against one suspect or one other recording. It never changes."""

    id: int
    case: str
    examiner: str
    compared_at: datetime
    recording: Recording
    suspect: str | None  # None against another recording
    known: tuple[Recording, ...]  # the suspect's references as they stood, or the other recording
    outcome: Outcome  # RANKED stands for a score alone, from a model that isn't calibrated
    reason: str | None  # as in a `Search`
    warnings: tuple[str, ...]
    score: float | None  # None if it couldn't be assessed
    ratio: Ratio
    threshold: Threshold | None
    distributions: Distributions | None
    calibration: CalibrationInfo | None
    model_name: str
    model_sha256: str
    device: Device
    software_version: str
    shared_audio: tuple[SharedAudio, ...] = ()

    @property
    def against(self) -> str:
        return self.suspect or self.known[0].name


class Review(StrEnum):
    WAITING = "waiting"
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"


@dataclass(frozen=True)
class ArchiveHit:
    """An archived call that passed the threshold when a suspect was enrolled."""

    id: int
    call: ArchivedCall
    suspect_id: int
    suspect: str
    found_at: datetime
    score: float
    ratio: Ratio
    threshold: Threshold  # for a search of `archive_size` calls
    archive_size: int
    false_hit_rate: float  # of that whole search
    model_name: str
    calibration: CalibrationInfo
    review: Review
    reviewed_at: datetime | None
    reviewer: str  # empty if nobody was named
    note: str
    reference_removed: bool = False  # a reference behind its score has since been removed
    shared_audio: tuple[SharedAudio, ...] = ()  # the score is of the rest of the call


@dataclass(frozen=True)
class CallLink:
    first: ArchivedCall
    second: ArchivedCall
    score: float
    threshold: float
    extrapolated: bool
    disguised: bool  # both are, so that a shared converter may be all that they share


@dataclass(frozen=True)
class LinkedCalls:
    """Calls that seem to share a speaker. Two of them may be joined only through a third."""

    calls: tuple[ArchivedCall, ...]
    links: tuple[CallLink, ...]  # best first


@dataclass(frozen=True)
class Linking:
    groups: tuple[LinkedCalls, ...]  # largest first
    compared: int  # calls
    false_link_rate: float  # for each call, against all the others
    warnings: tuple[str, ...]  # always show them: the first is on shared converters
    measured_among: int | None = None  # the measured number of other calls nearest to the real one
    measured_false_link_rate: float | None = None
    miss_rate: float | None = None  # of pairs that do share a speaker


@dataclass(frozen=True)
class Confusion:
    """The other suspects whom a suspect's own references would give as a lead."""

    rivals: tuple[Candidate, ...]  # best first
    note: str
