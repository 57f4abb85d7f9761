"""How a person's part in a call is marked, and who is shown when not everyone fits."""

from collections.abc import Collection, Sequence
from enum import Enum

from app.outcome.numbers import counted
from app.records.findings import PersonCalls, Role


class Mark(Enum):
    """Each has its own shape, and only what is established is filled."""

    CONFIRMED = "Confirmed", "o", "accent", True
    LEAD = "Unreviewed lead", "D", "accent", False
    KNOWN = "Known voice", "s", "quiet", True
    LINKED = "Linked by voice", "^", "muted", False

    def __init__(self, title: str, shape: str, colour: str, filled: bool) -> None:
        self.title, self.shape, self.colour, self.filled = title, shape, colour, filled


def marks_of(each: PersonCalls, calls: Collection[int]) -> dict[int, Mark]:
    """The person's mark in each of these calls in which they speak."""
    usual = {Role.SUSPECT: Mark.CONFIRMED, Role.UNKNOWN: Mark.LINKED}.get(
        each.person.role, Mark.KNOWN
    )
    leads = set(each.unreviewed)
    return {call: Mark.LEAD if call in leads else usual for call in each.calls if call in calls}


def role_title(role: Role) -> str:
    return "caller" if role is Role.UNKNOWN else role.value


def busiest(people: Sequence[PersonCalls], calls: Collection[int], most: int) -> list[PersonCalls]:
    """Those who speak in most of these calls, in the order given. Suspects have half the places."""
    counts = [sum(call in calls for call in each.calls) for each in people]
    ranked = sorted(filter(counts.__getitem__, range(len(people))), key=lambda at: -counts[at])
    suspects = [at for at in ranked if people[at].person.role is Role.SUSPECT][: (most + 1) // 2]
    ranked.sort(key=lambda at: at not in suspects)
    return [people[at] for at in sorted(ranked[: max(most, 1)])]


def people_left_out(count: int) -> str:
    who = "1 person" if count == 1 else f"{count:,} people"
    return f"{who} in few of these calls, or none" if count else ""


def calls_left_out(count: int, why: str = "") -> str:
    return f"{counted(count, 'call')} {why}".strip() if count > 0 else ""


def left_out(*parts: str) -> str:
    return f"Left out: {'; '.join(filter(None, parts))}." if any(parts) else ""
