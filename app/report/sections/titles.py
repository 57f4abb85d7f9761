"""The titles of a report's parts, by which its pages refer to one another."""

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
