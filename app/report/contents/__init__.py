"""Everything that a report says. `gathering` reads it from the workspace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from app.audit.verify import Verification
from app.bundles.records import Origin
from app.cases.details import CaseDetails
from app.cases.issued_reports import IssuedReport, last_on
from app.intake.phonetics import VoiceProfile
from app.records import ArchiveHit, Candidate, Case, Comparison, Outcome, Reference, Search
from app.records.findings import Finding
from app.report.contents.findings import Casework
from app.report.contents.tries import FileTries, Result, questioned
from app.report.contents.voices import PicturedPair
from app.workspace.laboratory import Laboratory
from database.findings.evidence import AUTOMATIC_REVIEWER
from models.calibration import Calibration

_FEW_CALLS = 2


@dataclass(frozen=True)
class Issue:
    """Which report this is: its number, reviewer and scope. The default is an unreviewed draft."""

    number: int | None = None  # None for a draft, and where nothing can be logged
    reviewer: str = ""
    amendment: str = ""
    search_id: int | None = None  # None for the whole case
    earlier: Sequence[IssuedReport] = ()  # on the same case
    draft: bool = True

    @property
    def replaces(self) -> IssuedReport | None:
        return last_on(self.earlier, self.search_id)

    @property
    def status(self) -> str:
        if self.number is None:
            return "Draft, not issued" if self.draft else "Not issued: the workspace is read-only"
        replacing = f", which replaces report {self.replaces.number}" if self.replaces else ""
        return f"Report {self.number}{replacing}"


@dataclass(frozen=True)
class NumberedSearch:
    number: int  # within the report, from 1
    search: Search
    references: Sequence[Reference]  # of the suspect whom the outcome names, as searched
    since: Sequence[str] = ()  # a sentence, in parts, on what has since become of that suspect


@dataclass(frozen=True)
class Unsearched:
    """A file of one of the case's batches that failed, or that still waits."""

    name: str
    sha256: str | None
    reason: str | None  # None while it waits


@dataclass(frozen=True)
class Contents:
    case: Case
    searches: Sequence[NumberedSearch]  # oldest first
    written_at: datetime
    details: CaseDetails
    verification: Verification  # of the database and the log
    comparisons: Sequence[Comparison] = ()
    hits: Sequence[ArchiveHit] = ()  # on the case's archived calls
    with_detector: frozenset[str] = frozenset()  # the SHA-256 of each model that detects disguise
    damaged: Sequence[str] = ()  # names of recordings whose evidence file fails its hash
    faults: Mapping[str, str] = field(default_factory=dict)  # what is wrong with each, by SHA-256
    laboratory: Laboratory = field(default_factory=Laboratory)
    origin: Origin | None = None  # of an imported case
    unsearched: Sequence[Unsearched] = ()
    tries: Mapping[str, FileTries] = field(default_factory=dict)  # by the file's SHA-256
    hit_references: Mapping[int, Sequence[Reference]] = field(default_factory=dict)  # by hit
    calibrations: Mapping[str, Calibration] = field(default_factory=dict)  # by SHA-256
    issue: Issue = field(default_factory=Issue)
    casework: Casework = field(default_factory=Casework)
    # Searches on which a finding rests, but which a report on another search doesn't list.
    unlisted: Sequence[NumberedSearch] = ()
    included: Sequence[str] = ()  # suspects whom the examiner asked to have named
    annex: bool = False
    # The voices to show side by side and their measures, by the finding's number.
    pictured: Mapping[int, PicturedPair | None] = field(default_factory=dict)
    profiles: Mapping[int, tuple[VoiceProfile, VoiceProfile]] = field(default_factory=dict)

    @property
    def short(self) -> bool:
        """Whether the calls are so few that each gets a page, and each ranking a plot."""
        return len(self.casework.calls) <= _FEW_CALLS

    def entry_of(self, finding: Finding) -> NumberedSearch:
        """The search behind a finding's status."""
        return self._entries[finding.search_id]

    @cached_property
    def _entries(self) -> dict[int, NumberedSearch]:
        return {each.search.id: each for each in (*self.searches, *self.unlisted)}

    @property
    def results(self) -> list[Search | Comparison]:
        return [*(each.search for each in self.searches), *self.comparisons]

    @property
    def examiners(self) -> list[str]:
        names = [self.case.examiner, *(result.examiner for result in self.results)]
        # A blind second examiner did none of the work, and so may be the report's reviewer.
        reviews = (each for finding in self.casework.findings for each in finding.reviews)
        names += (
            r.examiner for r in reviews if r.agrees is None and r.examiner != AUTOMATIC_REVIEWER
        )
        overview = self.casework.overview
        names += [overview.conclusion.examiner] if overview and overview.conclusion else []
        return list(dict.fromkeys(filter(None, names)))

    @property
    def intact(self) -> bool:
        """Whether nothing was found damaged, here or in the workspace that the case came from."""
        at_origin = self.origin and self.origin.damages
        return not (self.damaged or self.verification.damages or at_origin)

    @cached_property
    def repeated(self) -> list[FileTries]:
        return [each for each in self.tries.values() if self.is_repeated(each)]

    def is_repeated(self, tried: FileTries) -> bool:
        return tried.count > 1 or not all(map(self.number_of, tried.results))

    def tries_of(self, result: Result) -> list[FileTries]:
        files = dict.fromkeys(each.sha256 for each in questioned(result))
        return [self.tries[sha256] for sha256 in files if sha256 in self.tries]

    def contradicted(self, search: Search) -> bool:
        return any(tried.contradicts(search) for tried in self.tries_of(search))

    def hits_of(self, search: Search) -> list[ArchiveHit]:
        return [hit for hit in self.hits if hit.call.search_id == search.id]

    def number_of(self, result: Result) -> int | None:
        """The result's number within the report, or None if the report doesn't hold it."""
        return self._numbers.get((type(result), result.id))

    @cached_property
    def _numbers(self) -> dict[tuple[type, int], int]:
        searches = ((each.number, each.search) for each in self.searches)
        numbered: list[tuple[int, Result]] = [*searches, *enumerate(self.comparisons, 1)]
        return {(type(result), result.id): number for number, result in numbered}


def named_suspect(search: Search) -> Candidate | None:
    """The suspect whom the outcome names. Coming first below the threshold names nobody."""
    return search.candidates[0] if search.outcome in (Outcome.LEAD, Outcome.RANKED) else None
