"""The titles of a report's sections, and the words by which its pages refer to one another."""

from collections.abc import Sequence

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


def numbered(numbers: Sequence[int], kind: str = "search") -> str:
    """Searches or comparisons by their numbers, or by their count if they are many."""
    *others, last = numbers
    plural = "searches" if kind == "search" else f"{kind}s"
    if len(others) > 5:
        return f"{len(numbers):,} {plural}"
    return f"{plural} {', '.join(map(str, others))} and {last}" if others else f"{kind} {last}"
