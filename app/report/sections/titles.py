"""The titles of a report's sections, and the words by which its pages refer to one another."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby

from app.outcome.numbers import counted

REPORT = "Speaker search report"
RESULT = "Result"
PEOPLE = "Who speaks in which call"
PICTURES = "The case in pictures"
OTHER_CALLS = "Other calls"
ANNEX = "Annex: every search"
RECORDINGS = "Recordings examined"
HITS = "Hits in the archive"
TRIES = "Every search of the recordings"
EXHIBITS = "Case and exhibits"
REFERENCES = "References of the suspects named"
METHOD = "Method and limits"
VALIDATION = "Validation"
CUSTODY = "Custody"
SIGNATURES = "Amendments and signatures"


def of_search(number: int, count: int) -> str:
    return f"Search {number} of {count}"


def of_comparison(number: int, count: int) -> str:
    return f"Comparison {number} of {count}"


NOT_RECORDED = "Not recorded"
UNREVIEWED = "Not reviewed"


def extent(searches: int, comparisons: int) -> str:
    """Such as "2 searches and 1 comparison"."""
    counts = {"search": searches, "comparison": comparisons}
    return " and ".join(counted(count, noun) for noun, count in counts.items() if count)


def numbered(numbers: Sequence[int], kind: str = "search") -> str:
    """Searches or comparisons by their numbers, or by their count if they are many."""
    *others, last = numbers
    if len(others) > 5:
        return counted(len(numbers), kind)
    plural = "searches" if kind == "search" else f"{kind}s"
    return f"{plural} {', '.join(map(str, others))} and {last}" if others else f"{kind} {last}"


def listed(numbers: Sequence[int]) -> str:
    """Such as "1, 3–6, 9"."""
    said = []
    for _, pairs in groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in pairs]
        said += [f"{run[0]}–{run[-1]}"] if len(run) > 2 else run
    return ", ".join(said)


def calls_listed(numbers: Sequence[int]) -> str:
    return f"{'calls' if len(set(numbers)) > 1 else 'call'} {listed(numbers)}"


def call_time(time: datetime) -> str:
    """As the call's record gives it, with its UTC offset if it has one."""
    return f"{time:%Y-%m-%d %H:%M %Z}".strip()
