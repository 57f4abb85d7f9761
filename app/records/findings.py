"""A case's answer to who speaks in which call. Calls and findings are numbered within the case."""

from dataclasses import dataclass
from datetime import datetime

from app.records import Failure, Recording
from database.tables.findings import Basis as Basis
from database.tables.findings import LinkKind as LinkKind
from database.tables.findings import Status as Status
from database.tables.findings import Verdict as Verdict
from database.tables.people import KNOWN_ROLES as KNOWN_ROLES
from database.tables.people import Role as Role
from models.calibration import Ratio, Threshold
from models.units import Range, Seconds


@dataclass(frozen=True)
class Person:
    role: Role
    id: int  # a suspect's id, or else that of one of the case's own people
    name: str


@dataclass(frozen=True)
class Strength:
    """The evidence for a finding's person. The threshold has its rate and the measured errors."""

    score: float
    ratio: Ratio
    threshold: Threshold


@dataclass(frozen=True)
class FindingReview:
    verdict: Verdict
    person: Person | None  # None if a blind examiner had nobody to reject
    examiner: str
    reason: str
    reviewed_at: datetime
    agrees: bool | None  # with the first examiner; None unless it is a blind second review
    lapsed: bool  # the voice has since been corrected into other speech


@dataclass(frozen=True)
class Finding:
    """The current answer for one voice of a call."""

    number: int
    call: int
    file: str
    time: datetime | None  # of the call, with its UTC offset if one was given
    voice: str  # its label; empty if it was searched as the call's only voice
    channel: int | None  # None if it is on several, or that wasn't recorded
    ranges: tuple[Range, ...]
    status: Status
    # Whom the status is about. In a rejected finding, that is who does NOT speak.
    person: Person | None
    known_as: Person | None  # the known person for whom a suspect's voice passes as well
    caller: Person | None  # the unknown caller with whose other calls it is linked
    also_like: Person | None  # a second suspect to listen for
    basis: Basis | None
    strength: Strength | None
    reason: str | None  # why its search couldn't assess it, or withheld a lead
    search_id: int  # the search behind the status
    hit_id: int | None
    searches: tuple[int, ...]  # every search that held the voice, oldest first
    rate_of_tries: float  # at most this chance that all of them give a stranger any lead
    reviews: tuple[FindingReview, ...]  # oldest first; empty while `blind`
    agreed_by: tuple[str, ...]  # the examiners whose last verdict is the one that holds
    waits: bool  # for a review
    blind: bool  # it waits for a second examiner, and reads as if nobody had reviewed it
    disputed: bool  # the second examiner disagreed, so neither verdict holds
    outdated: bool  # `update_case` will search it again
    spent_pools: tuple[int, ...] = ()  # its searches as an unknown caller, now that it is known
    former_lead: Person | None = None  # under an earlier engine, and not under the latest

    @property
    def tries(self) -> int:
        """How many of its searches and hits could give it a lead."""
        return len(self.searches) - len(self.spent_pools) + (self.hit_id is not None)

    @property
    def also_passes(self) -> bool:
        """Whether `also_like` passed the threshold. If not, they are only worth listening to."""
        return self.also_like is not None and self.person != self.caller

    @property
    def second_lead(self) -> Person | None:
        """A second suspect who passed the threshold, until a review settles the voice."""
        unsettled = self.status is Status.LEAD or (self.status is Status.CONFIRMED and self.waits)
        return self.also_like if self.also_passes and unsettled else None

    @property
    def speakers(self) -> tuple[Person, ...]:
        """Under whom the case counts this voice."""
        if self.status in (Status.REJECTED, Status.WORTH_LISTENING):
            return (self.caller,) if self.caller else ()
        return tuple(filter(None, (self.person, self.second_lead, self.known_as)))


@dataclass(frozen=True)
class CallDetails:
    time: datetime | None = None  # with its UTC offset, if one is known
    from_number: str = ""
    to_number: str = ""
    exhibit: str = ""


@dataclass(frozen=True)
class Call:
    number: int
    file: str
    sha256: str
    duration_s: Seconds
    details: CallDetails
    findings: tuple[Finding, ...]
    note_count: int


@dataclass(frozen=True)
class CallPage:
    calls: tuple[Call, ...]
    total: int  # that pass the filter


@dataclass(frozen=True)
class Version:
    """One wording of a note or a conclusion."""

    text: str  # its paragraphs are parted by a blank line
    examiner: str
    written_at: datetime


@dataclass(frozen=True)
class CallNote:
    id: int
    call: int
    at_s: Seconds | None  # None for the whole call
    versions: tuple[Version, ...]  # oldest first

    @property
    def text(self) -> str:
        return self.versions[-1].text


@dataclass(frozen=True)
class VoiceLink:
    findings: tuple[int, int]
    calls: tuple[int, int]
    kind: LinkKind
    score: float | None  # None for the examiner's
    threshold: float | None  # only of a link that the engine found
    disguised: bool  # both voices are, so a converter may be all that they share
    examiner: str
    reason: str
    made_at: datetime


@dataclass(frozen=True)
class PersonCalls:
    person: Person
    calls: tuple[int, ...]  # rising
    unreviewed: tuple[int, ...]  # those of them in which the person is only a lead


@dataclass(frozen=True)
class Contact:
    """Two people who speak in the same calls."""

    people: tuple[Person, Person]
    calls: tuple[int, ...]


@dataclass(frozen=True)
class Overview:
    case: str
    examiner: str
    call_count: int
    counts: dict[Status, int]  # of findings, for every status
    people: tuple[PersonCalls, ...]  # by role, and then by name
    contacts: tuple[Contact, ...]  # those with most calls first
    waiting: int  # findings that wait for a review
    pending: int  # voices on which `update_case` has work to do
    limited_to: tuple[Person, ...]  # empty if every suspect is searched
    conclusion: Version | None


@dataclass(frozen=True)
class PersonReference:
    id: int
    recording: Recording
    added_at: datetime


@dataclass(frozen=True)
class PersonEnrolment:
    """What came of giving clips to a victim, a witness or an officer."""

    name: str
    person: Person | None  # None if the name is new and no clip could be used
    added: tuple[PersonReference, ...]
    reference_count: int
    calls: tuple[int, ...]  # in which they are now known
    warnings: tuple[str, ...]
    failures: tuple[Failure, ...]
