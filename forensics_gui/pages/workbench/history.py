"""Undo and redo, for any immutable state."""

from typing import Generic, TypeVar

T = TypeVar("T")


class History(Generic[T]):
    def __init__(self, first: T) -> None:
        self._steps = [("", first)]  # what was done, and the state that it left
        self._at = 0

    @property
    def now(self) -> T:
        return self._steps[self._at][1]

    @property
    def undoable(self) -> str:
        """What `undo` would take back. Empty if there is nothing."""
        return self._steps[self._at][0]

    @property
    def redoable(self) -> str:
        return self._steps[self._at + 1][0] if self._at + 1 < len(self._steps) else ""

    def do(self, what: str, state: T) -> None:
        """Add a step, unless it changes nothing."""
        if state != self.now:
            self._at += 1
            self._steps[self._at :] = [(what, state)]

    def undo(self) -> None:
        self._at -= bool(self.undoable)

    def redo(self) -> None:
        self._at += bool(self.redoable)
