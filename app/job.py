"""How a long use case reports its progress and learns that it should stop."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from app.errors import Cancelled


@dataclass(frozen=True)
class Progress:
    text: str  # plain text, such as "Analysing call.wav"
    fraction: float  # of the whole job that is done, from 0 to 1


@dataclass(frozen=True)
class Job:
    """A progress callback and a cancel token. The callback runs on the working thread."""

    on_progress: Callable[[Progress], None] = lambda progress: None
    cancelled: threading.Event = field(default_factory=threading.Event)

    def cancel(self) -> None:
        """From any thread. The use case raises `Cancelled` soon after."""
        self.cancelled.set()

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def report(self, text: str) -> None:
        """Say what starts now."""
        self.on_progress(Progress(text, 0.0))
        self.check()

    def part(self, index: int, count: int) -> "Job":
        """The job for one of `count` equal parts of this one, counted from 0."""

        def within(progress: Progress) -> None:
            self.on_progress(Progress(progress.text, (index + progress.fraction) / count))

        return replace(self, on_progress=within)

    def silent(self) -> "Job":
        """The same job without progress reports, for a step inside a more informative one."""
        return Job(cancelled=self.cancelled)
