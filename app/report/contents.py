"""Everything that a report says, read from the workspace before any of it is laid out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from app.cases import find_case, get_search, list_comparisons, list_searches
from app.errors import CaseworkError
from app.hits import list_hits
from app.job import Job
from app.records import Candidate, Case, Comparison, Hit, Outcome, Recording, Reference, Search
from app.suspects import searched_references
from app.workspace import Workspace
from database.errors import WorkspaceError

_PLOTTED = 200  # suspects read for each search


@dataclass(frozen=True)
class Entry:
    number: int  # within the report, from 1
    search: Search
    references: Sequence[Reference]  # of the suspect whom the outcome names, as searched


@dataclass(frozen=True)
class Contents:
    case: Case
    entries: Sequence[Entry]  # oldest first
    written_at: datetime
    comparisons: Sequence[Comparison] = ()
    hits: Sequence[Hit] = ()  # on the case's archived calls
    hearing: frozenset[str] = frozenset()  # the SHA-256 of each model that hears disguise
    damaged: Sequence[str] = ()  # names of recordings whose evidence file fails its hash

    @property
    def results(self) -> list[Search | Comparison]:
        return [*(entry.search for entry in self.entries), *self.comparisons]


def gather(workspace: Workspace, case: str, job: Job, search_id: int | None = None) -> Contents:
    found = find_case(workspace, case)
    searches = list_searches(workspace, found.name, top=_PLOTTED)
    comparisons = list_comparisons(workspace, found.name)
    hits = list_hits(workspace, case=found.name)
    if search_id is not None:
        searches, comparisons = [search for search in searches if search.id == search_id], []
        if not searches:
            raise CaseworkError(f"The case {found.name} has no search with record {search_id}.")
        parts = {(each.sha256, each.selection) for each in searches[0].recordings}
        hits = [h for h in hits if (h.call.recording.sha256, h.call.recording.selection) in parts]
    results: list[Search | Comparison] = [*searches, *comparisons]
    if not results:
        raise CaseworkError(f"The case {found.name} has no search to report. Search a call first.")

    # A model that the workspace no longer uses is known by what its results recorded.
    hearing = {result.model_sha256 for result in results if result.recording.disguise}
    if workspace.model.hears_disguise:
        hearing.add(workspace.model.sha256)
    entries = [_entry(workspace, number, search) for number, search in enumerate(searches, 1)]
    recordings = [
        *(result.recording for result in results),
        *(pooled for search in searches for pooled in search.pooled),
        *(known for comparison in comparisons for known in comparison.known),
        *(reference.recording for entry in entries for reference in entry.references),
    ]
    damaged = list(_damaged(workspace, recordings, job))
    now = datetime.now(UTC)
    return Contents(found, entries, now, comparisons, hits, frozenset(hearing), damaged)


def _entry(workspace: Workspace, number: int, search: Search) -> Entry:
    if search.candidates and search.candidates[-1].lead:
        search = get_search(workspace, search.id)  # so that all who pass are counted
    suspect = named(search)
    references = searched_references(workspace, search.id, suspect.suspect_id) if suspect else []
    return Entry(number, search, references)


def _damaged(workspace: Workspace, recordings: Sequence[Recording], job: Job) -> Iterator[str]:
    for sha256, name in {each.sha256: each.name for each in recordings}.items():
        job.check()
        try:
            workspace.store.evidence.verified(sha256, name)
        except WorkspaceError:
            yield name


def named(search: Search) -> Candidate | None:
    """The suspect whom the outcome names. Coming first below the threshold names nobody."""
    return search.candidates[0] if search.outcome in (Outcome.LEAD, Outcome.RANKED) else None


def cautions(result: Search | Comparison) -> list[str]:
    """Whatever a reader should know before acting on the outcome."""
    return [*result.warnings, *filter(None, [result.device.notice])]
