"""Every stored search and comparison of a report's recordings, in whichever case it was made.

Whoever searches a call several times, and reports the try that suits them, has more chances of a
false lead than the stated rate allows.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TypeAlias

from app.records import Comparison, Outcome, Recording, Search
from app.records.rows import to_comparison, to_search
from app.workspace import Workspace
from database.queries import reports
from models.selection import overlap

Result: TypeAlias = Search | Comparison


@dataclass(frozen=True)
class FileTries:
    """A file of the report, with every search and comparison that was made of it."""

    recording: Recording
    results: Sequence[Result]  # oldest first

    @property
    def count(self) -> int:
        """The number of tries. The voices of one request share its false-lead rate, so are one."""
        return len({_request(result) for result in self.results})

    def without(self, search_ids: Collection[int]) -> "FileTries":
        kept = [r for r in self.results if not (isinstance(r, Search) and r.id in search_ids)]
        return FileTries(self.recording, kept)

    def contradicts(self, search: Search) -> bool:
        """Whether another open-set search of the same speech had another lead, or none."""
        return search.threshold is not None and any(
            isinstance(other, Search)
            and other.threshold is not None
            and _lead(other) != _lead(search)
            and self._share_speech(search, other)
            for other in self.results
        )

    def parts(self, result: Result) -> list[Recording]:
        """The result's recordings that come from this file."""
        return [each for each in questioned(result) if each.sha256 == self.recording.sha256]

    def _share_speech(self, first: Search, second: Search) -> bool:
        return _request(first) != _request(second) and any(
            overlap(a.speech_ranges, b.speech_ranges)
            for a in self.parts(first)
            for b in self.parts(second)
            if a.channel == b.channel or not (a.channel and b.channel)
        )


def find_tries(workspace: Workspace, case: str, reported: Sequence[Result]) -> dict[str, FileTries]:
    """The tries of each file that the `reported` results are about, by the file's SHA-256."""
    known = {(type(result), result.id): result for result in reported}
    with workspace.store.reading() as session:
        results: list[Result] = [
            known.get((Search, row.id)) or to_search(session, row, top=1)
            for row in reports.searches_of_files(session, case)
        ]
        results += map(to_comparison, reports.comparisons_of_files(session, case))
    files = {each.sha256: each for result in reversed(reported) for each in questioned(result)}
    found: dict[str, list[Result]] = {
        each.sha256: [] for result in reported for each in questioned(result)
    }
    for result in sorted(results, key=lambda result: (made_at(result), result.id)):
        for sha256 in {each.sha256 for each in questioned(result)} & found.keys():
            found[sha256].append(result)
    return {sha256: FileTries(files[sha256], made) for sha256, made in found.items()}


def questioned(result: Result) -> Sequence[Recording]:
    """The recordings whose speaker was sought. A suspect's references aren't among them."""
    if isinstance(result, Search):
        return result.recordings
    return [result.recording, *(() if result.suspect else result.known)]


def made_at(result: Result) -> datetime:
    return result.searched_at if isinstance(result, Search) else result.compared_at


def _request(result: Result) -> tuple[str, int]:
    if isinstance(result, Comparison):
        return "comparison", result.id
    return ("group", result.choice.group) if result.choice else ("search", result.id)


def _lead(search: Search) -> int | None:
    return search.candidates[0].suspect_id if search.outcome is Outcome.LEAD else None
