"""Reads everything that a report says from the workspace, before any of it is laid out."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from app.audit.verify import verify
from app.bundles import case_origin
from app.bundles.records import Origin
from app.cases import find_case, get_search, list_comparisons, list_searches
from app.cases.details import case_details
from app.cases.hits import hit_references, list_hits
from app.errors import CaseworkError
from app.gallery.suspects import searched_references
from app.job import Job
from app.names import clean_name
from app.records import Comparison, Recording, Search
from app.report.contents import Contents, Issue, NumberedSearch, Unsearched, named_suspect
from app.report.contents.findings import Casework, read_casework
from app.report.contents.since import changes_since, shared_since
from app.report.contents.tries import find_tries, questioned
from app.workspace import Workspace
from app.workspace.calibrations import find_calibration
from app.workspace.laboratory import laboratory
from database.erased import is_erased
from database.queries import reports

_PLOTTED = 200  # suspects read for each search


def gather(
    workspace: Workspace, case: str, issue: Issue, include: Collection[str], job: Job
) -> Contents:
    search_id = issue.search_id
    job.part(0, 3).report("Reading the case")
    found = find_case(workspace, case)
    casework = read_casework(workspace, found.name, search_id, include)
    searches = _searches(workspace, found.name, casework)
    comparisons = list_comparisons(workspace, found.name)
    behind = {each.search_id for each in casework.findings} - {search_id}
    unlisted = [search for search in searches if search_id is not None and search.id in behind]
    if search_id is not None:
        searches, comparisons = [search for search in searches if search.id == search_id], []
        if not searches:
            raise CaseworkError(f"The case {found.name} has no search with record {search_id}.")
    tried = {id_ for each in casework.findings for id_ in each.searches}
    tried |= {search.id for search in searches}
    hits = [hit for hit in list_hits(workspace) if hit.call.search_id in tried]
    results: list[Search | Comparison] = [*searches, *comparisons]
    if not results:
        raise CaseworkError(f"The case {found.name} has no search to report. Search a call first.")

    # Whether an earlier model had a detector shows only in its results.
    with_detector = {result.model_sha256 for result in results if result.recording.disguise}
    if workspace.model.hears_disguise:
        with_detector.add(workspace.model.sha256)
    origin, details = case_origin(workspace, found.name), case_details(workspace, found.name)
    numbered = [_entry(workspace, n, search, origin, job) for n, search in enumerate(searches, 1)]
    behind_hits = {hit.id: hit_references(workspace, hit.id) for hit in hits}
    references = [*(entry.references for entry in numbered), *behind_hits.values()]
    recordings: list[Recording] = [
        *(each for result in results for each in questioned(result)),
        *(known for comparison in comparisons for known in comparison.known),
        *(reference.recording for listed in references for reference in listed),
    ]
    names = {each.sha256: each.label for each in details.exhibits if each.sha256}
    names |= {each.sha256: each.name for each in recordings}
    faults = dict(_faults(workspace, list(names), job.part(1, 3)))
    used = {result.calibration.sha256 for result in results if result.calibration}
    return Contents(
        found,
        numbered,
        datetime.now(UTC),
        comparisons=comparisons,
        hits=hits,
        with_detector=frozenset(with_detector),
        damaged=[names[sha256] for sha256 in faults],
        faults=faults,
        laboratory=laboratory(workspace),
        details=details,
        origin=origin,
        unsearched=_unsearched(workspace, found.name, names) if search_id is None else (),
        tries=find_tries(workspace, found.name, results),
        hit_references=behind_hits,
        calibrations={each: held for each in used if (held := find_calibration(workspace, each))},
        issue=issue,
        casework=casework,
        unlisted=[_entry(workspace, 0, search, origin, job) for search in unlisted],
        included=[clean_name(name, "suspect") for name in include],
        # Verify last, so that the log's head covers everything that was read.
        verification=verify(workspace, job.part(2, 3), evidence=False),
    )


def _searches(workspace: Workspace, case: str, casework: Casework) -> list[Search]:
    """Oldest first. A call that was moved into the case has left its searches where they were."""
    searches = list_searches(workspace, case, top=_PLOTTED)
    own = {search.id for search in searches}
    for id_ in {id_ for each in casework.findings for id_ in each.searches} - own:
        moved = get_search(workspace, id_)
        searches.append(replace(moved, candidates=moved.candidates[:_PLOTTED]))
    return sorted(searches, key=lambda search: search.id)


def _entry(
    workspace: Workspace, number: int, search: Search, origin: Origin | None, job: Job
) -> NumberedSearch:
    job.check()
    if search.candidates and search.candidates[-1].lead:
        search = get_search(workspace, search.id)  # read the whole ranking, to count every lead
    suspect = named_suspect(search)
    if suspect is None:
        return NumberedSearch(number, search, [])
    references = searched_references(workspace, search.id, suspect.suspect_id)
    if origin and search.id in origin.records:  # its suspects were never in this gallery
        return NumberedSearch(number, search, references)
    since = *shared_since(workspace, search), *changes_since(workspace, suspect, references)
    return NumberedSearch(number, search, references, since)


def _faults(workspace: Workspace, hashes: Sequence[str], job: Job) -> Iterator[tuple[str, str]]:
    for index, sha256 in enumerate(hashes):
        job.part(index, len(hashes)).report("Checking the evidence")
        if not is_erased(sha256) and (fault := workspace.store.evidence.fault(sha256)):
            yield sha256, fault


def _unsearched(workspace: Workspace, case: str, searched: Mapping[str, str]) -> list[Unsearched]:
    """The case's batch files without a result, less those that were searched some other way."""
    with workspace.store.reading() as session:
        rows = reports.unsearched_files(session, case)
    files = (Unsearched(row.name, row.sha256, row.reason) for row in rows)
    return list(dict.fromkeys(each for each in files if each.sha256 not in searched))
