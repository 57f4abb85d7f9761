"""Which of a case's calls each record describes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from app.cases.call_records.reading import CallRecord
from app.cases.call_records.telephone import normal_number
from models.trials.rows import folded

_EXTENSION = re.compile(r"\.(?=\d*[a-z])[a-z\d]{2,5}$")


class ProblemKind(StrEnum):
    UNMATCHED = "unmatched"
    AMBIGUOUS = "ambiguous"
    CONTRADICTORY = "contradictory"


@dataclass(frozen=True)
class Problem:
    """Rows that were left out. The message names their lines and the cause."""

    kind: ProblemKind
    lines: tuple[int, ...]
    calls: tuple[int, ...]
    message: str


@dataclass(frozen=True)
class Matching:
    records: Mapping[int, CallRecord]  # by call number; rows that agree are merged
    problems: tuple[Problem, ...]  # in the order of their lines


def match_records(records: Iterable[CallRecord], calls: Mapping[int, str]) -> Matching:
    """Match records to calls, which are given as each call's number and its file's name or path."""
    files = _Files(calls)
    rows: dict[int, list[CallRecord]] = defaultdict(list)
    problems = []
    for record in records:
        found = _call_of(record, calls, files)
        if isinstance(found, Problem):
            problems.append(found)
        else:
            rows[found].append(record)
    matched = {}
    for call, group in rows.items():
        merged = _merged(call, group)
        if isinstance(merged, Problem):
            problems.append(merged)
        else:
            matched[call] = merged
    return Matching(matched, tuple(sorted(problems, key=lambda problem: problem.lines)))


class _Files:
    """The calls, indexed by file name."""

    def __init__(self, calls: Mapping[int, str]) -> None:
        self._folders: dict[int, list[str]] = {}
        self._names: dict[str, list[int]] = defaultdict(list)
        self._stems: dict[str, list[int]] = defaultdict(list)
        for call, file in sorted(calls.items()):
            self._folders[call], name = _split(file)
            self._names[name].append(call)
            self._stems[_EXTENSION.sub("", name)].append(call)

    def named(self, file: str) -> list[int]:
        """Either side may lack the extension. Folders only choose among calls of one name."""
        folders, name = _split(file)
        found = (
            self._names.get(name)
            or self._stems.get(name)
            or self._names.get(_EXTENSION.sub("", name), [])
        )
        fitting = [
            call
            for call in found
            if all(a == b for a, b in zip(folders, self._folders[call], strict=False))
        ]
        return fitting or found


def _split(file: str) -> tuple[list[str], str]:
    """A path's folders, from the innermost, and its name."""
    name, *folders = reversed(re.split(r"[\\/]+", folded(file)))
    return [folder for folder in folders if folder not in ("", ".")], name


def _call_of(record: CallRecord, calls: Mapping[int, str], files: _Files) -> int | Problem:
    def problem(kind: ProblemKind, cause: str, among: Iterable[int] = ()) -> Problem:
        return Problem(kind, (record.line,), tuple(among), f"Line {record.line}: {cause}")

    if not record.file:
        if record.call is None:
            return problem(ProblemKind.UNMATCHED, "the row has no file name or call number.")
        if record.call not in calls:
            return problem(ProblemKind.UNMATCHED, f"the case has no call {record.call}.")
        return record.call
    found = files.named(record.file)
    if not found:
        return problem(ProblemKind.UNMATCHED, f"no call of the case is named {record.file}.")
    which = f"{record.file} is call {' or '.join(map(str, found))}"
    if record.call is None:
        if len(found) > 1:
            return problem(ProblemKind.AMBIGUOUS, f"{which}. Give the call's number.", found)
        return found[0]
    if record.call not in found:
        cause = f"{which}, but the row says call {record.call}. Correct or remove that number."
        return problem(ProblemKind.CONTRADICTORY, cause, found)
    return record.call


def _merged(call: int, rows: list[CallRecord]) -> CallRecord | Problem:
    """One record for the call, unless its rows give different values for something."""
    values: dict[str, set[object]] = {
        "time": {row.time for row in rows if row.time},
        "calling number": {normal_number(row.calling) for row in rows if row.calling},
        "called number": {normal_number(row.called) for row in rows if row.called},
        "exhibit": {folded(row.exhibit) for row in rows if row.exhibit},
    }
    if differing := [name for name, given in values.items() if len(given) > 1]:
        lines = tuple(row.line for row in rows)
        message = (
            f"Lines {' and '.join(map(str, lines))} describe call {call}, but differ in its "
            f"{' and '.join(differing)}. Correct or remove the wrong row."
        )
        return Problem(ProblemKind.CONTRADICTORY, lines, (call,), message)
    return replace(
        rows[0],
        time=next((row.time for row in rows if row.time), None),
        calling=next((row.calling for row in rows if row.calling), ""),
        called=next((row.called for row in rows if row.called), ""),
        exhibit=next((row.exhibit for row in rows if row.exhibit), ""),
    )
