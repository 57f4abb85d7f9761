"""How a report writes counts, rates and times."""

from collections.abc import Sequence
from datetime import datetime

from database.queries.privacy import ERASED

NOT_RECORDED = "Not recorded"


def searches(count: int) -> str:
    return f"{count:,} search" + ("" if count == 1 else "es")


def numbered(numbers: Sequence[int], kind: str = "search") -> str:
    """Searches or comparisons by their numbers, or by their count if they are many."""
    *others, last = numbers
    plural = "searches" if kind == "search" else f"{kind}s"
    if len(others) > 5:
        return f"{len(numbers):,} {plural}"
    return f"{plural} {', '.join(map(str, others))} and {last}" if others else f"{kind} {last}"


def person(name: str) -> str:
    """A suspect's name within a sentence."""
    return "an erased suspect" if name == ERASED else name


def moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"
