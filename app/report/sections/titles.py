"""The titles of a report's sections, and the words by which its pages refer to one another."""

from collections.abc import Sequence

from app.outcome.numbers import counted

RESULT = "Result"
HITS = "Hits in the archive"
TRIES = "Every search of the recordings"
EXHIBITS = "Case and exhibits"
REFERENCES = "References of the suspects named"
METHOD = "Method and limits"
VALIDATION = "Versions and validation"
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
