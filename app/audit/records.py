"""The audit log, as it is shown."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Head:
    """The newest entry. Whoever keeps its hash can later show that the log up to it is intact."""

    number: int
    sha256: str
    at: datetime


@dataclass(frozen=True)
class Entry:
    number: int
    at: datetime  # UTC
    action: str  # an `Action`
    title: str  # of the action
    text: str  # with today's names, which the log itself doesn't hold
    examiner: str  # empty if nobody was named
    system_user: str
    case: str | None
    details: Mapping[str, Any]  # as they are stored
    sha256: str

    @property
    def who(self) -> str:
        if self.examiner and self.system_user:
            return f"{self.examiner} ({self.system_user})"
        return self.examiner or self.system_user


@dataclass(frozen=True)
class LogFilter:
    """An entry must pass all that are given. A part of a name or text may be in any letter case."""

    actions: Collection[str] = ()
    case: str = ""  # its whole name
    suspect: str = ""  # a part of the name
    who: str = ""  # a part of the examiner's or the system user's name
    search: int | None = None
    since: datetime | None = None
    until: datetime | None = None  # not included
    text: str = ""  # a part of anything that is shown
