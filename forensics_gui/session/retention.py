"""The workspace's retention dates, legal holds and removed suspects, as last read."""

from dataclasses import dataclass
from typing import Self

from app.privacy.holds import Hold, list_holds
from app.privacy.retention import Retention, list_retention
from app.privacy.subjects import Subject, SubjectKind, list_removed
from app.workspace import Workspace


@dataclass(frozen=True)
class RetentionState:
    dates: tuple[Retention, ...] = ()
    holds: tuple[Hold, ...] = ()
    removed: tuple[Subject, ...] = ()  # out of the gallery, but not erased

    @classmethod
    def read(cls, workspace: Workspace) -> Self:
        lists = list_retention(workspace), list_holds(workspace), list_removed(workspace)
        return cls(tuple(lists[0]), tuple(lists[1]), tuple(lists[2]))

    @property
    def due(self) -> int:
        return sum(each.due for each in self.dates)

    def retention_of(self, subject: Subject) -> Retention | None:
        return next((each for each in self.dates if _same(each.subject, subject)), None)

    def holds_on(self, subject: Subject) -> list[Hold]:
        return [hold for hold in self.holds if _same(hold.subject, subject)]

    def sentences(self, subject: Subject) -> list[str]:
        lines = [f"Under a legal hold: {hold.reason}" for hold in self.holds_on(subject)]
        if retention := self.retention_of(subject):
            due = ", and now due for erasure" if retention.due else ""
            lines.append(f"To be kept until {retention.until}{due}.")
            if retention.due and subject.kind is SubjectKind.SUSPECT:
                lines.append("Left out of searches until that date is extended.")
        return lines


def _same(one: Subject, other: Subject) -> bool:
    """Compares by id, since a suspect may be renamed between two reads."""
    return (one.kind, one.id) == (other.kind, other.id)
