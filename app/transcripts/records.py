"""Transcripts, as they are shown."""

from collections.abc import Iterable
from dataclasses import dataclass

from app.records.findings import Version
from models.transcription.words import TimedText
from models.units import Range


@dataclass(frozen=True)
class Line:
    id: int
    call: int  # 0 in a reference
    finding: int | None  # whose speech it mostly is; None if that is no longer a searched voice
    voice: str
    channel: int | None
    versions: tuple[Version, ...]  # the model's, and then each correction
    times: tuple[Range, ...]  # of the words of the last version
    model: str
    model_sha256: str
    language: str

    @property
    def text(self) -> str:
        return self.versions[-1].text

    @property
    def timed(self) -> TimedText:
        return TimedText(self.text, self.times)

    @property
    def corrected(self) -> bool:
        return len(self.versions) > 1

    @property
    def span(self) -> Range:
        return min(start for start, _ in self.times), max(end for _, end in self.times)


@dataclass(frozen=True)
class Match:
    """Where searched words start."""

    line: Line
    word: int  # counted from 0


def machine_made(lines: Iterable[Line]) -> str:
    """The caution that goes wherever these lines are shown."""
    models = ", ".join(dict.fromkeys(f"{line.model} ({line.language})" for line in lines))
    return f"Machine-made by {models}. Words may be wrong, missing or invented: listen."
