"""Something to tell the analyst, without stopping them."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from app.errors import EXPECTED
from app.faults import describe

Tone: TypeAlias = Literal["plain", "attention", "error"]


@dataclass(frozen=True)
class Remedy:
    """Something that the analyst can do about a notice, offered as a button."""

    words: str
    go: Callable[[], object]


@dataclass(frozen=True)
class Notice:
    text: str
    details: tuple[str, ...] = ()
    tone: Tone = "plain"
    file: Path | None = None  # offered for opening
    remedies: tuple[Remedy, ...] = field(default=(), compare=False)  # three at most

    @classmethod
    def of(cls, error: Exception) -> "Notice":
        if isinstance(error, (*EXPECTED, OSError)):
            return cls(str(error), tone="error")
        logging.getLogger(__name__).error(describe(error))
        text = "Trident met a fault of its own. Please report it, with the line below."
        return cls(text, (f"{type(error).__name__}: {error}",), "error")
